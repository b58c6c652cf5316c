#include "core/inputs/Examples.h"

#include "core/debug/Inputs.h"
#include "core/formats/Files.h"
#include "core/formats/LabelLines.h"
#include "core/formats/Text.h"
#include "core/inspect/Figures.h"

#include <algorithm>
#include <set>

namespace tensorscope {
namespace {

constexpr std::size_t mostKeptPictureBytes = std::size_t{1} << 30U;

/// Finds the one class that a subfolder is named after, as nearly as a folder's name can be.
class ClassFinder {
public:
    explicit ClassFinder(const Labels& names)
    {
        for (std::int64_t number = 0; const auto& name : names) {
            m_exact.emplace(name, number);
            // ImageNet's names go on with synonyms.
            m_loose.emplace(lettersIn(name), number);
            if (const auto comma = name.find(','); comma != std::string::npos)
                m_loose.emplace(lettersIn(name.substr(0, comma)), number);
            ++number;
        }
    }

    std::optional<std::int64_t> operator()(const std::string& folder) const
    {
        if (m_exact.count(folder) == 1)
            return m_exact.find(folder)->second;
        const auto letters = lettersIn(folder);
        return !letters.empty() && m_loose.count(letters) == 1 ? std::optional(m_loose.find(letters)->second)
                                                               : std::nullopt;
    }

private:
    std::multimap<std::string, std::int64_t> m_exact;
    std::multimap<std::string, std::int64_t> m_loose;
};

/// Turns files into examples for a model's one input.
class PictureExamples {
public:
    PictureExamples(
        std::shared_ptr<const Model> model, const PictureSettings& settings, Shape shape, const Platform& platform)
        : m_platform(platform), m_model(std::move(model)), m_input(m_model->graph.inputs.front()),
          m_shape(std::move(shape)),
          m_settings(completeSettings(settings, *m_model, m_model->graph.value(m_input), m_shape))
    {
    }

    void add(const std::filesystem::path& file, std::int64_t label) { m_items.push_back({file, label}); }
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
        return {{{m_input, asInputType(pictures, m_settings, m_model->graph, m_model->graph.value(m_input))}},
            Data::of(labels)};
    }

private:
    struct Item {
        std::filesystem::path file;
        std::int64_t label = 0;
        std::optional<Data> values;
    };

    Data valuesOf(Item& item)
    {
        if (item.values)
            return *item.values;
        auto values = convertPicture(
            readPixels(item.file, m_settings, *m_model, m_shape, m_platform), m_settings, *m_model, m_shape)
                          .data;
        if (m_keptBytes < mostKeptPictureBytes) {
            m_keptBytes += values.byteCount();
            item.values = values;
        }
        return values;
    }

    const Platform& m_platform;
    std::shared_ptr<const Model> m_model;
    ValueId m_input;
    Shape m_shape; ///< of a batch of one
    PictureSettings m_settings;
    std::vector<Item> m_items;
    std::size_t m_keptBytes = 0;
};

} // namespace

Examples::Examples(const std::filesystem::path& path, const Platform& platform)
    : m_name(path.string()), m_platform(&platform)
{
    if (!isPresent(path))
        fail("{}: there is no such file or folder; check the path", m_name);
    if (!isFolder(path)) {
        m_arrays = readNpz(path);
        if (targetAmong(m_arrays) == nullptr)
            fail("{}: it has no array called target, which should hold the answers", m_name);
        return;
    }
    std::error_code problem;
    for (const auto& folder : std::filesystem::directory_iterator(path, problem)) {
        if (const auto name = folder.path().filename().string();
            isFolder(folder) && !name.starts_with('.') && name != "__MACOSX")
            m_pictures[name] = picturesBelow(folder, platform);
    }
    if (std::ranges::all_of(m_pictures, [](const auto& entry) { return entry.second.empty(); }))
        fail("{}: it has no subfolders with pictures; make one for each class", m_name);
}

std::int64_t Examples::size() const
{
    const auto* target = targetAmong(m_arrays);
    std::int64_t count = target == nullptr || target->data.shape().empty() ? 0 : target->data.shape().front();
    for (const auto& entry : m_pictures)
        count += std::ssize(entry.second);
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

std::string Classes::mapping(std::size_t most) const
{
    std::map<std::int64_t, std::string> entries;
    for (const auto& [folder, number] : numbers) {
        const auto name = number < std::ssize(names) ? names[number] : "";
        entries[number] =
            fmt::format("{} → {}{}", folder, number, name.empty() || name == folder ? "" : " (" + name + ")");
    }
    std::vector<std::string> texts;
    for (const auto& entry : entries)
        texts.push_back(entry.second);
    return firstFew(texts, most);
}

Classes Examples::classes(const Labels& known) const
{
    Labels folders;
    for (const auto& entry : m_pictures)
        folders.push_back(entry.first);
    const auto numberedBy = [&](const auto& numberOf) {
        std::map<std::string, std::int64_t> numbers;
        std::set<std::int64_t> taken;
        for (const auto& folder : folders) {
            if (const auto number = numberOf(folder); number && taken.insert(*number).second)
                numbers[folder] = *number;
        }
        return numbers;
    };
    const ClassFinder finder(known);
    for (const auto& numbers : {numberedBy(finder), numberedBy(classIndexIn)}) {
        if (numbers.size() == folders.size())
            return {known, numbers};
    }
    std::int64_t next = 0;
    return {folders, numberedBy([&](const std::string&) { return std::optional(next++); }), true};
}

Dataset Examples::datasetFor(const std::shared_ptr<const Model>& model, const Classes& classes,
    const PictureSettings& settings, const std::optional<Shape>& pictureShape) const
{
    const auto& graph = model->graph;
    if (m_pictures.empty()) {
        auto dataset = datasetOf(graph, m_arrays, m_name);
        dataset.classNames = classes.names;
        return dataset;
    }
    if (graph.inputs.size() != 1)
        fail("{}: pictures are for a model with one input, and this has {}; give an .npz", m_name, graph.inputs.size());
    const auto input = graph.inputs.front();
    auto shape =
        pictureShape ? *pictureShape : statedShape(*model, graph.value(input), completeShapes(graph, {})[input]);
    const bool isBatch = shape.size() >= 3 && shape[0] > 0;
    if (isBatch)
        shape[0] = 1;
    if (!isBatch || !canBePicture(shape)) {
        fail("{}: the input {} is {}, which is no batch of pictures; give its shape, or an .npz", m_name,
            graph.value(input).name, declaredShapeText(graph.value(input)));
    }
    const auto pictures = std::make_shared<PictureExamples>(model, settings, shape, *m_platform);
    // After training on an archive, nothing says what the classes are but the subfolders themselves.
    const auto own = this->classes(classes.names);
    const ClassFinder finder(classes.names);
    std::vector<std::int64_t> targets;
    for (const auto& [name, files] : m_pictures) {
        const auto number = classes.numbers.contains(name) ? classes.numbers.at(name)
            : classes.numbers.empty() || !own.areNew       ? own.numbers.at(name)
                                                           : finder(name);
        if (!number)
            fail("{}: its subfolder {} is none of the classes that the model is trained on", m_name, name);
        for (const auto& file : files)
            pictures->add(file, targets.emplace_back(*number));
    }
    return {m_name, pictures->size(), [pictures](auto positions) { return pictures->take(positions); },
        Data::of(targets), classes.names};
}

std::string noteOnFixedBatch(std::int64_t size)
{
    return fmt::format(
        "The model takes {} at a time, so the gradients of a batch's parts are added.", plural(size, "example"));
}

} // namespace tensorscope
