#include "app/window/state/Samples.h"

#include "app/desktop/Desktop.h"
#include "app/desktop/Strings.h"
#include "app/window/state/Document.h"

#include <nlohmann/json.hpp>

namespace tensorscope {
namespace {

QString inSamples(const nlohmann::json& name)
{
    return ":/samples/" + toQt(name.get<std::string>());
}

nlohmann::json sampleList()
{
    const auto list = desktop().builtIn(":/samples/samples.json");
    return nlohmann::json::parse(list->start(list->size()));
}

} // namespace

QList<Sample> builtInSamples()
{
    QList<Sample> list;
    for (const auto& sample : sampleList()) {
        const auto picture = sample.contains("pictures") ? QImage(inSamples(sample["pictures"][0])) : QImage();
        list.push_back(
            {static_cast<int>(list.size()), toQt(sample.value("title", "")), toQt(sample.value("description", "")),
                QmlPicture::of(picture), toQt(sample.value("glyph", "")), toQt(sample.value("walkthrough", ""))});
    }
    return list;
}

Opening openingOfSample(int index)
{
    const auto sample = sampleList().at(index);
    Opening opening{.file = inSamples(sample["file"]), .run = true};
    if (sample.contains("text"))
        opening.text = Text{sample["text"]};
    if (sample.contains("against"))
        opening.against = inSamples(sample["against"]);
    for (const auto& picture : sample.value("pictures", nlohmann::json::array()))
        opening.examples.push_back(inSamples(picture));
    if (!opening.examples.isEmpty())
        opening.inputs.push_back(opening.examples.front().toStdString());
    return opening;
}

} // namespace tensorscope
