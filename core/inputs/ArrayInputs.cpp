#include "core/inputs/ArrayInputs.h"

#include "core/cpu/CpuBackend.h"
#include "core/diagnose/Reference.h"
#include "core/formats/Files.h"
#include "core/formats/onnx/ContainerFile.h"
#include "core/graph/Containers.h"
#include "core/graph/Spelling.h"
#include "core/tensor/Sequences.h"

namespace tensorscope {
namespace {

Data asItemOf(const Value& sequence, const Data& data)
{
    return conform(data, {.name = sequence.name, .dtype = sequence.dtype});
}

PreparedInput sequenceInput(const Value& input, const std::vector<Data>& items)
{
    const auto host = makeCpuBackend(1);
    std::vector<Tensor> tensors;
    tensors.reserve(items.size());
    for (const auto& item : items)
        tensors.push_back(Tensor::from(item, *host));
    const auto sequence = sequenceOf(tensors, input.dtype.value_or(DType::Float32), *host);
    return {.data = sequence.toData(), .container = sequence.container()};
}

} // namespace

bool isArrayFile(const std::filesystem::path& file)
{
    const auto extension = extensionOf(file);
    return extension == ".npy" || extension == ".npz" || extension == ".pb";
}

std::optional<std::pair<ValueId, std::size_t>> itemNamed(const Graph& graph, std::string_view name)
{
    const auto open = name.rfind('[');
    if (open == std::string_view::npos || !name.ends_with(']') || graph.findValue(name) != noValue)
        return std::nullopt;
    const auto id = graph.findValue(name.substr(0, open));
    const auto position = spelledNumber<std::size_t>(name.substr(open + 1, name.size() - open - 2));
    return id != noValue && isSequence(graph.value(id)) && position ? std::optional(std::pair(id, *position))
                                                                    : std::nullopt;
}

Data ArrayReader::arrayIn(const std::filesystem::path& file, const std::string& member)
{
    if (extensionOf(file) != ".npz")
        return readArray(file);
    auto& arrays = m_archives[file];
    if (arrays.empty())
        arrays = readNpz(file);
    for (const auto& [name, data] : arrays) {
        if (name == member || (member.empty() && arrays.size() == 1))
            return data;
    }
    if (member.empty())
        fail("{}: it has {} arrays, and an item is one", file.string(), arrays.size());
    fail("{}: it has no array called {}", file.string(), member);
}

PreparedInput ArrayReader::readItems(const Value& input, const InputChoice& choice)
{
    std::vector<Data> items;
    for (const auto& entry : *choice.items) {
        const auto& item = entry.second;
        if (entry.first != items.size())
            fail("{}[{}] is given, but not {}[{}]", input.name, entry.first, input.name, items.size());
        const auto stored = arrayIn(item.file, item.member);
        items.push_back(naming(item.file, [&] { return asItemOf(input, stored); }));
    }
    return sequenceInput(input, items);
}

PreparedInput ArrayReader::read(const Value& input, const InputChoice& choice)
{
    if (choice.items)
        return readItems(input, choice);
    auto stored = extensionOf(choice.file) == ".pb" ? readOnnxTensors(choice.file, input)
                                                    : std::vector{arrayIn(choice.file, choice.member)};
    if (!stored)
        return absentInput();
    return naming(choice.file, [&]() -> PreparedInput {
        if (isSequence(input)) {
            for (auto& item : *stored)
                item = asItemOf(input, item);
            return sequenceInput(input, *stored);
        }
        const auto data = choice.mayMoveChannels ? inLayoutOf(input, Tensor::from(stored->front(), *makeCpuBackend(1)))
                                                 : conform(stored->front(), input);
        if (choice.shape && *choice.shape != data.shape())
            fail("it holds {}, but the shape was set to {}", shapeText(data.shape()), shapeText(*choice.shape));
        return {.data = data};
    });
}

PreparedInput absentInput()
{
    return {.container = std::make_shared<const Container>(Container{.isAbsent = true})};
}

std::vector<Data> itemsOf(const PreparedInput& sequence)
{
    return toData(itemsOf(Tensor::from(sequence.data, *makeCpuBackend(1)).holding(sequence.container)));
}

} // namespace tensorscope
