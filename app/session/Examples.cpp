#include "app/session/Examples.h"

#include "app/session/Figures.h"
#include "app/session/Strings.h"
#include "core/debug/Inputs.h"

#include <QDir>

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::size_t mostKeptPictureBytes = std::size_t{1} << 30U;

/// Turns files into examples for a model's one input.
class PictureExamples {
public:
    PictureExamples(std::shared_ptr<const Model> model, const PictureSettings& settings, Shape shape)
        : m_model(std::move(model)), m_input(m_model->graph.inputs.front()), m_shape(std::move(shape)),
          m_settings(completeSettings(settings, *m_model, m_model->graph.value(m_input), m_shape))
    {
    }

    void add(const QString& file, std::int64_t label) { m_items.push_back({file, label}); }
    std::int64_t size() const { return std::ssize(m_items); }

    Batch take(std::span<const std::int64_t> positions)
    {
        auto shape = m_shape;
        shape[0] = std::ssize(positions);
        Data pictures(DType::Float32, shape);
        std::vector<std::int64_t> labels;
        for (auto next = pictures.writableValues<float>().begin(); const auto position : positions) {
            const auto picture = valuesOf(m_items[position]);
            next = std::ranges::copy(picture.values<float>(), next).out;
            labels.push_back(m_items[position].label);
        }
        return {{{m_input, asInputType(pictures, m_model->graph.value(m_input))}}, Data::of(labels)};
    }

private:
    struct Item {
        QString file;
        std::int64_t label = 0;
        std::optional<Data> values;
    };

    Data valuesOf(Item& item)
    {
        if (item.values)
            return *item.values;
        auto values = convertPicture(readPicture(item.file), m_settings, *m_model, m_shape).data;
        if (m_keptBytes < mostKeptPictureBytes) {
            m_keptBytes += values.byteCount();
            item.values = values;
        }
        return values;
    }

    std::shared_ptr<const Model> m_model;
    ValueId m_input;
    Shape m_shape; ///< of a batch of one
    PictureSettings m_settings;
    std::vector<Item> m_items;
    std::size_t m_keptBytes = 0;
};

} // namespace

Examples::Examples(const QString& path) : m_name(path.toStdString())
{
    if (!QFileInfo::exists(path))
        fail("{}: there is no such file or folder; check the path", m_name);
    if (!QFileInfo(path).isDir()) {
        m_arrays = readNpz(toPath(path));
        if (targetAmong(m_arrays) == nullptr)
            fail("{}: it has no array called target, which should hold the answers", m_name);
        return;
    }
    for (const auto& folder : QDir(path).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (folder.fileName() != "__MACOSX")
            m_pictures[folder.fileName().toStdString()] = picturesBelow(folder.filePath());
    }
    if (std::ranges::all_of(m_pictures, [](const auto& entry) { return entry.second.isEmpty(); }))
        fail("{}: it has no subfolders with pictures; make one for each class", m_name);
}

std::int64_t Examples::size() const
{
    const auto* target = targetAmong(m_arrays);
    std::int64_t count = target == nullptr || target->data.shape().empty() ? 0 : target->data.shape().front();
    for (const auto& entry : m_pictures)
        count += entry.second.size();
    return count;
}

std::vector<InputHint> Examples::hints() const
{
    std::vector<InputHint> hints;
    for (const auto& array : m_arrays) {
        if (&array != targetAmong(m_arrays))
            hints.push_back({m_arrays.size() == 2 ? "" : array.name, array.data.shape(), array.data.dtype(),
                InputHint::Origin::Examples});
    }
    return hints;
}

Labels Examples::classes(const Labels& known) const
{
    Labels names;
    Labels numbers;
    for (const auto& entry : m_pictures) {
        numbers.push_back(std::to_string(names.size()));
        names.push_back(entry.first);
    }
    const auto cover = [&](const Labels& list) {
        return std::ranges::all_of(names, [&](const auto& name) { return std::ranges::count(list, name) == 1; });
    };
    return names.empty() ? names : cover(known) ? known : cover(numbers) ? numbers : names;
}

Dataset Examples::datasetFor(const std::shared_ptr<const Model>& model, const Labels& classes,
    const PictureSettings& settings, const std::optional<Shape>& pictureShape) const
{
    const auto& graph = model->graph;
    if (m_pictures.empty())
        return datasetOf(graph, m_arrays, m_name);
    if (graph.inputs.size() != 1)
        fail("{}: pictures are for a model with one input, and this has {}; give an .npz", m_name, graph.inputs.size());
    const auto input = graph.inputs.front();
    auto shape = pictureShape.value_or(completeShapes(graph, {})[input]);
    const bool isBatch = shape.size() >= 3 && shape[0] > 0;
    if (isBatch)
        shape[0] = 1;
    if (!isBatch || !canBePicture(shape)) {
        fail("{}: the input {} is {}, which is no batch of pictures; give its shape, or an .npz", m_name,
            graph.value(input).name, declaredShapeText(graph.value(input)));
    }
    const auto pictures = std::make_shared<PictureExamples>(model, settings, shape);
    for (const auto& [name, files] : m_pictures) {
        const auto label = std::ranges::find(classes, name);
        if (label == classes.end())
            fail("{}: its subfolder {} is none of the classes that the model is trained on", m_name, name);
        for (const auto& file : files)
            pictures->add(file, label - classes.begin());
    }
    return {m_name, pictures->size(), [pictures](auto positions) { return pictures->take(positions); }};
}

std::string noteOnFixedBatch(std::int64_t size)
{
    return fmt::format("The model takes {} at a time, so the gradients of a batch's parts are added, and any BatchNorm "
                       "sees one part.",
        plural(size, "example"));
}

} // namespace tensorscope
