#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <algorithm>

// The operators that give a copy of a tensor with other values in some places.
namespace tensorscope::aten {
namespace {

/// Where and what to write. All have at least one axis, and the indices and the updates have one shape.
struct Writing {
    Tensor into;
    Tensor indices;
    Tensor updates;
    std::int64_t axis = 0;

    Tensor by(ScatterOp op) const { return scatter(into, indices, updates, axis, op); }
    Tensor onto(const Tensor& base, const Tensor& values, ScatterOp op = ScatterOp::Replace) const
    {
        return scatter(base, indices, values, axis, op);
    }
};

Writing cellByCell(const Arguments& a)
{
    const auto x = withAnAxis(a.self());
    const auto axis = a.integer("dim");
    auto indices = withAnAxis(a.tensor("index"));
    if (indices.size() == 0)
        indices = full(Shape(x.rank(), 0), 0, DType::Int64, a.backend());
    auto updates = a.operand(a.has("src") ? "src" : "value", x.dtype());
    if (updates.rank() > 0 && indices.size() > 0)
        updates = slice(updates, Shape(x.rank(), 0), indices.shape(), Shape(x.rank(), 1));
    else
        updates = broadcastTo(updates.rank() == 0 ? updates : full({}, 0, x.dtype(), a.backend()), indices.shape());
    return {x, countedFromStart(indices, x.size(axis)), updates, axis};
}

Writing sliceBySlice(const Arguments& a)
{
    const auto x = withAnAxis(a.self());
    const auto axis = resolveAxis(a.integer("dim"), x.rank());
    const auto index = withAnAxis(a.tensor("index"));
    auto shape = x.shape();
    shape[axis] = index.size();
    return {x, broadcastTo(alignedAt(index, axis, x.rank()), shape),
        broadcastTo(a.operand(a.has("source") ? "source" : "value", x.dtype()), shape), a.integer("dim")};
}

/// The elements that tie share the gradient. One that was left out still takes its share with it, as in PyTorch.
Tensor extremeWithout(const Writing& w, ScatterOp op)
{
    const auto least = w.updates.dtype() == DType::Bool ? 0 : -HUGE_VAL;
    const auto neutral = fullLike(w.updates, op == ScatterOp::Maximum ? least : HUGE_VAL);
    const auto value = w.onto(w.onto(w.into.detached(), neutral), w.updates.detached(), op);
    const auto stays = cast(equal(w.into, value), value.dtype());
    const auto wins = cast(equal(w.updates, gather(value, w.indices, w.axis)), value.dtype());
    const auto shared = w.onto(w.onto(w.into, fullLike(w.updates, 0)), w.updates * wins, ScatterOp::Add);
    return isFloating(value.dtype()) ? withGradientOf(value, shared / w.onto(stays, wins, ScatterOp::Add)) : value;
}

Tensor combined(const Arguments& a, Writing w)
{
    const auto how = a.choice("reduce", {"", "sum", "add", "prod", "multiply", "mean", "amax", "amin"});
    const bool includes = a.flag("include_self", true);
    const auto op = how.empty()              ? ScatterOp::Replace
        : how == "amax"                      ? ScatterOp::Maximum
        : how == "amin"                      ? ScatterOp::Minimum
        : how == "prod" || how == "multiply" ? ScatterOp::Multiply
                                             : ScatterOp::Add;
    if (!includes && op >= ScatterOp::Maximum)
        return reshape(extremeWithout(w, op), a.self().shape());
    if (!includes)
        w.into = w.onto(w.into, fullLike(w.updates, op == ScatterOp::Multiply ? 1 : 0));
    auto result = w.by(op);
    if (how == "mean") {
        const auto counts = maximum(w.onto(fullLike(result, includes ? 1 : 0), fullLike(w.updates, 1), op), 1);
        result =
            isFloating(result.dtype()) ? result / counts : (result - binary(BinaryOp::Modulo, result, counts)) / counts;
    }
    return reshape(result, a.self().shape());
}

Tensor addedAt(const Arguments& a, Writing w)
{
    w.updates = a.has("alpha") ? w.updates * a.operand("alpha", w.updates.dtype()) : w.updates;
    return reshape(w.by(ScatterOp::Add), a.self().shape());
}

/// Computes one of the vocabulary's views, with the layer's other arguments, of a tensor in place of `self`.
Tensor viewOf(const Arguments& a, const Tensor& x, const std::string& view)
{
    auto layer = a.call().layer();
    std::vector inputs(a.call().inputs().begin(), a.call().inputs().end());
    for (const auto slot : slotsOf(layer, {"self", "src"})) {
        inputs[slot] = layer.parameters[slot] == "self" ? x : Tensor();
        layer.inputs[slot] = inputs[slot] ? layer.inputs[slot] : noValue;
    }
    for (const auto* own : {"view", "part", "parts"})
        layer.attributes.erase(own);
    layer.op = view;
    onnx::expectFewTurns(a.backend(), a.integer("parts", 1));
    layer.outputs.assign(a.integer("parts", 1), 0);
    const auto* entry = standardOperators()->find(layer);
    const auto parts = entry != nullptr ? entry->compute(Call(layer, inputs, a.backend())) : Results();
    if (const auto part = a.integer("part", 0); part >= 0 && part < std::ssize(parts) && parts[part])
        return parts[part];
    throw Unsupported(fmt::format("writing to a view made by {} is not supported", view));
}

/// Any view can be written through, as it shows where its cells lie when it is taken of their positions.
Tensor writtenThrough(const Arguments& a, const std::string& view)
{
    const auto x = a.self();
    const auto positions = viewOf(a, reshape(arange(x.size(), DType::Int64, a.backend()), x.shape()), view);
    const Shape flat{positions.size()};
    const auto values = reshape(broadcastTo(a.tensor("src"), positions.shape()), flat);
    return reshape(scatter(reshape(x, {x.size()}), reshape(positions, flat), values, 0), x.shape());
}

/// A stretch without gaps needs no positions.
Tensor withStretch(const Tensor& x, std::int64_t axis, std::int64_t start, const Tensor& values)
{
    const auto length = x.size(axis);
    start = std::clamp<std::int64_t>(start < 0 ? start + length : start, 0, length);
    const auto end = start + values.size(axis);
    return concat({narrow(x, axis, 0, start), cast(values, x.dtype()), narrow(x, axis, end, length - end)}, axis);
}

Tensor withSlice(const Arguments& a)
{
    if (a.integer("step", 1) != 1)
        return writtenThrough(a, "slice");
    const auto values = broadcastTo(a.tensor("src"), viewOf(a, a.self().detached(), "slice").shape());
    return withStretch(a.self(), a.integer("dim", 0), a.integer("start", 0), values);
}

Tensor withSelection(const Arguments& a)
{
    const auto values = broadcastTo(a.tensor("src"), viewOf(a, a.self().detached(), "select").shape());
    return withStretch(a.self(), a.integer("dim"), a.integer("index"), unsqueeze(values, {a.integer("dim")}));
}

Tensor replacedBy(const Arguments& a)
{
    const auto x = a.self();
    auto values = a.operand(a.has("src") ? "src" : "value", x.dtype());
    while (values.rank() > x.rank())
        values = squeeze(values, {0});
    return broadcastTo(values, x.shape());
}

} // namespace

void addScatters(Table& table)
{
    using A = const Arguments&;
    const Traits writes{.absorbsInfinity = true, .placesValues = true};
    table.add(
        "scatter scatter_reduce(self dim index src value reduce include_self)",
        [](A a) { return combined(a, cellByCell(a)); }, writes);
    table.add(
        "scatter_add(self dim index src)", [](A a) { return addedAt(a, cellByCell(a)); }, {.formula = "ScatterAdd"});
    table.add(
        "index_copy index_fill index_reduce(self dim index source value reduce include_self)",
        [](A a) { return combined(a, sliceBySlice(a)); }, writes);
    table.add("index_add(self dim index source alpha)", [](A a) { return addedAt(a, sliceBySlice(a)); },
        {.formula = "ScatterAdd"});
    table.add("slice_scatter(self src dim start end step)", withSlice, writes);
    table.add("select_scatter(self src dim index)", withSelection, writes);
    table.add("diagonal_scatter(self src offset dim1 dim2)", [](A a) { return writtenThrough(a, "diagonal"); }, writes);
    table.add("copy fill(self src value)", replacedBy,
        {.withoutGradient = "its values are overwritten", .absorbsInfinity = true, .placesValues = true});

    // These two are what a reader makes of writes in place.
    table.add("view_scatter(*)", [](A a) { return writtenThrough(a, a.call().required<std::string>("view")); }, writes);
    table.add("overwrite(self src)", [](A a) { return withGradientOf(a.tensor("src").detached(), a.self()); },
        {.kind = OpKind::Elementwise,
            .formula = &formulas::overwritten,
            .withoutGradient = "it was written in place where autograd did not see it"});
}

} // namespace tensorscope::aten
