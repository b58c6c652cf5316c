#include "core/inputs/InputChoices.h"

#include "core/debug/Guards.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/graph/Containers.h"
#include "core/graph/LowBits.h"
#include "core/inputs/ArrayInputs.h"
#include "core/inputs/Tokens.h"
#include "core/inspect/Prediction.h"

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

/// A picture or a sound needs no name where only one input can be that.
ValueId inputSuiting(const Graph& graph, const std::filesystem::path& file)
{
    std::vector<ValueId> suited;
    for (const auto id : isArrayFile(file) ? std::vector<ValueId>() : graph.inputs) {
        const auto& input = graph.value(id);
        const auto shape = completeShapes(graph, {})[id];
        if (isSoundFile(file) ? input.name == soundFeaturesName || takesSound({}, input)
                              : shape.size() > 2 && canBePicture(shape) && input.dtype != DType::Int64)
            suited.push_back(id);
    }
    return suited.size() == 1 ? suited.front() : onlyInput(graph, file.string());
}

/// Those of arrays and of text, and what follows from them.
PreparedInputs readArrays(const Model& model, const InputChoices& choices)
{
    const auto& graph = model.graph;
    PreparedInputs inputs;
    ArrayReader arrays;
    for (const auto& [id, choice] : choices) {
        if (choice.items || isArrayFile(choice.file))
            inputs[id] = arrays.read(graph.value(id), choice);
        else if (choice.text && choice.file.empty())
            inputs[id] = prepareText(model, id, *choice.text);
        else if (choice.given && choice.file.empty())
            inputs[id] = {.data = choice.given->data, .container = choice.given->container};
    }
    for (const auto id : graph.inputs) {
        const auto chosen = choices.find(id);
        if (isOptional(graph.value(id))
            && (chosen == choices.end() || (chosen->second.isRandom() && !chosen->second.shape)))
            inputs[id] = absentInput();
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
    naming(choice.file, [&] {
        if (shape == nullptr)
            fail("the model does not say what shape {} has; set its shape", value.name);
        if (!canBePicture(shape->second))
            fail("a picture cannot be the input {}, which is {}", value.name, shapeText(shape->second));
    });
    const auto ownShape = [&] { return platform.readPicture(choice.file, {}).shape(); };
    const auto sizes = choice.shape ? shape->second : statedShape(model, value, shape->second, ownShape);
    const auto settings = naming(choice.file, [&] { return completeSettings(choice.picture, model, value, sizes); });
    const auto pixels = readPixels(choice.file, settings, model, sizes, platform);
    const auto [data, seen] = naming(choice.file, [&] { return convertPicture(pixels, settings, model, sizes); });
    return {.data = asInputType(data, settings, model.graph, value),
        .picture = seen,
        .settings = settings,
        .steps = stepsOf(choice.picture, model, value, sizes)};
}

PreparedInput prepareSound(const Model& model, const Value& value, const InputChoice& choice)
{
    const auto sound = readSound(choice.file);
    auto converted = naming(choice.file, [&] { return convertSound(sound, choice.sound, model, value, choice.shape); });
    return {.data = converted.data,
        .sound = std::make_shared<const SoundSpan>(std::move(converted.span)),
        .steps = converted.steps};
}

/// Some models of sound are told its rate, and those that take it piece by piece begin with an empty state.
void addInputsOfSound(const Graph& graph, const InputChoices& choices, PreparedInputs& inputs)
{
    const auto sound = soundOf(inputs);
    for (const auto id : sound ? graph.inputs : std::vector<ValueId>()) {
        const auto& input = graph.value(id);
        if (inputs.contains(id) || (choices.contains(id) && choices.at(id).shape))
            continue;
        if ((input.name == "sr" || input.name == "sample_rate") && allowsShape(input, {}))
            inputs[id] = {.data = conform(Data::scalar(sound->heard.rate, DType::Int64), input), .isImplied = true};
        if (input.shape && (input.name == "state" || input.name == "h" || input.name == "c")) {
            Shape shape;
            for (const auto& axis : *input.shape)
                shape.push_back(axis.size < 0 ? 1 : axis.size);
            Data zeros(input.dtype.value_or(DType::Float32), shape);
            std::ranges::fill(zeros.writableBytes(), std::byte{0});
            inputs[id] = {.data = zeros, .isImplied = true};
        }
    }
}

Data randomValues(const Graph& graph, ValueId id, const Shape& shape, std::uint64_t seed)
{
    const auto* lowBits = lowBitTypeOf(graph.value(id));
    const auto values = randomInput(graph, id, shape, seed);
    return lowBits != nullptr ? lowBits->nearestTo(values) : values;
}

void chooseItem(InputChoices& choices, std::pair<ValueId, std::size_t> item, ItemFile source)
{
    auto& choice = choices[item.first];
    if (!choice.items)
        choice = {.items = std::map<std::size_t, ItemFile>()};
    (*choice.items)[item.second] = std::move(source);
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
        choice.items.reset();
        choice.sound.start.reset();
        if (isArrayFile(file) || isSoundFile(file))
            choice.shape.reset();
    };
    if (extensionOf(file) != ".npz") {
        choose(value == noValue ? inputSuiting(graph, file) : value, {});
        return {};
    }
    auto arrays = readNpz(file);
    // Items have the names under which a sequence is saved.
    const auto hasItems = std::erase_if(arrays, [&](const NamedArray& array) {
        const auto item = itemNamed(graph, array.name);
        const bool isWanted =
            item && (value == noValue ? std::ranges::count(graph.inputs, item->first) > 0 : item->first == value);
        if (isWanted)
            chooseItem(choices, *item, {file, array.name});
        return isWanted;
    }) > 0;
    if (value != noValue) {
        if (!hasItems)
            choose(value, arrays.size() == 1 ? arrays[0].name : graph.value(value).name);
        return {};
    }
    // Where an archive has inputs, whatever else it has is a record of results, and replaces nothing.
    const auto isInput = [&](const NamedArray& array) {
        return std::ranges::count(graph.inputs, graph.findValue(array.name)) > 0;
    };
    const bool hasInputs = hasItems || std::ranges::any_of(arrays, isInput);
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
        if (const auto found = choices.find(id);
            found == choices.end() || (found->second.file.empty() && !found->second.items)) {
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

void forgetTranscript(InputChoices& choices)
{
    for (auto& choice : choices | std::views::values) {
        if (choice.text)
            choice.text->continuation.clear();
    }
}

InputChoices parseInputArguments(
    const Graph& graph, const std::vector<std::string>& inputs, const std::vector<std::string>& shapes)
{
    InputChoices choices;
    std::map<std::filesystem::path, std::vector<std::string>> unused;
    for (const auto& argument : inputs) {
        const auto cut = argument.find("]=");
        if (const auto item = cut != std::string::npos ? itemNamed(graph, argument.substr(0, cut + 1)) : std::nullopt) {
            chooseItem(choices, *item, {argument.substr(cut + 2)});
            continue;
        }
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
    if (isSoundFile(file))
        forgetTranscript(chosen);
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
        if (choice.file.empty() || inputs.contains(id))
            continue;
        inputs[id] = isSoundFile(choice.file)
            ? prepareSound(model, graph.value(id), choice)
            : preparePicture(model, graph.value(id), choice, shape == shapes.end() ? nullptr : &*shape, platform);
    }
    addInputsOfSound(graph, choices, inputs);
    // A picture or a sound may have settled sizes that other inputs share.
    for (const auto& [id, shape] : shapesGiven(graph, choices, inputs)) {
        const auto choice = choices.find(id);
        if (!inputs.contains(id))
            inputs[id].data = randomValues(graph, id, shape, choice == choices.end() ? 0 : choice->second.seed);
    }
    for (const auto& [id, choice] : choices) {
        if (inputs.contains(id))
            inputs[id].choice = choice;
    }
    // A transcript begins with nothing but its start.
    if (const auto id = tokenInputOf(graph); transcribes(model) && inputs.contains(id) && inputs[id].isImplied)
        inputs[id].choice.text.emplace();
    checkGuards(model, shapesOf(inputs));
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

std::shared_ptr<const SoundSpan> soundOf(const PreparedInputs& inputs)
{
    const auto found = std::ranges::find_if(inputs, [](const auto& entry) { return entry.second.sound != nullptr; });
    return found == inputs.end() ? nullptr : found->second.sound;
}

int playbackRate(const Model& model, const PreparedInputs& inputs)
{
    const auto sound = soundOf(inputs);
    return sound ? sound->heard.rate : statedSampleRate(model);
}

ValueId classifierOutputFor(
    const Model& model, const PreparedInputs& inputs, const RunRecord& record, std::size_t namedClasses)
{
    const auto output = classifierOutput(model.graph, record, namedClasses);
    if (output == noValue || namedClasses > 0)
        return output;
    const auto& shape = record.values[output].type->shape;
    const auto sound = soundOf(inputs);
    const std::int64_t samples =
        sound ? std::min<std::int64_t>(sound->heard.rate, std::ssize(sound->heard.samples)) : statedSampleRate(model);
    return samples > 0 && canBeSound({std::ranges::max(shape)}) && 2 * std::ranges::max(shape) >= samples ? noValue
                                                                                                          : output;
}

bool haveSameValues(const PreparedInputs& a, const PreparedInputs& b)
{
    const auto layoutOf = [](const PreparedInput& input) {
        return input.container ? std::pair(input.container->items, input.container->isAbsent)
                               : std::pair(std::vector<Shape>(), false);
    };
    return std::ranges::equal(a, b, [&](const auto& one, const auto& other) {
        return one.first == other.first && one.second.data == other.second.data
            && layoutOf(one.second) == layoutOf(other.second);
    });
}

InputShapes shapesOf(const PreparedInputs& inputs)
{
    InputShapes shapes;
    for (const auto& [id, input] : inputs) {
        if (!input.container)
            shapes[id] = input.data.shape();
    }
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
