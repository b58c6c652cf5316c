#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"
#include "core/operators/onnx/Slicing.h"
#include "core/tensor/Splitting.h"

#include <algorithm>
#include <numeric>

// The operators whose results share their input's memory in PyTorch. A reader turns writes to them into scatters.
namespace tensorscope::aten {
namespace {

Tensor inShape(const Arguments& a)
{
    auto shape = a.integers(a.has("size") ? "size" : "shape");
    if (a.self().size() == 0 && std::ranges::count(shape, 0) == 0)
        std::ranges::replace(shape, -1, 0);
    return reshape(a.self(), shape);
}

void refineShape(const Layer& layer, Traits& traits)
{
    traits.shapeAttribute = layer.attributes.contains("size") ? "size" : "shape";
}

/// x with some of its axes replaced.
Tensor withSizes(const Tensor& x, std::size_t first, std::size_t end, const Shape& sizes)
{
    auto shape = sizesBetween(x.shape(), 0, first);
    shape.insert(shape.end(), sizes.begin(), sizes.end());
    std::ranges::copy(sizesBetween(x.shape(), end, x.rank()), std::back_inserter(shape));
    return reshape(x, shape);
}

Tensor mergedAxes(const Arguments& a)
{
    const auto x = withAnAxis(a.self());
    const auto first = resolveAxis(a.integer("start_dim", 0), x.rank());
    const auto end = resolveAxis(a.integer("end_dim", -1), x.rank()) + 1;
    return withSizes(x, first, end, {countBetween(x.shape(), first, end)});
}

Tensor splitAxis(const Arguments& a)
{
    const auto x = a.self();
    const auto axis = resolveAxis(a.integer("dim"), x.rank());
    const auto line = full({x.shape()[axis]}, 0, DType::Bool, a.backend().host());
    return withSizes(x, axis, axis + 1, reshape(line, a.integers("sizes")).shape());
}

Tensor withoutUnitAxes(const Arguments& a)
{
    const auto x = a.self();
    auto axes = a.has("dim") && x.rank() > 0 ? a.integers("dim") : allAxes(x);
    std::erase_if(axes, [&](std::int64_t axis) { return x.size(axis) != 1; });
    return squeeze(x, axes);
}

Tensor withSwapped(const Tensor& x, std::int64_t first, std::int64_t second)
{
    return x.rank() == 0 ? x : transpose(x, first, second);
}

Tensor withMovedAxes(const Arguments& a)
{
    auto x = a.self();
    if (x.rank() == 0)
        return x;
    const auto from = onnx::resolveAxes(a.integers("source"), x.rank());
    const auto to = onnx::resolveAxes(a.integers("destination"), x.rank());
    if (from.size() != to.size())
        fail("{} axes cannot move to {} places", from.size(), to.size());
    auto rest = allAxes(x);
    std::erase_if(rest, [&](std::int64_t axis) { return std::ranges::count(from, axis) > 0; });
    Axes order;
    for (auto next = rest.begin(); const auto place : allAxes(x)) {
        const auto moved = std::ranges::find(to, place);
        order.push_back(moved != to.end() ? from[moved - to.begin()] : *next++);
    }
    return permute(x, order);
}

Tensor withAxesReversed(const Arguments& a)
{
    const auto axes = allAxes(a.self());
    return permute(a.self(), Axes(axes.rbegin(), axes.rend()));
}

Tensor expanded(const Arguments& a)
{
    const auto x = a.self();
    auto shape = a.integers("size");
    for (std::int64_t axis = -1; -axis <= std::ssize(shape) && -axis <= std::ssize(x.shape()); --axis) {
        if (auto& size = shape.end()[axis]; size == -1)
            size = x.size(axis);
    }
    return broadcastTo(x, shape);
}

Tensor atIndex(const Arguments& a)
{
    const auto x = a.self();
    const auto axis = a.integer("dim");
    const auto index = a.integer("index");
    if (index < -x.size(axis) || index >= x.size(axis))
        fail("the index {} is out of range for axis {} of {}", index, axis, shapeText(x.shape()));
    return squeeze(narrow(x, axis, index < 0 ? index + x.size(axis) : index, 1), {axis});
}

Tensor sliceOf(const Arguments& a)
{
    return onnx::sliceAxis(
        a.self(), a.integer("dim", 0), a.integer("start", 0), a.integer("end", maximumElements), a.integer("step", 1));
}

Tensor narrowed(const Arguments& a)
{
    const auto axis = a.integer("dim");
    const auto start = a.integer("start");
    return narrow(a.self(), axis, start < 0 ? start + a.self().size(axis) : start, a.integer("length"));
}

/// The graph has one tensor for each part, so other inputs must not make more or fewer of them.
void expectParts(const Arguments& a, std::int64_t count)
{
    if (std::cmp_not_equal(count, a.call().outputCount()))
        fail("{} would make {} parts, but the model was made for {}", shapeText(a.self().shape()), count,
            a.call().outputCount());
}

Results partsOfSize(const Arguments& a, std::int64_t size)
{
    const auto axis = a.integer("dim", 0);
    const auto length = a.self().size(axis);
    if (length == 0)
        return splitInto(a.self(), axis, Shape(a.call().outputCount(), 0));
    if (size < 1)
        fail("a part cannot have the size {}", size);
    expectParts(a, (length + size - 1) / size);
    Shape sizes(a.call().outputCount(), size);
    sizes.back() = length - (std::ssize(sizes) - 1) * size;
    return splitInto(a.self(), axis, sizes);
}

Results splitParts(const Arguments& a)
{
    const auto sizes = a.integers(a.has("split_sizes") ? "split_sizes" : "split_size");
    if (sizes.size() == 1 && !a.has("split_sizes"))
        return partsOfSize(a, sizes.front());
    return splitInto(a.self(), a.integer("dim", 0), sizes);
}

Results chunks(const Arguments& a)
{
    const auto count = std::max<std::int64_t>(a.integer("chunks"), 1);
    return partsOfSize(a, (a.self().size(a.integer("dim", 0)) + count - 1) / count);
}

Results sections(const Arguments& a)
{
    const auto x = a.self();
    const auto axis = a.integer("dim", 0);
    const auto length = x.size(axis);
    const auto given = a.optionalTensor("tensor_indices_or_sections");
    auto ends = given ? given.toData().toIntegers() : a.integers(a.has("sections") ? "sections" : "indices");
    if (a.has("sections") || (given && given.rank() == 0)) {
        const auto count = ends.size() == 1 ? ends.front() : 0;
        expectParts(a, count);
        ends.clear();
        for (std::int64_t part = 1; part < count; ++part)
            ends.push_back(part * (length / count) + std::min(part, length % count));
    }
    ends.push_back(length);
    Results parts;
    for (std::int64_t start = 0; const auto end : ends)
        parts.push_back(onnx::sliceAxis(x, axis, std::exchange(start, end), end, 1));
    return parts;
}

Results unbound(const Arguments& a)
{
    expectParts(a, a.self().size(a.integer("dim", 0)));
    return onnx::unstacked(moveAxis(a.self(), a.integer("dim", 0), 0));
}

Tensor diagonalOf(const Tensor& given, std::int64_t offset, std::int64_t rowAxis, std::int64_t columnAxis)
{
    const auto matrix = onnx::resolveAxes({rowAxis, columnAxis}, given.rank());
    auto order = allAxes(given);
    std::erase_if(order, [&](std::int64_t axis) { return std::ranges::count(matrix, axis) > 0; });
    order.insert(order.end(), matrix.begin(), matrix.end());
    const auto x = permute(given, order);
    const auto [row, column] = std::pair(std::max<std::int64_t>(-offset, 0), std::max<std::int64_t>(offset, 0));
    const auto length = std::max<std::int64_t>(std::min(x.size(-2) - row, x.size(-1) - column), 0);
    const auto cells = withSizes(x, x.rank() - 2, x.rank(), {x.size(-2) * x.size(-1)});
    return narrow(cells, -1, length > 0 ? row * x.size(-1) + column : 0, length, x.size(-1) + 1);
}

/// The positions offset + Σ index × stride.
Tensor stridedPositions(const Shape& shape, const Strides& strides, std::int64_t offset, Backend& backend)
{
    if (shape.size() != strides.size())
        fail("{} needs a stride for each axis", shapeText(shape));
    auto positions = full(Shape(shape.size(), 1), static_cast<double>(offset), DType::Int64, backend);
    elementCount(shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto steps = arange(shape[axis], DType::Int64, backend) * static_cast<double>(strides[axis]);
        positions = positions + alignedAt(steps, axis, shape.size());
    }
    return positions;
}

Tensor slidingWindows(const Arguments& a)
{
    const auto x = withAnAxis(a.self());
    const auto axis = static_cast<std::int64_t>(resolveAxis(a.integer("dimension"), x.rank()));
    const auto [size, step] = std::pair(a.integer("size"), a.integer("step"));
    if (size < 0 || size > x.size(axis) || step < 1)
        fail("windows of {} in steps of {} do not fit axis {} of {}", size, step, axis, shapeText(x.shape()));
    const auto positions = stridedPositions({(x.size(axis) - size) / step + 1, size}, {step, 1}, 0, a.backend());
    const auto windows = moveAxis(take(x, positions, axis), axis + 1, -1);
    return a.self().rank() == 0 ? reshape(windows, {size}) : windows;
}

/// The strides count in memory, so the input's cells are first put in the order in which PyTorch holds them.
Tensor withStrides(const Arguments& a)
{
    if (!a.has("memory_order"))
        throw Unsupported("it reads the memory round a view, which is not supported");
    const auto memory = reshape(permute(a.self(), a.integers("memory_order")), {a.self().size()});
    return take(memory,
        stridedPositions(a.integers("size"), a.integers("stride"), a.integer("storage_offset", 0), a.backend()), 0);
}

Tensor diagonalOrMatrix(const Arguments& a)
{
    const auto offset = a.integer("diagonal", a.integer("offset", 0));
    const auto x = a.self();
    if (a.call().layer().op == "diag" && x.rank() != 1)
        return diagonalOf(x, offset, 0, 1);
    const auto rows = unsqueeze(x, {-1});
    const auto square = where(equal(positionsAlong(rows, -2), positionsAlong(x, -1)), rows, 0);
    Shape before(square.rank());
    Shape after(square.rank());
    before.end()[offset < 0 ? -2 : -1] = after.end()[offset < 0 ? -1 : -2] = std::abs(offset);
    const auto places = onnx::resolveAxes({a.integer("dim1", -2), a.integer("dim2", -1)}, square.rank());
    Axes order;
    for (std::int64_t next = 0; const auto place : allAxes(square))
        order.push_back(place == places[0] ? -2 : place == places[1] ? -1 : next++);
    return cast(permute(pad(square, before, after), order), x.dtype());
}

Tensor converted(const Arguments& a)
{
    return cast(a.self(), a.has("other") ? a.tensor("other").dtype() : a.dtype(a.self().dtype()));
}

Traits swapping(std::int64_t first, std::int64_t second)
{
    return {.kind = OpKind::Transposition,
        .refine =
            [](const Layer& layer, Traits& traits) {
                if (const auto stated = attributeIn<std::int64_t>(layer.attributes, "dim0"))
                    traits.swapped = {*stated, attributeIn<std::int64_t>(layer.attributes, "dim1").value_or(0)};
            },
        .swapped = std::pair(first, second)};
}

void refineOrder(const Layer& layer, Traits& traits)
{
    traits.permutation = attributeIn<Integers>(layer.attributes, "dims").value_or(Integers());
}

} // namespace

void addViews(Table& table)
{
    using enum OpKind;
    using A = const Arguments&;
    const Traits part{.formula = "Slice", .keepsScale = true, .placesValues = true};
    const Traits parts{.formula = &formulas::split, .keepsScale = true};
    const Traits repeats{.formula = "Expand", .keepsScale = true, .placesValues = true};
    table.add("alias clone contiguous lift_fresh lift_fresh_copy(self)", [](A a) { return a.self(); },
        {.kind = Identity, .placesValues = true});
    table.add("detach(self)", [](A a) { return a.self().detached(); },
        {.kind = Detach, .withoutGradient = "it is detached", .placesValues = true});
    table.add("to _to_copy type_as(self dtype other copy)", converted, {.kind = Cast});
    table.add("view reshape _unsafe_view(self size shape)", inShape, {.kind = Reshape, .refine = refineShape});
    table.add("view_as reshape_as(self other)", [](A a) { return reshape(a.self(), a.tensor("other").shape()); },
        {.kind = Reshape});
    table.add("flatten(self start_dim end_dim)", mergedAxes, {.kind = Reshape});
    table.add("unflatten(self dim sizes)", splitAxis, {.kind = Reshape});
    table.add("squeeze(self dim)", withoutUnitAxes, {.kind = Reshape});
    table.add("unsqueeze(self dim)", [](A a) { return unsqueeze(a.self(), {a.integer("dim")}); }, {.kind = Reshape});
    table.add("permute(self dims)", [](A a) { return permute(a.self(), a.integers("dims")); },
        {.kind = Transposition, .refine = refineOrder});
    table.add(
        "transpose(self dim0 dim1)", [](A a) { return withSwapped(a.self(), a.integer("dim0"), a.integer("dim1")); },
        swapping(0, 0));
    table.add("t(self)", [](A a) { return withSwapped(a.self(), 0, -1); }, swapping(0, -1));
    table.add("mT(self)", [](A a) { return withSwapped(a.self(), -2, -1); }, swapping(-2, -1));
    table.add("numpy_T(self)", withAxesReversed, {.kind = Transposition});
    table.add("movedim(self source destination)", withMovedAxes, {.formula = "Transpose", .keepsScale = true});
    table.add("expand broadcast_to(self size implicit)", expanded, repeats);
    table.add("expand_as(self other)", [](A a) { return broadcastTo(a.self(), a.tensor("other").shape()); }, repeats);
    table.add("select(self dim index)", atIndex, part);
    table.add("slice(self dim start end step)", sliceOf, part);
    table.add("narrow(self dim start length)", narrowed, part);
    table.add("split split_with_sizes(self split_size split_sizes dim)", splitParts, parts);
    table.add("chunk(self chunks dim)", chunks, parts);
    table.add("tensor_split(self sections indices tensor_indices_or_sections dim)", sections, parts);
    table.add("unbind(self dim)", unbound, parts);
    table.add(
        "diagonal(self offset dim1 dim2)",
        [](A a) { return diagonalOf(a.self(), a.integer("offset", 0), a.integer("dim1", 0), a.integer("dim2", 1)); },
        part);
    table.add("diag diag_embed(self diagonal offset dim1 dim2)", diagonalOrMatrix);
    table.add("trace(self)", [](A a) { return sum(diagonalOf(a.self(), 0, 0, 1), {-1}); });
    table.add("unfold(self dimension size step)", slidingWindows, {.formula = "Gather"});
    table.add("as_strided(self size stride storage_offset memory_order)", withStrides, {.formula = "Gather"});
}

} // namespace tensorscope::aten
