#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <cmath>

namespace tensorscope::aten {
namespace {

/// A product in which neighbouring heads of x share one of keys or values. They count as more rows for it, so that
/// nothing is repeated.
Tensor timesSharedHeads(const Tensor& x, const Tensor& shared)
{
    const auto heads = x.size(-3);
    if (shared.size(-3) == heads)
        return matmul(x, shared);
    if (shared.size(-3) == 0 || heads % shared.size(-3) != 0)
        fail("{} heads of queries cannot share {} of keys and values", heads, shared.size(-3));
    const auto regrouped = [](const Tensor& y, std::int64_t count, std::int64_t rows) {
        auto shape = y.shape();
        std::tie(shape.end()[-3], shape.end()[-2]) = std::pair(count, rows);
        return reshape(y, shape);
    };
    const auto product = matmul(regrouped(x, shared.size(-3), heads / shared.size(-3) * x.size(-2)), shared);
    return regrouped(product, heads, x.size(-2));
}

/// What is added to the scores of the queries from one on; empty for nothing.
Tensor biasOf(const Arguments& a, const Tensor& scores, std::int64_t first)
{
    const auto hiding = [&](const Tensor& isSeen) {
        return where(isSeen, full({}, 0, scores.dtype(), a.backend()), -HUGE_VAL);
    };
    auto bias = a.optionalTensor("attn_mask");
    if (bias && bias.rank() > 1 && bias.size(-2) > scores.size(-2))
        bias = narrow(bias, -2, first, scores.size(-2));
    if (bias && bias.dtype() == DType::Bool)
        bias = hiding(bias);
    if (!a.flag("is_causal"))
        return bias;
    const auto rows = positionsAlong(scores, -2);
    const auto future = hiding(lessEqual(positionsAlong(scores, -1), first > 0 ? rows + first : rows));
    return bias ? bias + future : future;
}

Tensor attendedBy(const Arguments& a, const Tensor& queries, std::int64_t first)
{
    const auto times = a.flag("enable_gqa") ? timesSharedHeads : matmul;
    const auto scale = a.number("scale", 1 / std::sqrt(static_cast<double>(queries.size(-1))));
    const auto scores = times(queries * scale, transpose(a.tensor("key")));
    const auto bias = biasOf(a, scores, first);
    Tensor weights;
    if (a.has("attn_mask")) {
        // A query that may see no key gives zeros, where a softmax would give NaN.
        const auto isBlind = equal(reduce(ReduceOp::Maximum, withAnAxis(bias).detached(), {-1}, true), -HUGE_VAL);
        weights = softmax(scores + where(isBlind, 0, bias), -1) * cast(negated(isBlind), scores.dtype());
    } else {
        weights = softmax(bias ? scores + bias : scores, -1);
    }
    if (const auto p = a.number("dropout_p", 0); p != 0 && a.flag("train", true))
        weights = weights * dropoutFactors(a, weights.shape(), p, weights.dtype());
    return times(weights, a.tensor("value"));
}

/// The queries of a long text go in bands, so that all their scores never exist at once.
Tensor attended(const Arguments& a)
{
    constexpr std::int64_t mostScores = 1 << 24;
    constexpr std::int64_t thinnestBand = 128;
    const auto queries = a.tensor("query");
    const auto count = queries.size(-2);
    const auto perQuery = elementCount(std::span(queries.shape()).first(queries.rank() - 2)) * a.tensor("key").size(-2);
    const auto band =
        std::max<std::int64_t>(mostScores / std::max<std::int64_t>(perQuery, 1) / thinnestBand, 1) * thinnestBand;
    const auto mask = a.optionalTensor("attn_mask");
    if (mask && mask.rank() > 1 && mask.size(-2) != 1 && mask.size(-2) != count)
        fail("a mask of {} does not fit {} queries", shapeText(mask.shape()), count);
    // A Dropout mask is drawn, or given, for all of them.
    if (count <= band || a.number("dropout_p", 0) != 0)
        return attendedBy(a, queries, 0);
    std::vector<Tensor> parts;
    for (std::int64_t first = 0; first < count; first += band)
        parts.push_back(attendedBy(a, narrow(queries, -2, first, std::min(band, count - first)), first));
    return concat(parts, -2);
}

} // namespace

void addAttention(Table& table)
{
    table.add("scaled_dot_product_attention(query key value attn_mask dropout_p is_causal scale enable_gqa train kept)",
        roundedOnce(attended),
        {.kind = OpKind::Attention, .formula = &formulas::attention, .refine = [](const Layer& layer, Traits& traits) {
             traits.draws = numberIn(layer, "dropout_p") != 0;
             traits.enterMode = traits.draws ? setTrainFlag : nullptr;
         }});
}

} // namespace tensorscope::aten
