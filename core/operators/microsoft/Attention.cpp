#include "core/operators/microsoft/Heads.h"
#include "core/operators/onnx/IntegerProducts.h"
#include "core/operators/onnx/Quantised.h"

#include <algorithm>
#include <array>
#include <limits>

namespace tensorscope::microsoft {
namespace {

struct Projections {
    Tensor queries;
    Tensor keys;
    Tensor values;
};

/// Which keys a mask of any of ONNX Runtime's forms leaves open, in a shape that broadcasts to the scores'.
Tensor openKeys(const Tensor& mask, const Tensor& scores)
{
    const auto batch = scores.size(0);
    const auto queries = scores.size(2);
    const auto keys = scores.size(3);
    if (mask.shape() == Shape{batch} || mask.shape() == Shape{2 * batch}) {
        // Where each sequence ends, and then perhaps where each starts.
        const auto positions = arange(keys, DType::Int32, scores.backend());
        const auto bounds = [&](std::int64_t start) { return onnx::alignedAt(narrow(mask, 0, start, batch), 0, 4); };
        const auto beforeEnd = less(positions, bounds(0));
        return mask.size() == batch ? beforeEnd : binary(BinaryOp::And, beforeEnd, lessEqual(bounds(batch), positions));
    }
    if (mask.rank() == 2)
        return greater(unsqueeze(mask, {1, 2}), 0);
    if (mask.rank() == 3)
        return greater(unsqueeze(mask, {1}), 0);
    if (mask.rank() == 4) // For the longest sequence that there could be.
        return greater(narrow(narrow(mask, 2, keys - queries, queries), 3, 0, keys), 0);
    fail("a mask of {} does not fit a batch of {} with {} queries and {} keys", shapeText(mask.shape()), batch, queries,
        keys);
}

/// The keys and the values begin with `past` positions from earlier runs.
Tensor attended(const Call& call, const Projections& heads, std::int64_t past, const Tensor& mask, const Tensor& bias)
{
    auto scores = scoresOf(call, heads.queries, heads.keys);
    if (bias)
        scores = scores + broadcastTo(bias, scores.shape());
    if (mask) {
        const auto penalty = where(openKeys(mask, scores), 0, call.attribute("mask_filter_value", -10000.0));
        scores = scores + broadcastTo(penalty, scores.shape());
    }
    if (call.attribute("unidirectional", false) && scores.size(2) > 1) {
        const auto own = unsqueeze(arange(scores.size(2), DType::Int32, call.backend()), {1});
        const auto seen =
            lessEqual(arange(scores.size(3), DType::Int32, call.backend()), own + static_cast<double>(past));
        scores = where(seen, scores, std::numeric_limits<float>::lowest());
    }
    return cast(mergeHeads(matmul(softmax(scores, -1), heads.values)), heads.queries.dtype());
}

/// Attention over queries, keys and values that lie side by side, with a past that stacks keys and values.
Results selfAttention(
    const Call& call, const Tensor& packed, const Tensor& mask, const Tensor& past, const Tensor& bias)
{
    refuseAttribute(call, "do_rotary");
    refuseAttribute(call, "past_present_share_buffer");
    const auto width = packed.size(-1);
    const auto sizes = call.attribute("qkv_hidden_sizes", Shape(3, width / 3));
    const auto fits = [&](std::int64_t size) { return size >= 0 && size <= width; };
    if (sizes.size() != 3 || !std::ranges::all_of(sizes, fits) || sizes[0] + sizes[1] + sizes[2] != width)
        fail("{} features do not make queries, keys and values of {}", width, shapeText(sizes));
    const auto part = [&](std::int64_t start, std::int64_t size) {
        return splitHeads(narrow(packed, -1, start, size), headCount(call));
    };
    Projections heads{part(0, sizes[0]), part(sizes[0], sizes[1]), part(sizes[0] + sizes[1], sizes[2])};
    if (past) {
        if (past.rank() != 5 || past.size(0) != 2)
            fail("the past must be 2 × batch × heads × sequence × head size, but is {}", shapeText(past.shape()));
        heads.keys = concat({squeeze(narrow(past, 0, 0, 1), {0}), heads.keys}, 2);
        heads.values = concat({squeeze(narrow(past, 0, 1, 1), {0}), heads.values}, 2);
    }
    Results results = attended(call, heads, past ? past.size(3) : 0, mask, bias);
    if (call.wantsOutput(1))
        results.push_back(concat({unsqueeze(heads.keys, {0}), unsqueeze(heads.values, {0})}, 0));
    return results;
}

Results packedAttention(const Call& call)
{
    const auto packed = plusInput(matmul(call.input(0), call.input(1)), call, 2);
    return selfAttention(call, packed, call.optionalInput(3), call.optionalInput(4), call.optionalInput(5));
}

Results quantisedAttention(const Call& call)
{
    const auto& weight = call.input(1);
    const auto sums = onnx::integerProduct(call.input(0), call.optionalInput(6), weight, call.optionalInput(7));
    const auto scale = onnx::widened(onnx::requiredScalar(call, 3)) * onnx::perColumn(weight, call.input(4));
    const auto packed = cast(plusInput(sums * scale, call, 2), call.input(3).dtype());
    return selfAttention(call, packed, call.optionalInput(5), call.optionalInput(8), {});
}

/// MultiHeadAttention's first three inputs, however they are packed, with their bias.
Projections unpackedProjections(const Call& call)
{
    const auto heads = headCount(call);
    const auto unpacked = [](const Tensor& x, std::int64_t index, std::int64_t count) {
        if (x.rank() != 5 || x.size(3) != count)
            fail("expected batch × sequence × heads × {} × head size, but got {}", count, shapeText(x.shape()));
        return transpose(squeeze(narrow(x, 3, index, 1), {3}), 1, 2);
    };
    std::array<Tensor, 3> parts;
    std::int64_t start = 0;
    for (std::int64_t i = 0; i < 3; ++i) {
        auto& part = parts.at(i);
        if (!call.hasInput(1)) {
            part = unpacked(call.input(0), i, 3);
        } else if (i > 0 && !call.hasInput(2)) {
            part = unpacked(call.input(1), i - 1, 2);
        } else if (i > 0 && call.input(i).rank() == 4) {
            part = call.input(i); // Cached from an encoder, with the bias in it.
            continue;
        } else {
            part = splitHeads(call.input(i), heads);
        }
        const auto width = heads * part.size(3);
        if (call.hasInput(3))
            part = part + reshape(narrow(call.input(3), 0, start, width), {heads, 1, part.size(3)});
        start += width;
    }
    return {parts[0], parts[1], parts[2]};
}

Results multiHeadAttention(const Call& call)
{
    refuseInput(call, 8, "past_sequence_length");
    refuseInput(call, 9, "cache_indirection");
    auto heads = unpackedProjections(call);
    if (call.hasInput(6)) {
        heads.keys = concat({call.input(6), heads.keys}, 2);
        heads.values = concat({call.input(7), heads.values}, 2);
    }
    const auto past = call.hasInput(6) ? call.input(6).size(2) : 0;
    return {attended(call, heads, past, call.optionalInput(4), call.optionalInput(5)), heads.keys, heads.values};
}

} // namespace

void addAttention(Table& table)
{
    table.add("Attention", packedAttention, {.kind = OpKind::Attention});
    table.add("MultiHeadAttention", multiHeadAttention, {.kind = OpKind::Attention});
    table.add("QAttention", quantisedAttention, {.kind = OpKind::Attention, .quantised = {{0, 3, 6}, {1, 4, 7}}});
}

} // namespace tensorscope::microsoft
