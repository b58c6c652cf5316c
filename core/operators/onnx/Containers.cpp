#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Sequences.h"
#include "core/tensor/Splitting.h"

namespace tensorscope::onnx {
namespace {

Tensor sequenceConstruct(const Call& call)
{
    return sequenceOf(allInputs(call), call.input(0).dtype(), call.backend());
}

Tensor sequenceEmpty(const Call& call)
{
    return sequenceOf({}, typeAttribute(call, "dtype", DType::Float32), call.backend().host());
}

Tensor sequenceInsert(const Call& call)
{
    const auto position = call.hasInput(2) ? integerInput(call, 2) : lengthOf(call.input(0));
    return withItemInserted(call.input(0), position, call.input(1));
}

Tensor sequenceErase(const Call& call)
{
    return withItemErased(call.input(0), call.hasInput(1) ? integerInput(call, 1) : -1);
}

Tensor splitToSequence(const Call& call)
{
    const auto& x = call.input(0);
    const auto axis = call.attribute("axis", 0);
    const bool isList = call.hasInput(1) && call.input(1).rank() > 0;
    auto sizes = isList ? call.integers(1) : Integers();
    const auto chunk = call.hasInput(1) && !isList ? integerInput(call, 1) : 1;
    if (chunk < 1)
        fail("cannot split into parts of {}", chunk);
    expectFewTurns(call.backend(), isList ? std::ssize(sizes) : x.size(axis) / chunk);
    for (auto left = x.size(axis); !isList && left > 0; left -= sizes.back())
        sizes.push_back(std::min(chunk, left));

    auto items = splitInto(x, axis, sizes);
    for (auto& item : items)
        item = call.hasInput(1) || call.attribute("keepdims", true) ? item : squeeze(item, {axis});
    return sequenceOf(items, x.dtype(), call.backend());
}

Tensor concatFromSequence(const Call& call)
{
    const auto axis = call.required<std::int64_t>("axis");
    auto items = itemsOf(call.input(0));
    for (auto& item : items)
        item = call.attribute("new_axis", false) ? unsqueeze(item, {axis}) : item;
    return concat(items, axis);
}

Tensor optionalGetElement(const Call& call)
{
    if (isEmptyOptional(call.input(0)))
        fail("the optional has no value");
    return call.input(0);
}

} // namespace

void addContainers(Table& table)
{
    table.add("ConcatFromSequence", concatFromSequence);
    table.add(
        "Optional", [](const Call& call) { return call.hasInput(0) ? call.input(0) : emptyOptional(call.backend()); });
    table.add("OptionalGetElement", optionalGetElement);
    table.add("OptionalHasElement",
        [](const Call& call) {
            return full(
                {}, call.hasInput(0) && !isEmptyOptional(call.input(0)) ? 1 : 0, DType::Bool, call.backend().host());
        },
        {.mapsFloats = false});
    table.add("SequenceAt", [](const Call& call) { return itemAt(call.input(0), integerInput(call, 1)); },
        {.hostInputs = {1}});
    table.add("SequenceConstruct", sequenceConstruct);
    table.add("SequenceEmpty", sequenceEmpty, {.mapsFloats = false});
    table.add("SequenceErase", sequenceErase, {.hostInputs = {1}});
    table.add("SequenceInsert", sequenceInsert, {.hostInputs = {2}});
    table.add("SequenceLength",
        [](const Call& call) {
            return full({}, static_cast<double>(lengthOf(call.input(0))), DType::Int64, call.backend().host());
        },
        {.mapsFloats = false});
    table.add("SplitToSequence", splitToSequence, {.hostInputs = {1}});
}

} // namespace tensorscope::onnx
