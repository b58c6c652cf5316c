#include "core/inputs/InputChoices.h"

#include "app/desktop/Strings.h"
#include "app/session/Naming.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {
namespace {

std::string inputNames(const Graph& graph)
{
    std::vector<std::string_view> names;
    for (const auto id : graph.inputs)
        names.emplace_back(graph.value(id).name);
    return names.empty() ? "the model has no inputs" : fmt::format("the model's inputs are {}", fmt::join(names, ", "));
}

ValueId onlyInput(const Graph& graph, std::string_view argument)
{
    if (graph.inputs.size() != 1)
        fail("say which input {} is for, as NAME={}; {}", argument, argument, inputNames(graph));
    return graph.inputs.front();
}

bool isArrayFile(const QString& file)
{
    const auto extension = extensionOf(toPath(file));
    return extension == ".npy" || extension == ".npz" || extension == ".pb";
}

/// The archives that have been read, each of which may give many inputs.
using Archives = std::map<QString, std::vector<NamedArray>>;

Data arrayOf(const InputChoice& choice, Archives& archives)
{
    const auto path = toPath(choice.file);
    if (extensionOf(path) != ".npz")
        return readArray(choice.file);
    auto& arrays = archives[choice.file];
    if (arrays.empty())
        arrays = readNpz(path);
    for (const auto& [name, data] : arrays) {
        if (name == choice.member)
            return data;
    }
    fail("{}: it has no array called {}", path.string(), choice.member);
}

PreparedInputs readArrays(const Graph& graph, const InputChoices& choices)
{
    PreparedInputs inputs;
    Archives archives;
    for (const auto& entry : choices) {
        const auto& choice = entry.second;
        if (choice.given && choice.file.isEmpty())
            inputs[entry.first] = {.data = choice.given->data, .container = choice.given->container};
        if (!isArrayFile(choice.file))
            continue;
        const auto stored = arrayOf(choice, archives);
        const auto data = naming(choice.file, [&] { return conform(stored, graph.value(entry.first)); });
        if (choice.shape && *choice.shape != data.shape())
            fail("{}: it holds {}, but the shape was set to {}", choice.file.toStdString(), shapeText(data.shape()),
                shapeText(*choice.shape));
        inputs[entry.first].data = data;
    }
    return inputs;
}

InputShapes shapesGiven(const Graph& graph, const InputChoices& choices, const PreparedInputs& arrays)
{
    auto shapes = shapesOf(arrays);
    for (const auto& [id, choice] : choices) {
        if (choice.shape)
            shapes.emplace(id, *choice.shape);
    }
    return completeShapes(graph, shapes);
}

PreparedInput preparePicture(
    const Model& model, const Value& value, const InputChoice& choice, const InputShapes::value_type* shape)
{
    const auto picture = readPicture(choice.file);
    return naming(choice.file, [&] {
        if (shape == nullptr)
            fail("the model does not say what shape {} has; set its shape", value.name);
        if (!canBePicture(shape->second))
            fail("a picture cannot be the input {}, which is {}", value.name, shapeText(shape->second));
        const auto settings = completeSettings(choice.picture, model, value, shape->second);
        const auto [data, seen] = convertPicture(picture, settings, model, shape->second);
        return PreparedInput{asInputType(data, value), seen, settings};
    });
}

/// Chooses as chooseFile() does. Gives the arrays of an archive that are named after no tensor, and so go unused.
std::vector<std::string> assignFile(InputChoices& choices, const Graph& graph, ValueId value, const QString& file)
{
    const auto choose = [&](ValueId id, const std::string& member) {
        auto& choice = choices[id];
        choice.file = file;
        choice.member = member;
        if (isArrayFile(file))
            choice.shape.reset();
    };
    if (extensionOf(toPath(file)) != ".npz") {
        choose(value == noValue ? onlyInput(graph, file.toStdString()) : value, {});
        return {};
    }
    const auto arrays = readNpz(toPath(file));
    if (value != noValue) {
        choose(value, arrays.size() == 1 ? arrays[0].name : graph.value(value).name);
        return {};
    }
    // Where an archive has inputs, whatever else it has is a record of results, and replaces nothing.
    const auto isInput = [&](const NamedArray& array) {
        return std::ranges::count(graph.inputs, graph.findValue(array.name)) > 0;
    };
    const bool hasInputs = std::ranges::any_of(arrays, isInput);
    std::vector<std::string> unused;
    for (const auto& array : arrays) {
        const auto id = graph.findValue(array.name);
        if (hasInputs && id == noValue)
            unused.push_back(array.name);
        if (hasInputs && !isInput(array))
            continue;
        if (id == noValue && (arrays.size() > 1 || graph.inputs.size() != 1))
            fail("{}: the model has no tensor called {}; {}", file.toStdString(), array.name, inputNames(graph));
        choose(id == noValue ? graph.inputs.front() : id, array.name);
    }
    return unused;
}

/// Such an array is most likely the input under a wrong name, which would then get random values.
void expectNoneMisnamed(
    const InputChoices& choices, const Graph& graph, const QString& file, const std::vector<std::string>& unused)
{
    for (const auto id : unused.empty() ? std::vector<ValueId>() : graph.inputs) {
        if (const auto found = choices.find(id); found == choices.end() || found->second.file.isEmpty()) {
            fail("{}: it has no array for the input {}, and the model has no tensor called {}; rename that array, or "
                 "leave it out",
                file.toStdString(), graph.value(id).name, fmt::join(unused, " or "));
        }
    }
}

} // namespace

std::pair<ValueId, std::string> splitName(const Graph& graph, const std::string& argument, std::string_view advice)
{
    for (auto cut = argument.find('='); cut != std::string::npos; cut = argument.find('=', cut + 1)) {
        if (const auto id = graph.findValue(std::string_view(argument).substr(0, cut)); id != noValue)
            return {id, argument.substr(cut + 1)};
    }
    if (const auto cut = argument.find('='); cut != std::string::npos && !QFile::exists(toQt(argument)))
        fail("there is no tensor called {}; {}", argument.substr(0, cut), advice);
    return {noValue, argument};
}

InputChoices parseInputArguments(
    const Graph& graph, const std::vector<std::string>& inputs, const std::vector<std::string>& shapes)
{
    InputChoices choices;
    std::map<QString, std::vector<std::string>> unused;
    for (const auto& argument : inputs) {
        const auto [id, file] = splitName(graph, argument, inputNames(graph));
        if (file.empty())
            fail("“{}” names no file", argument);
        unused[fromPath(file)] = assignFile(choices, graph, id, fromPath(file));
    }
    for (const auto& [file, arrays] : unused)
        expectNoneMisnamed(choices, graph, file, arrays);
    for (const auto& argument : shapes) {
        const auto [id, shape] = splitName(graph, argument, inputNames(graph));
        choices[id == noValue ? onlyInput(graph, argument) : id].shape = parseShape(shape);
    }
    return choices;
}

void chooseFile(InputChoices& choices, const Graph& graph, ValueId value, const QString& file)
{
    auto chosen = choices;
    expectNoneMisnamed(chosen, graph, file, assignFile(chosen, graph, value, file));
    choices = std::move(chosen);
}

InputShapes chosenShapes(const Graph& graph, const InputChoices& choices)
{
    return shapesGiven(graph, choices, readArrays(graph, choices));
}

PreparedInputs prepareInputs(const Model& model, const InputChoices& choices)
{
    const auto& graph = model.graph;
    auto inputs = readArrays(graph, choices);
    const auto shapes = shapesGiven(graph, choices, inputs);
    for (const auto& [id, choice] : choices) {
        const auto shape = shapes.find(id);
        if (!choice.file.isEmpty() && !inputs.contains(id))
            inputs[id] = preparePicture(model, graph.value(id), choice, shape == shapes.end() ? nullptr : &*shape);
    }
    for (const auto& [id, shape] : shapes) {
        const auto choice = choices.find(id);
        if (!inputs.contains(id))
            inputs[id].data = randomInput(graph, id, shape, choice == choices.end() ? 0 : choice->second.seed);
    }
    return inputs;
}

Data readArray(const QString& file)
{
    return extensionOf(toPath(file)) == ".pb" ? readOnnxTensor(toPath(file)) : readNpy(toPath(file));
}

QImage pictureOf(const PreparedInputs& inputs)
{
    const auto found = std::ranges::find_if(inputs, [](const auto& entry) { return !entry.second.picture.isNull(); });
    return found == inputs.end() ? QImage() : found->second.picture;
}

bool haveSameValues(const PreparedInputs& a, const PreparedInputs& b)
{
    return std::ranges::equal(a, b, [](const auto& one, const auto& other) {
        return one.first == other.first && one.second.data == other.second.data;
    });
}

InputShapes shapesOf(const PreparedInputs& inputs)
{
    InputShapes shapes;
    for (const auto& [id, input] : inputs)
        shapes[id] = input.data.shape();
    return shapes;
}

Feeds upload(const PreparedInputs& inputs, Backend& backend)
{
    Feeds feeds;
    for (const auto& [id, input] : inputs)
        feeds[id] = Tensor::from(input.data, backend).holding(input.container);
    return feeds;
}

} // namespace tensorscope
