#include "app/cli/Fonts.h"
#include "app/cli/Job.h"
#include "app/cli/Outputs.h"
#include "app/desktop/PictureFile.h"
#include "app/media/AttributionPicture.h"
#include "app/media/Export.h"
#include "app/media/SoundPainter.h"
#include "core/backward/Attribution.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/inspect/Figures.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {
namespace {

AttributionMethod methodNamed(std::string_view name)
{
    return name == "saliency"  ? AttributionMethod::Saliency
        : name == "smoothgrad" ? AttributionMethod::SmoothGrad
        : name == "integrated" ? AttributionMethod::Integrated
                               : AttributionMethod::GradCam;
}

void saveAttribution(const Destination& file, const Attribution& attribution, const PreparedInputs& inputs)
{
    if (extensionOf(file.path()) == ".npy")
        return writeNpy(file, attribution.values);
    if (const auto sound = soundOf(inputs); sound && attribution.liesOverPicture)
        return withFonts([&] { writePng(file, drawSoundAttribution(attribution.map, *sound)); });
    writePng(file, drawAttribution(attribution.map, attribution.liesOverPicture ? toQt(pictureOf(inputs)) : QImage()));
}

} // namespace

void explainModel(const Options& options)
{
    if (const auto extension = extensionOf(options.out);
        !options.out.empty() && extension != ".npy" && extension != ".png")
        fail("{}: an attribution is saved as .png or .npy", options.out);
    checkOutputs(options);
    Job job(options);
    job.passOptions().forward = {.keepAll = true};
    const auto& inputs = *job.setup().inputs;
    AttributionRequest request{.method = methodNamed(options.method),
        .value = options.layer.empty() ? noValue : tensorNamed(job.graph(), options.layer),
        .samples = options.samples,
        .noise = options.noise,
        .seed = options.randomSeed};
    request.objective = job.objectiveOf(targetOf(options));
    job.stop();
    const auto attribution = [&] {
        ProgressLine progress("Per cent", 100);
        request.proceeds = [&](double share) {
            progress.show(static_cast<std::size_t>(100 * share));
            return true;
        };
        return job.attribute(request);
    }();
    if (!options.out.empty())
        saveAttribution(outputAt(options.out, options), attribution, inputs);

    const auto& name = job.graph().value(attribution.value).name;
    const bool integrated = request.method == AttributionMethod::Integrated;
    auto json = job.toJson();
    json.update({{"method", options.method}, {"of", request.objective.text}, {"tensor", name},
        {"shape", attribution.values.shape()}, {"samples", attribution.samples}});
    if (integrated)
        json.update({{"change", attribution.change}, {"sum", attribution.total}});
    std::vector<Row> tokens{{"position", "token", "attribution"}};
    for (std::int64_t i = 0; attribution.tokens != noValue && i < attribution.map.size(); ++i) {
        const auto token = static_cast<std::int64_t>(inputs.at(attribution.tokens).data.at(i));
        json["tokens"].push_back(
            {{"id", token}, {"token", textOfToken(job.model(), token)}, {"attribution", attribution.map.at(i)}});
        tokens.push_back(
            {std::to_string(i), job.model().tokenizer ? labelOfToken(job.model(), token) : std::to_string(token),
                numberText(attribution.map.at(i))});
    }
    if (options.json) {
        printJson(json);
        return;
    }
    job.print();
    printLine(fmt::format(
        "L = {}, attributed to {} with {}.", request.objective.text, name, plural(attribution.samples, "gradient")));
    if (integrated)
        printLine(fmt::format("The shares add up to {}; L is {} more than for zeros.", numberText(attribution.total, 5),
            numberText(attribution.change, 5)));
    if (tokens.size() > 1)
        printTable("rrr", tokens);
}

} // namespace tensorscope::cli
