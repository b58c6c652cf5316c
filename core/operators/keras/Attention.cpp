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

/// Each head of keys or values once for each head of queries that shares it.
Tensor sharedAmong(const Tensor& queries, const Tensor& x)
{
    if (x.size(1) == queries.size(1) || x.size(1) == 0)
        return x;
    const Shape repeated{x.size(0), x.size(1), queries.size(1) / x.size(1), x.size(2), x.size(3)};
    return reshape(broadcastTo(unsqueeze(x, {2}), repeated), {x.size(0), queries.size(1), x.size(2), x.size(3)});
}

Tensor earlierKeys(const Call& call, std::int64_t queries, std::int64_t keys)
{
    return lessEqual(
        arange(keys, DType::Int32, call.backend()), unsqueeze(arange(queries, DType::Int32, call.backend()), {1}));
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
    if (call.attribute("use_causal_mask", false))
        require(earlierKeys(call, queries, keys));
    return visible;
}

/// Also gives the attention's weights.
Results multiHead(const Call& call)
{
    if (call.attribute("use_gate", false) || call.hasAttribute("sliding_window"))
        throw Unsupported("gates and sliding windows are not supported");
    const auto queries = headsOf(call, call.input(0), QueryKernel);
    const auto keys = sharedAmong(queries, headsOf(call, call.input(call.hasInput(2) ? 2 : 1), KeyKernel));
    const auto values = sharedAmong(queries, headsOf(call, call.input(1), ValueKernel));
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

/// After the query, the value and the key come the scale, the weight of "concat", and the masks of the first two.
Results singleHead(const Call& call, bool isAdditive)
{
    const auto& query = call.input(0);
    const auto& key = call.input(call.hasInput(2) ? 2 : 1);
    const auto scaled = [&](const Tensor& x) { return call.hasInput(3) ? x * call.input(3) : x; };
    const auto pairs = [&] { return unsqueeze(query, {-2}) + unsqueeze(key, {-3}); };
    auto scores = isAdditive                                        ? sum(scaled(tanh(pairs())), {-1})
        : choice(call, "score_mode", {"dot", "concat"}) == "concat" ? sum(tanh(scaled(pairs())), {-1}) * call.input(4)
                                                                    : scaled(matmul(query, transpose(key)));
    auto visible = call.hasInput(6) ? unsqueeze(call.input(6), {-2}) : Tensor();
    if (call.attribute("use_causal_mask", false) || call.attribute("causal", false)) {
        const auto earlier = earlierKeys(call, scores.size(-2), scores.size(-1));
        visible = visible ? binary(BinaryOp::And, visible, earlier) : earlier;
    }
    auto shares = softmax(visible ? where(visible, scores, scores - 1e9) : scores, -1);
    if (const auto kept = dropoutFactors(call, "dropout", shares))
        shares = shares * kept;
    const auto mixed = matmul(shares, call.input(1));
    return {call.hasInput(5) ? where(unsqueeze(call.input(5), {-1}), mixed, 0) : mixed, shares};
}

} // namespace

void addAttention(Table& table)
{
    const Traits attends{.kind = OpKind::Attention, .draws = true, .enterMode = setTraining};
    table.add("AdditiveAttention", [](const Call& call) { return singleHead(call, true); }, attends);
    table.add("Attention", [](const Call& call) { return singleHead(call, false); }, attends);
    table.add("GroupedQueryAttention", multiHead, attends);
    table.add("MultiHeadAttention", multiHead, attends);
}

} // namespace tensorscope::keras
