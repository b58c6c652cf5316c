#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"
#include "core/operators/onnx/Heads.h"

#include <cmath>
#include <limits>

namespace tensorscope::onnx {
namespace {

constexpr double excludedScore = -std::numeric_limits<double>::infinity();

/// An input as [batch, heads, sequence, size], which it is already if it has four axes.
Tensor inputByHeads(const Call& call, std::size_t input, std::int64_t heads)
{
    const auto& x = call.input(input);
    if (x.rank() == 4)
        return x;
    if (x.rank() != 3 || heads < 1 || heads > x.size(2) || x.size(2) % heads != 0)
        fail("input {} is {}, which does not make {} heads", input, shapeText(x.shape()), heads);
    return splitHeads(x, heads);
}

/// Repeats each head, beside itself, until there are so many.
Tensor withHeadsRepeated(const Tensor& x, std::int64_t heads)
{
    if (x.size(1) == 0 || heads % x.size(1) != 0)
        fail("{} heads cannot share {}", heads, x.size(1));
    const auto spread = broadcastTo(unsqueeze(x, {2}), {x.size(0), x.size(1), heads / x.size(1), x.size(2), x.size(3)});
    return reshape(spread, {x.size(0), heads, x.size(2), x.size(3)});
}

/// What the mask, causality, the window and the padding add to scores; empty if there is none of them.
Tensor attentionBias(const Call& call, const Tensor& scores)
{
    const auto [queries, keys] = std::array{scores.size(2), scores.size(3)};
    Tensor bias;
    const auto allowOnly = [&](const Tensor& allowed) {
        bias = where(allowed, bias ? bias : full({}, 0, scores.dtype(), call.backend()), excludedScore);
    };
    if (call.hasInput(3)) {
        const auto& mask = call.input(3);
        Shape missing(mask.rank());
        if (mask.rank() > 0 && call.version() >= 24)
            missing.back() = std::max<std::int64_t>(keys - mask.size(-1), 0);
        if (mask.dtype() == DType::Bool)
            allowOnly(pad(mask, Shape(mask.rank()), missing));
        else
            bias = pad(cast(mask, scores.dtype()), Shape(mask.rank()), missing, excludedScore);
        if (broadcastShapes(bias.shape(), scores.shape()) != scores.shape())
            fail("a mask of {} does not fit scores of {}", shapeText(mask.shape()), shapeText(scores.shape()));
    }
    const auto left = call.attribute("left_window_size", -1);
    const auto right = call.attribute("is_causal", false) ? 0 : call.attribute("right_window_size", -1);
    if (!call.hasInput(6) && left < 0 && right < 0)
        return bias;
    const auto keyPlaces = arange(keys, DType::Int32, call.backend());
    auto queryPlaces = unsqueeze(arange(queries, DType::Int32, call.backend()), {1});
    if (call.hasInput(6)) {
        expectShape(call, 6, {scores.size(0)});
        const auto lengths = alignedAt(call.input(6), 0, 4);
        allowOnly(less(keyPlaces, lengths));
        queryPlaces = queryPlaces + (lengths - static_cast<double>(queries));
    } else if (call.hasInput(4)) {
        queryPlaces = queryPlaces + static_cast<double>(call.input(4).size(2));
    }
    if (left >= 0)
        allowOnly(lessEqual(queryPlaces - keyPlaces, static_cast<double>(left)));
    if (right >= 0)
        allowOnly(lessEqual(keyPlaces - queryPlaces, static_cast<double>(right)));
    return bias;
}

/// The scores after each stage, in the order in which qk_matmul_output_mode counts them.
std::array<Tensor, 4> attentionStages(const Call& call, const Tensor& scores)
{
    const auto bias = attentionBias(call, scores);
    const auto limit = call.attribute("softcap", 0.0);
    const auto capped = limit > 0 ? tanh(scores / limit) * limit : scores;
    const auto second = bias ? capped + bias : capped;
    // As first published, stage 1 was the one with the bias. Without a cap, that is all that a model can mean by it.
    const auto first = limit > 0 || call.version() >= 25 ? capped : second;

    const bool isPrecise = typeAttribute(call, "softmax_precision", scores.dtype()) == DType::Float64;
    const auto shares = [&](const Tensor& x) {
        return cast(softmax(isPrecise ? cast(x, DType::Float64) : x, -1), x.dtype());
    };
    const bool canExcludeAll = call.hasInput(3) || call.hasInput(6) || call.attribute("left_window_size", -1) >= 0;
    if (!canExcludeAll)
        return {scores, first, second, shares(second)};
    // A query that may see no key gives zeros.
    const auto blind =
        equal(reduce(ReduceOp::Maximum, bias.detached(), bias.rank() > 0 ? Axes{-1} : Axes{}, true), excludedScore);
    return {scores, first, second, where(blind, 0, shares(where(blind, 0, second)))};
}

Results scaledDotProductAttention(const Call& call)
{
    const auto query = widened(inputByHeads(call, 0, call.attribute("q_num_heads", 0)));
    auto key = inputByHeads(call, 1, call.attribute("kv_num_heads", 0));
    auto value = inputByHeads(call, 2, call.attribute("kv_num_heads", 0));
    if (call.hasInput(4) || call.hasInput(5)) {
        key = concat({call.input(4), key}, 2);
        value = concat({call.input(5), value}, 2);
    }
    const auto heads = query.size(1);
    const auto scale = call.attribute("scale", 1 / std::sqrt(static_cast<double>(query.size(3))));
    const auto stages = attentionStages(call, matmul(query * scale, transpose(withHeadsRepeated(widened(key), heads))));
    const auto mixed = matmul(stages[3], withHeadsRepeated(widened(value), heads));
    const auto dtype = call.input(0).dtype();
    Results results{cast(call.input(0).rank() == 3 ? mergeHeads(mixed) : mixed, dtype), key, value};
    if (call.wantsOutput(3)) {
        const auto stage = call.attribute("qk_matmul_output_mode", 0);
        if (stage < 0 || stage >= std::ssize(stages))
            fail("the qk_matmul_output_mode must be from 0 to 3, not {}", stage);
        results.push_back(cast(stages[stage], dtype));
    }
    return results;
}

Tensor rotateByPosition(const Call& call)
{
    const auto x = widened(inputByHeads(call, 0, call.attribute("num_heads", 0)));
    const auto stated = call.attribute("rotary_embedding_dim", 0);
    const auto turned = stated == 0 ? x.size(3) : stated;
    if (turned < 0 || turned > x.size(3) || turned % 2 != 0)
        fail("cannot rotate {} of a head's {} values in pairs", turned, x.size(3));
    const auto pairs = turned / 2;
    const auto factors = [&](std::size_t input) {
        const auto& table = call.input(input);
        const auto rows = call.hasInput(3) ? take(table, checkedIndices(call.input(3), table.size(0)), 0) : table;
        return unsqueeze(broadcastTo(widened(narrow(rows, -1, 0, pairs)), {x.size(0), x.size(2), pairs}), {1});
    };
    const auto result = turnedPairs(x, factors(1), factors(2), call.attribute("interleaved", false));
    return cast(call.input(0).rank() == 3 ? mergeHeads(result) : result, call.input(0).dtype());
}

Results linearAttention(const Call& call)
{
    const auto rule = choice(call, "update_rule", {"gated_delta", "linear", "gated", "delta"});
    const auto keyHeads = call.required<std::int64_t>("kv_num_heads");
    const auto heads = call.attribute("v_num_heads", 0) != 0 ? call.required<std::int64_t>("v_num_heads") : keyHeads;
    const auto query = widened(inputByHeads(call, 0, call.required<std::int64_t>("q_num_heads")));
    const auto value = widened(inputByHeads(call, 2, heads));
    const auto readers = std::max(query.size(1), value.size(1));
    const Shape stateShape{query.size(0), heads, query.size(3), value.size(3)};
    expectShape(call, 3, stateShape);
    // Each token's part of an input, as [batch, heads, 1, size].
    const auto tokens = [&](const Tensor& x, std::int64_t count) {
        const auto all =
            broadcastTo(withHeadsRepeated(widened(x), count), {query.size(0), count, query.size(2), x.size(3)});
        return unstacked(unsqueeze(moveAxis(all, 2, 0), {3}));
    };
    const auto stated = call.attribute("scale", 0.0);
    const auto queries =
        tokens(query * (stated != 0 ? stated : 1 / std::sqrt(static_cast<double>(query.size(3)))), readers);
    const auto keys = tokens(inputByHeads(call, 1, keyHeads), heads);
    const auto values = tokens(value, heads);
    const auto decays =
        rule.starts_with("gated") ? tokens(exp(widened(inputByHeads(call, 4, heads))), heads) : std::vector<Tensor>();
    const auto rates =
        rule.ends_with("delta") ? tokens(inputByHeads(call, 5, call.input(5).size(-1)), heads) : std::vector<Tensor>();

    auto state = call.hasInput(3) ? widened(call.input(3)) : full(stateShape, 0, query.dtype(), call.backend());
    std::vector<Tensor> outputs;
    std::vector<Tensor> states;
    for (std::size_t t = 0; t < queries.size(); ++t) {
        if (!decays.empty())
            state = state * transpose(decays[t]);
        const auto written = rates.empty() ? values[t] : rates[t] * (values[t] - matmul(keys[t], state));
        state = multiplyAdd(transpose(keys[t]), written, state);
        outputs.push_back(squeeze(matmul(queries[t], withHeadsRepeated(state, readers)), {2}));
        if (call.wantsOutput(2))
            states.push_back(state);
    }
    const auto all = stacked(outputs, full({query.size(0), readers, value.size(3)}, 0, query.dtype(), call.backend()));
    const auto stateType = call.input(call.hasInput(3) ? 3 : 0).dtype();
    return {cast(mergeHeads(moveAxis(all, 0, 2)), call.input(0).dtype()), cast(state, stateType),
        cast(transpose(stacked(states, state), 0, 1), stateType)};
}

} // namespace

void addAttention(Table& table)
{
    table.add("Attention", scaledDotProductAttention, {.kind = OpKind::Attention});
    table.add("LinearAttention", linearAttention, {.kind = OpKind::Attention});
    table.add("RotaryEmbedding", rotateByPosition);
}

} // namespace tensorscope::onnx
