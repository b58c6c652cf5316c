#include "core/inputs/InputChoices.h"

#include "core/cpu/CpuBackend.h"
#include "core/diagnose/Reference.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/inputs/Guards.h"
#include "core/inputs/Tokens.h"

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

bool isArrayFile(const std::filesystem::path& file)
{
    const auto extension = extensionOf(file);
    return extension == ".npy" || extension == ".npz" || extension == ".pb";
}

/// The archives that have been read, each of which may give many inputs.
using Archives = std::map<std::filesystem::path, std::vector<NamedArray>>;

Data arrayOf(const InputChoice& choice, Archives& archives)
{
    if (extensionOf(choice.file) != ".npz")
        return readArray(choice.file);
    auto& arrays = archives[choice.file];
    if (arrays.empty())
        arrays = readNpz(choice.file);
    for (const auto& [name, data] : arrays) {
        if (name == choice.member)
            return data;
    }
    fail("{}: it has no array called {}", choice.file.string(), choice.member);
}

PreparedInputs readArrays(const Model& model, const InputChoices& choices)
{
    const auto& graph = model.graph;
    PreparedInputs inputs;
    Archives archives;
    for (const auto& entry : choices) {
        const auto& choice = entry.second;
        if (choice.given && choice.file.empty())
            inputs[entry.first] = {.data = choice.given->data, .container = choice.given->container};
        if (choice.text && choice.file.empty())
            inputs[entry.first] = prepareText(model, entry.first, *choice.text);
        if (!isArrayFile(choice.file))
            continue;
        const auto stored = arrayOf(choice, archives);
        const auto data = naming(choice.file, [&] {
            const auto& value = graph.value(entry.first);
            return choice.mayMoveChannels ? inLayoutOf(value, Tensor::from(stored, *makeCpuBackend(1)))
                                          : conform(stored, value);
        });
        if (choice.shape && *choice.shape != data.shape())
            fail("{}: it holds {}, but the shape was set to {}", choice.file.string(), shapeText(data.shape()),
                shapeText(*choice.shape));
        inputs[entry.first].data = data;
    }
    addImpliedInputs(model, choices, inputs);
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

PreparedInput preparePicture(const Model& model, const Value& value, const InputChoice& choice,
    const InputShapes::value_type* shape, const Platform& platform)
{
    // What is no picture at all is told first.
    if (shape == nullptr || !canBePicture(shape->second))
        platform.readPicture(choice.file, {1, 1});
    const auto [settings, fit] = naming(choice.file, [&] {
        if (shape == nullptr)
            fail("the model does not say what shape {} has; set its shape", value.name);
        if (!canBePicture(shape->second))
            fail("a picture cannot be the input {}, which is {}", value.name, shapeText(shape->second));
        const auto complete = completeSettings(choice.picture, model, value, shape->second);
        return std::pair(complete, fitOf(complete, shape->second));
    });
    const auto [data, seen] = naming(choice.file,
        std::bind_front(
            convertPicture, platform.readPicture(choice.file, fit), settings, std::cref(model), shape->second));
    return {asInputType(data, value), seen, settings};
}

/// "NAME=REST", where the name may be left out.
std::pair<std::string, std::string> splitHint(const std::string& argument)
{
    const auto cut = argument.find('=');
    if (cut == std::string::npos || isPresent(argument))
        return {"", argument};
    return {argument.substr(0, cut), argument.substr(cut + 1)};
}

/// Chooses as chooseFile() does. Gives the arrays of an archive that are named after no tensor, and so go unused.
std::vector<std::string> assignFile(
    InputChoices& choices, const Graph& graph, ValueId value, const std::filesystem::path& file)
{
    const auto choose = [&](ValueId id, const std::string& member) {
        auto& choice = choices[id];
        choice.file = file;
        choice.member = member;
        choice.mayMoveChannels = false;
        choice.text.reset();
        if (isArrayFile(file))
            choice.shape.reset();
    };
    if (extensionOf(file) != ".npz") {
        choose(value == noValue ? onlyInput(graph, file.string()) : value, {});
        return {};
    }
    const auto arrays = readNpz(file);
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
            fail("{}: the model has no tensor called {}; {}", file.string(), array.name, inputNames(graph));
        choose(id == noValue ? graph.inputs.front() : id, array.name);
    }
    return unused;
}

/// Such an array is most likely the input under a wrong name, which would then get random values.
void expectNoneMisnamed(const InputChoices& choices, const Graph& graph, const std::filesystem::path& file,
    const std::vector<std::string>& unused)
{
    for (const auto id : unused.empty() ? std::vector<ValueId>() : graph.inputs) {
        if (const auto found = choices.find(id); found == choices.end() || found->second.file.empty()) {
            fail("{}: it has no array for the input {}, and the model has no tensor called {}; rename that array, or "
                 "leave it out",
                file.string(), graph.value(id).name, fmt::join(unused, " or "));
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
    if (const auto cut = argument.find('='); cut != std::string::npos && !isPresent(argument))
        fail("there is no tensor called {}; {}", argument.substr(0, cut), advice);
    return {noValue, argument};
}

InputChoices parseInputArguments(
    const Graph& graph, const std::vector<std::string>& inputs, const std::vector<std::string>& shapes)
{
    InputChoices choices;
    std::map<std::filesystem::path, std::vector<std::string>> unused;
    for (const auto& argument : inputs) {
        const auto [id, file] = splitName(graph, argument, inputNames(graph));
        if (file.empty())
            fail("“{}” names no file", argument);
        unused[file] = assignFile(choices, graph, id, file);
    }
    for (const auto& [file, arrays] : unused)
        expectNoneMisnamed(choices, graph, file, arrays);
    for (const auto& argument : shapes) {
        const auto [id, shape] = splitName(graph, argument, inputNames(graph));
        choices[id == noValue ? onlyInput(graph, argument) : id].shape = parseShape(shape);
    }
    return choices;
}

void chooseFile(InputChoices& choices, const Graph& graph, ValueId value, const std::filesystem::path& file)
{
    auto chosen = choices;
    expectNoneMisnamed(chosen, graph, file, assignFile(chosen, graph, value, file));
    choices = std::move(chosen);
}

InputShapes chosenShapes(const Model& model, const InputChoices& choices)
{
    return shapesGiven(model.graph, choices, readArrays(model, choices));
}

PreparedInputs prepareInputs(const Model& model, const InputChoices& choices, const Platform& platform)
{
    const auto& graph = model.graph;
    auto inputs = readArrays(model, choices);
    const auto shapes = shapesGiven(graph, choices, inputs);
    for (const auto& [id, choice] : choices) {
        const auto shape = shapes.find(id);
        if (!choice.file.empty() && !inputs.contains(id))
            inputs[id] =
                preparePicture(model, graph.value(id), choice, shape == shapes.end() ? nullptr : &*shape, platform);
    }
    for (const auto& [id, shape] : shapes) {
        const auto choice = choices.find(id);
        if (!inputs.contains(id))
            inputs[id].data = randomInput(graph, id, shape, choice == choices.end() ? 0 : choice->second.seed);
    }
    for (const auto& [id, choice] : choices) {
        if (inputs.contains(id))
            inputs[id].choice = choice;
    }
    InputShapes found;
    for (const auto& [id, input] : inputs)
        found[id] = input.data.shape();
    checkGuards(model, found);
    return inputs;
}

InputChoices choicesOf(const PreparedInputs& inputs)
{
    InputChoices choices;
    for (const auto& [id, input] : inputs)
        choices[id] = input.choice;
    return choices;
}

std::vector<InputHint> hintsIn(const std::vector<std::string>& shapes, const std::vector<std::string>& inputs)
{
    std::vector<InputHint> hints;
    for (const auto& argument : shapes) {
        const auto [name, shape] = splitHint(argument);
        hints.push_back({name, parseShape(shape)});
    }
    const auto add = [&](const std::string& name, const Data& data) {
        hints.push_back({name, data.shape(), data.dtype(), InputHint::Origin::Array});
    };
    for (const auto& argument : inputs) {
        const auto [name, file] = splitHint(argument);
        if (extensionOf(file) == ".npz") {
            const auto arrays = readNpz(file);
            for (const auto& array : arrays)
                add(arrays.size() == 1 ? name : array.name, array.data);
        } else if (isArrayFile(file)) {
            add(name, readArray(file));
        }
    }
    return hints;
}

Data readArray(const std::filesystem::path& file)
{
    return extensionOf(file) == ".pb" ? readOnnxTensor(file) : readNpy(file);
}

Image pictureOf(const PreparedInputs& inputs)
{
    const auto found = std::ranges::find_if(inputs, [](const auto& entry) { return !entry.second.picture.isNull(); });
    return found == inputs.end() ? Image() : found->second.picture;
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
