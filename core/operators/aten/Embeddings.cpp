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
    auto rows = take(table, indices, 0);
    if (!a.flag("scale_grad_by_freq"))
        return rows;
    const auto uses = take(mentionsOf(indices, full({}, 1, rows.dtype(), a.backend()), table.size(0)), indices, 0);
    return withGradientOf(rows, rows / alignedAt(uses, 0, rows.rank()));
}

Tensor embedded(const Arguments& a)
{
    const auto indices = a.tensor("indices");
    auto rows = rowsAt(a, indices);
    const auto padding = a.integer("padding_idx", -1);
    if (padding < 0)
        return rows;
    return where(alignedAt(equal(indices, static_cast<double>(padding)), 0, rows.rank()), rows.detached(), rows);
}

/// Of rows that tie, the first takes the gradient.
Tensor greatestInBags(const Tensor& rows, const Tensor& bags, const Shape& shape)
{
    const auto count = static_cast<double>(rows.size(0));
    const auto greatest =
        scatter(full(shape, -HUGE_VAL, rows.dtype(), rows.backend()), bags, rows.detached(), 0, ScatterOp::Maximum);
    const auto positions = positionsAlong(rows, 0);
    const auto firsts = scatter(full(shape, count, DType::Int64, rows.backend()), bags,
        where(equal(rows, gather(greatest, bags, 0)), positions, count), 0, ScatterOp::Minimum);
    const auto winners = where(equal(positions, gather(firsts, bags, 0)), rows, 0);
    return withGradientOf(greatest, scatter(fullLike(greatest, 0), bags, winners, 0, ScatterOp::Add));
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
    // The inner operator says −1 for none, and the outer one counts from the end.
    const auto given = a.integer("padding_idx", -1);
    const bool isFromEnd = given < 0 && a.has("padding_idx") && a.call().layer().op == "embedding_bag";
    if (const auto padding = given + (isFromEnd ? a.tensor("weight").size(0) : 0); padding >= 0)
        bags = where(equal(indices, static_cast<double>(padding)), static_cast<double>(spare), bags);
    const auto sizes = unsqueeze(mentionsOf(bags, full({}, 1, rows.dtype(), a.backend()), spare + 1), {1});
    const auto mode = a.integer("mode", 0);
    const Shape shape{spare + 1, rows.size(1)};
    const auto places = broadcastTo(unsqueeze(bags, {1}), rows.shape());
    const auto totals = mode == 2 ? greatestInBags(rows, places, shape)
                                  : scatter(full(shape, 0, rows.dtype(), a.backend()), places, rows, 0, ScatterOp::Add);
    const auto result = mode == 1 ? totals / maximum(sizes, 1) : where(equal(sizes, 0), 0, totals);
    return narrow(result, 0, 0, spare - (a.flag("include_last_offset") ? 1 : 0));
}

} // namespace

void addEmbeddings(Table& table)
{
    table.add("embedding(weight indices padding_idx scale_grad_by_freq sparse)", embedded,
        {.kind = OpKind::Lookup, .formula = &formulas::tableFirst, .refine = [](const Layer& layer, Traits& traits) {
             traits.paddingRow = static_cast<std::int64_t>(numberIn(layer, "padding_idx", -1));
         }});
    table.add("embedding_bag _embedding_bag(weight indices offsets scale_grad_by_freq mode sparse per_sample_weights "
              "include_last_offset padding_idx)",
        roundedOnce(bagged), {.takesWeights = true});
}

} // namespace tensorscope::aten
