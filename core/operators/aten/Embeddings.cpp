#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

namespace tensorscope::aten {
namespace {

/// How often each of so many places is named, counting each mention so much.
Tensor mentionsOf(const Tensor& places, const Tensor& amounts, std::int64_t count)
{
    const Shape flat{places.size()};
    return scatter(full({count}, 0, amounts.dtype(), amounts.backend()), reshape(places, flat),
        reshape(broadcastTo(amounts, places.shape()), flat), 0, ScatterOp::Add);
}

Tensor rowsAt(const Arguments& a, const Tensor& given)
{
    const auto table = a.tensor("weight");
    const auto indices = countedFromStart(given, table.size(0));
    const auto rows = take(table, indices, 0);
    if (!a.flag("scale_grad_by_freq"))
        return rows;
    const auto uses = take(mentionsOf(indices, full({}, 1, rows.dtype(), a.backend()), table.size(0)), indices, 0);
    return withGradientOf(rows, rows / alignedAt(uses, 0, rows.rank()));
}

Tensor embedded(const Arguments& a)
{
    const auto indices = a.tensor("indices");
    const auto rows = rowsAt(a, indices);
    const auto padding = a.integer("padding_idx", -1);
    if (padding < 0)
        return rows;
    return where(alignedAt(equal(indices, static_cast<double>(padding)), 0, rows.rank()), rows.detached(), rows);
}

Tensor bagged(const Arguments& a)
{
    const auto indices = a.tensor("indices");
    const auto offsets = a.tensor("offsets");
    auto rows = rowsAt(a, indices);
    if (a.has("per_sample_weights"))
        rows = rows * unsqueeze(a.tensor("per_sample_weights"), {1});
    // Padding goes into one more bag, which is then left out.
    const auto spare = offsets.size();
    const auto starts = mentionsOf(offsets, full({}, 1, DType::Int64, a.backend()), indices.size() + 1);
    auto bags = narrow(scan(ReduceOp::Sum, starts, 0), 0, 0, indices.size()) - 1;
    if (const auto padding = a.integer("padding_idx", -1); padding >= 0)
        bags = where(equal(indices, static_cast<double>(padding)), static_cast<double>(spare), bags);
    const auto sizes = unsqueeze(mentionsOf(bags, full({}, 1, rows.dtype(), a.backend()), spare + 1), {1});
    const auto mode = a.integer("mode", 0);
    const auto empty = full({spare + 1, rows.size(1)}, mode == 2 ? -HUGE_VAL : 0, rows.dtype(), a.backend());
    const auto totals = scatter(empty, broadcastTo(unsqueeze(bags, {1}), rows.shape()), rows, 0,
        mode == 2 ? ScatterOp::Maximum : ScatterOp::Add);
    const auto result = mode == 1 ? totals / maximum(sizes, 1) : where(equal(sizes, 0), 0, totals);
    return narrow(result, 0, 0, spare - (a.flag("include_last_offset") ? 1 : 0));
}

} // namespace

void addEmbeddings(Table& table)
{
    table.add("embedding(weight indices padding_idx scale_grad_by_freq sparse)", embedded,
        {.kind = OpKind::Lookup, .formula = &formulas::tableFirst});
    table.add("embedding_bag _embedding_bag(weight indices offsets scale_grad_by_freq mode sparse per_sample_weights "
              "include_last_offset padding_idx)",
        roundedOnce(bagged), {.takesWeights = true});
}

} // namespace tensorscope::aten
