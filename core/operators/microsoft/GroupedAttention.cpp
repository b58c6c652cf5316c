#include "core/operators/microsoft/Heads.h"

#include <limits>

namespace tensorscope::microsoft {
namespace {

/// Turns pairs of each head's first features by the angles in the tables' rows. Positions are [batch, sequence].
Tensor turnedByPosition(
    const Tensor& x, const Tensor& positions, const Tensor& cosines, const Tensor& sines, bool interleaved)
{
    if (cosines.rank() != 2 || sines.shape() != cosines.shape() || 2 * cosines.size(1) > x.size(3)) {
        fail("cosines of {} and sines of {} do not fit heads of size {}", shapeText(cosines.shape()),
            shapeText(sines.shape()), x.size(3));
    }
    const auto rows = unsqueeze(broadcastTo(positions, {x.size(0), x.size(2)}), {1});
    const auto cosine = onnx::widened(take(cosines, rows, 0));
    const auto sine = onnx::widened(take(sines, rows, 0));
    return onnx::turnedPairs(x, cosine, sine, interleaved);
}

Tensor rotaryByPositions(const Call& call)
{
    refuseAttribute(call, "is_packed_batching");
    const auto& x = call.input(0);
    const auto stated = call.attribute("rotary_embedding_dim", 0);
    const auto table = [&](std::size_t input) {
        return stated != 0 ? narrow(call.input(input), 1, 0, stated / 2) : call.input(input);
    };
    const auto headsByTable = x.size(-1) / std::max<std::int64_t>(2 * call.input(2).size(-1), 1);
    const auto heads = x.rank() == 4
        ? x
        : splitHeads(
              x, call.attribute("num_heads", 0) != 0 ? headCount(call) : std::max<std::int64_t>(headsByTable, 1));
    auto positions = call.input(1);
    if (positions.rank() < 2 && positions.size() == 1) // The first position.
        positions = positions + arange(heads.size(2), DType::Int64, call.backend());
    const auto turned = turnedByPosition(heads, positions, table(2), table(3), call.attribute("interleaved", false));
    return x.rank() == 4 ? turned : mergeHeads(turned);
}

/// A cache of `length` places: each sequence's past, its new keys or values at their positions, and then zeros.
Tensor extendedCache(const Tensor& past, const Tensor& added, const Tensor& positions, std::int64_t length)
{
    auto shape = added.shape();
    shape[2] = length;
    auto cache = full(shape, 0, added.dtype(), added.backend());
    if (past && positions.size() > 0) {
        const auto places = unsqueeze(arange(length, DType::Int32, added.backend()), {1});
        const auto isPast = less(places, onnx::alignedAt(narrow(positions, 1, 0, 1), 0, 4));
        cache = where(isPast, broadcastTo(pad(past, Shape(4), {0, 0, length - past.size(2), 0}), shape), cache);
    }
    return scatter(cache, broadcastTo(unsqueeze(positions, {1, 3}), added.shape()), added, 2);
}

/// The softmax of the scores that each query may see: of the keys up to its position, within the window.
Tensor causalWeights(const Call& call, Tensor scores, const Tensor& positions)
{
    const auto keys = scores.size(3);
    if (const auto cap = call.attribute("softcap", 0.0); cap > 0)
        scores = tanh(scores / cap) * cap;
    if (call.hasInput(10)) {
        const auto& bias = call.input(10);
        scores = scores + broadcastTo(pad(bias, Shape(4), {0, 0, 0, keys - bias.size(3)}), scores.shape());
    }
    const auto ages = unsqueeze(positions, {1, 3}) - arange(keys, DType::Int32, call.backend());
    auto seen = greaterEqual(ages, 0);
    if (const auto window = call.attribute("local_window_size", -1); window >= 0)
        seen = binary(BinaryOp::And, seen, less(ages, static_cast<double>(window)));
    scores = where(seen, scores, std::numeric_limits<float>::lowest());
    if (!call.hasInput(11) && call.attribute("smooth_softmax", 0) != 1)
        return softmax(scores, -1);
    // A sink is one more score, whose weight goes to no value.
    const auto sink = call.hasInput(11) ? onnx::alignedAt(cast(call.input(11), scores.dtype()), 1, 4)
                                        : full({}, 0, scores.dtype(), call.backend());
    const auto sinks = broadcastTo(sink, {scores.size(0), scores.size(1), scores.size(2), 1});
    return narrow(softmax(concat({scores, sinks}, 3), -1), 3, 0, keys);
}

void refuseUnusualGrouping(const Call& call)
{
    refuseInput(call, 12, "k_scale");
    refuseInput(call, 13, "v_scale");
    refuseInput(call, 16, "query_seqlens");
    refuseAttribute(call, "sliding_window_cache");
    if (!call.attribute("causal", true))
        throw Unsupported("causal = 0 is not supported");
}

/// RMSNorm over each head's features.
Tensor normalisedHeads(const Call& call, const Tensor& heads, std::size_t weight, std::string_view ownEpsilon)
{
    onnx::expectShape(call, weight, {heads.size(3)});
    const auto epsilon = call.attribute(ownEpsilon, call.attribute("qk_norm_epsilon", 1e-6));
    return cast(normalize(onnx::widened(heads), 3, epsilon, false) * call.input(weight), heads.dtype());
}

Results groupQueryAttention(const Call& call)
{
    refuseUnusualGrouping(call);
    const auto heads = headCount(call);
    const auto groups = headCount(call, "kv_num_heads");
    if (heads % groups != 0)
        fail("{} heads do not make {} groups", heads, groups);
    const bool isPacked = !call.hasInput(1);
    const auto first = splitHeads(call.input(0), isPacked ? heads + 2 * groups : heads);
    auto queries = narrow(first, 1, 0, heads);
    auto keys = isPacked ? narrow(first, 1, heads, groups) : splitHeads(call.input(1), groups);
    auto values = isPacked ? narrow(first, 1, heads + groups, groups) : splitHeads(call.input(2), groups);
    if (call.hasInput(14) || call.hasInput(15)) {
        queries = normalisedHeads(call, queries, 14, "q_norm_epsilon");
        keys = normalisedHeads(call, keys, 15, "k_norm_epsilon");
    }

    const auto batch = queries.size(0);
    const auto count = queries.size(2);
    const auto cached = call.hasInput(3) ? call.input(3).size(2) : 0;
    const auto total = onnx::integerInput(call, 6);
    if (total < count || total > cached + count)
        fail("a total length of {} does not fit {} new positions and a cache of {}", total, count, cached);
    // A first prompt starts at 0, however it is padded. Later, input 5 has each sequence's last position.
    const auto last = reshape(cast(call.input(5), DType::Int32), {batch, 1});
    const auto starts = total == count ? fullLike(last, 0) : last - static_cast<double>(count - 1);
    const auto positions = starts + arange(count, DType::Int32, call.backend());
    if (call.attribute("do_rotary", false)) {
        for (auto* part : {&queries, &keys}) {
            *part = turnedByPosition(*part, call.hasInput(9) ? call.input(9) : positions, call.input(7), call.input(8),
                call.attribute("rotary_interleaved", false));
        }
    }
    const auto length = std::max(total, cached);
    keys = extendedCache(call.optionalInput(3), keys, positions, length);
    values = extendedCache(call.optionalInput(4), values, positions, length);

    // The heads of a group share their keys and values, so their queries make one taller matrix.
    const auto grouped = [&](const Tensor& x) {
        return reshape(x, {batch, groups, heads / groups * count, x.size(3)});
    };
    const auto apart = [&](const Tensor& x) { return reshape(x, {batch, heads, count, x.size(3)}); };
    const auto scores = apart(scoresOf(call, grouped(queries), narrow(keys, 2, 0, total)));
    const auto mixed = matmul(grouped(causalWeights(call, scores, positions)), narrow(values, 2, 0, total));
    return {cast(mergeHeads(apart(mixed)), queries.dtype()), keys, values};
}

} // namespace

void addGroupedAttention(Table& table)
{
    table.add("GroupQueryAttention", groupQueryAttention, {.kind = OpKind::Attention, .hostInputs = {6}});
    table.add("RotaryEmbedding", rotaryByPositions);
}

} // namespace tensorscope::microsoft
