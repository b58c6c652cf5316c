#include "core/operators/keras/Families.h"

#include <cmath>

namespace tensorscope::keras {
namespace {

/// After the query, the value and the key come a kernel and a bias for each of four projections, and then the masks.
enum AttentionSlot : std::uint8_t {
    QueryKernel = 3,
    KeyKernel = 5,
    ValueKernel = 7,
    OutputKernel = 9,
    PairMask = 11,
    QueryMask,
    ValueMask,
    KeyMask
};

/// [batch, steps, features] as [batch, heads, steps, size].
Tensor headsOf(const Call& call, const Tensor& x, std::size_t kernel)
{
    expectRank(call, kernel, 3);
    if (x.rank() != 3)
        throw Unsupported(fmt::format("only sequences are supported, not {}", shapeText(x.shape())));
    const auto& weights = call.input(kernel);
    const auto heads =
        reshape(matmul(x, onnx::flattened(weights, 1)), {x.size(0), x.size(1), weights.size(1), weights.size(2)});
    return transpose(call.hasInput(kernel + 1) ? heads + call.input(kernel + 1) : heads, 1, 2);
}

/// Which keys each query may see, so that it broadcasts to [batch, heads, queries, keys]; empty if all.
Tensor visibleKeys(const Call& call, std::int64_t queries, std::int64_t keys)
{
    Tensor visible;
    const auto require = [&](const Tensor& mask) {
        visible = visible ? binary(BinaryOp::And, visible, cast(mask, DType::Bool)) : cast(mask, DType::Bool);
    };
    if (call.hasInput(PairMask))
        require(call.input(PairMask).rank() == 3 ? unsqueeze(call.input(PairMask), {1}) : call.input(PairMask));
    for (const auto slot : {QueryMask, ValueMask, KeyMask}) {
        if (call.hasInput(slot))
            require(unsqueeze(call.input(slot), {1, slot == QueryMask ? 3 : 2}));
    }
    if (call.attribute("use_causal_mask", false)) {
        require(lessEqual(
            arange(keys, DType::Int32, call.backend()), unsqueeze(arange(queries, DType::Int32, call.backend()), {1})));
    }
    return visible;
}

/// Also gives the attention's weights.
Results multiHead(const Call& call)
{
    if (call.attribute("use_gate", false) || call.hasAttribute("sliding_window"))
        throw Unsupported("gates and sliding windows are not supported");
    const auto queries = headsOf(call, call.input(0), QueryKernel);
    const auto keys = headsOf(call, call.input(call.hasInput(2) ? 2 : 1), KeyKernel);
    const auto values = headsOf(call, call.input(1), ValueKernel);
    const auto scores = matmul(queries / std::sqrt(static_cast<double>(queries.size(-1))), transpose(keys));
    const auto visible = visibleKeys(call, scores.size(2), scores.size(3));
    auto shares = softmax(visible ? where(visible, scores, -1e9) : scores, -1);
    // A query that sees no key attends to all alike, but to none where Keras 3 cannot use its fused kernel.
    if (visible && call.version() >= 3
        && (call.attribute("return_attention_scores", false) || call.attribute("dropout", 0.0) > 0))
        shares = where(visible, shares, 0);
    const auto kept = dropoutFactors(call, "dropout", shares);
    const auto mixed = transpose(matmul(kept ? shares * kept : shares, values), 1, 2);
    const auto& kernel = call.input(OutputKernel);
    auto shape = sizesBetween(kernel.shape(), 2, kernel.rank());
    shape.insert(shape.begin(), {mixed.size(0), mixed.size(1)});
    const auto result = reshape(matmul(onnx::flattened(mixed, 2), onnx::flattened(kernel, 2)), shape);
    return {call.hasInput(OutputKernel + 1) ? result + call.input(OutputKernel + 1) : result, shares};
}

} // namespace

void addAttention(Table& table)
{
    table.add("MultiHeadAttention", multiHead, {.kind = OpKind::Attention, .draws = true, .enterMode = setTraining});
}

} // namespace tensorscope::keras
