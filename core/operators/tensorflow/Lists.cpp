#include "core/operators/tensorflow/Families.h"
#include "core/tensor/Sequences.h"
#include "core/tensor/Splitting.h"

#include <algorithm>

// A TensorList is a sequence. So is a TensorArray's flow, which every read and write already passes on; its handle
// is then only a token, and nothing has a state.
namespace tensorscope::tensorflow {
namespace {

constexpr std::int64_t longestList = 1'000'000;

/// The shape of an item that has not been written: one that no model's tensor has.
Shape unwrittenShape()
{
    return Shape(maximumRank, 0);
}

Tensor blankList(std::int64_t length, DType dtype, Backend& backend)
{
    if (length < 0 || length > longestList)
        fail("a list cannot have {} items; the limit is {}", length, longestList);
    return Tensor::from(Data(dtype, {0}), backend)
        .holding(std::make_shared<Container>(Container{std::vector(length, unwrittenShape())}));
}

Tensor resizedList(const Tensor& list, std::int64_t length)
{
    auto items = itemsOf(list);
    const auto blanks = itemsOf(blankList(length, list.dtype(), list.backend()));
    items.resize(std::min(items.size(), blanks.size()));
    items.insert(items.end(), blanks.begin() + std::ssize(items), blanks.end());
    return sequenceOf(items, list.dtype(), list.backend());
}

/// The list grows if it is too short.
Tensor withItem(Tensor list, std::int64_t position, const Tensor& item)
{
    if (position < 0 || position >= longestList)
        fail("a list has no position {}", position);
    if (position > lengthOf(list))
        list = resizedList(list, position);
    return withItemInserted(position < lengthOf(list) ? withItemErased(list, position) : list, position, item);
}

Tensor withRows(const Tensor& list, const Integers& positions, const Tensor& rows)
{
    if (rows.size(0) != std::ssize(positions))
        fail("{} positions do not fit {}", positions.size(), shapeText(rows.shape()));
    if (positions.empty())
        return list;
    const auto [least, most] = std::ranges::minmax(positions);
    if (least < 0 || most >= longestList)
        fail("a list has no position {}", least < 0 ? least : most);
    auto items = itemsOf(most < lengthOf(list) ? list : resizedList(list, most + 1));
    for (std::size_t row = 0; const auto& item : onnx::unstacked(rows))
        items[positions[row++]] = item;
    return sequenceOf(items, rows.dtype(), rows.backend());
}

Integers everyPosition(std::int64_t length)
{
    if (length > longestList)
        fail("a list cannot have {} items; the limit is {}", length, longestList);
    Integers positions(length);
    std::ranges::generate(positions, [next = 0]() mutable { return next++; });
    return positions;
}

/// Zeros like an item that was written, or else of the shape that the layer states, in an input or an attribute.
Tensor blankItem(const Call& call, const Tensor& list, const Tensor& statedShape)
{
    const auto& shapes = list.container()->items;
    const auto written = std::ranges::find_if(shapes, [](const Shape& shape) { return shape != unwrittenShape(); });
    auto shape = call.attribute("element_shape", Shape());
    if (written != shapes.end())
        shape = *written;
    else if (statedShape && statedShape.rank() == 1)
        shape = statedShape.toData().toIntegers();
    std::ranges::replace(shape, -1, 0);
    return full(shape, 0, list.dtype(), call.backend());
}

Tensor readItem(const Call& call, const Tensor& list, std::int64_t position, const Tensor& statedShape = {})
{
    if (position < 0)
        fail("a list has no position {}", position);
    const auto item = itemAt(list, position);
    return item.shape() == unwrittenShape() ? blankItem(call, list, statedShape) : item;
}

Tensor stackedItems(const Call& call, const Tensor& list, const Integers& positions, const Tensor& statedShape = {})
{
    const auto items = itemsOf(list);
    const auto blank = blankItem(call, list, statedShape);
    std::vector<Tensor> picked;
    for (const auto position : positions) {
        if (position < 0 || position >= std::ssize(items))
            fail("a list of {} has no position {}", items.size(), position);
        picked.push_back(items[position].shape() == unwrittenShape() ? blank : items[position]);
    }
    return onnx::stacked(picked, blank);
}

/// The items joined along their first axis, and the length of each.
Results joinedItems(const Call& call, const Tensor& list)
{
    const auto items = itemsOf(list);
    Integers lengths;
    for (const auto& item : items)
        lengths.push_back(item.size(0));
    return {concat(items, 0), onHost(call, lengths, {std::ssize(lengths)}, DType::Int64)};
}

Tensor cutIntoItems(const Tensor& x, const Integers& lengths)
{
    return sequenceOf(splitInto(x, 0, lengths), x.dtype(), x.backend());
}

void addTensorArrays(Table& table)
{
    table.add("TensorArrayV3",
        [](const Call& call) {
            return Results{onHost(call, {0}, {}),
                blankList(integerInput(call, 0), namedType(call, "dtype", DType::Float32), call.backend())};
        },
        {.mapsFloats = false});
    table.add("TensorArrayConcatV3", [](const Call& call) { return joinedItems(call, call.input(1)); });
    table.add(
        "TensorArrayGatherV3", [](const Call& call) { return stackedItems(call, call.input(2), call.integers(1)); });
    table.add(
        "TensorArrayReadV3", [](const Call& call) { return readItem(call, call.input(2), integerInput(call, 1)); });
    table.add("TensorArrayScatterV3",
        [](const Call& call) { return withRows(call.input(3), call.integers(1), call.input(2)); });
    table.add("TensorArraySizeV3", [](const Call& call) { return onHost(call, {lengthOf(call.input(1))}, {}); },
        {.mapsFloats = false});
    table.add("TensorArraySplitV3", [](const Call& call) { return cutIntoItems(call.input(1), call.integers(2)); });
    table.add("TensorArrayWriteV3",
        [](const Call& call) { return withItem(call.input(3), integerInput(call, 1), call.input(2)); });
}

Tensor reservedList(const Call& call, std::int64_t length)
{
    return blankList(length, namedType(call, "element_dtype", DType::Float32), call.backend());
}

Tensor scatteredList(const Call& call)
{
    const auto length = call.hasInput(3) ? std::max<std::int64_t>(integerInput(call, 3), 0) : 0;
    return withRows(reservedList(call, length), call.integers(1), call.input(0));
}

} // namespace

void addLists(Table& table)
{
    addTensorArrays(table);
    table.add("EmptyTensorList", [](const Call& call) { return reservedList(call, 0); }, {.mapsFloats = false});
    for (const auto* name : {"TensorListConcat", "TensorListConcatV2"})
        table.add(name, [](const Call& call) { return joinedItems(call, call.input(0)); });
    table.add("TensorListFromTensor", [](const Call& call) {
        return withRows(reservedList(call, 0), everyPosition(call.input(0).size(0)), call.input(0));
    });
    table.add("TensorListGather",
        [](const Call& call) { return stackedItems(call, call.input(0), call.integers(1), call.input(2)); });
    table.add("TensorListGetItem",
        [](const Call& call) { return readItem(call, call.input(0), integerInput(call, 1), call.input(2)); });
    table.add("TensorListLength", [](const Call& call) { return onHost(call, {lengthOf(call.input(0))}, {}); },
        {.mapsFloats = false});
    table.add("TensorListPopBack", [](const Call& call) {
        const auto& list = call.input(0);
        return Results{withItemErased(list, -1), readItem(call, list, lengthOf(list) - 1, call.input(1))};
    });
    table.add("TensorListPushBack",
        [](const Call& call) { return withItem(call.input(0), lengthOf(call.input(0)), call.input(1)); });
    table.add("TensorListReserve", [](const Call& call) { return reservedList(call, integerInput(call, 1)); },
        {.mapsFloats = false});
    table.add("TensorListResize", [](const Call& call) { return resizedList(call.input(0), integerInput(call, 1)); });
    table.add("TensorListScatter", scatteredList);
    table.add("TensorListScatterV2", scatteredList);
    table.add("TensorListSetItem",
        [](const Call& call) { return withItem(call.input(0), integerInput(call, 1), call.input(2)); });
    table.add("TensorListSplit", [](const Call& call) { return cutIntoItems(call.input(0), call.integers(2)); });
    table.add("TensorListStack", [](const Call& call) {
        return stackedItems(call, call.input(0), everyPosition(lengthOf(call.input(0))), call.input(1));
    });
}

} // namespace tensorscope::tensorflow
