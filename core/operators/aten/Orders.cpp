#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <bit>

// Operators that choose by size. Each gives its gradient to the elements at the positions that it names.
namespace tensorscope::aten {
namespace {

/// The elements at some positions along an axis, and those. A tensor without axes gives none.
Results chosenAt(const Tensor& x, const Tensor& positions, std::int64_t axis, bool keepsAxis)
{
    Results results{gather(withAnAxis(x), positions, axis), positions};
    for (auto& result : results)
        result = x.rank() == 0 ? reshape(result, {}) : keepsAxis ? result : squeeze(result, {axis});
    return results;
}

Tensor positionOfExtreme(const Tensor& x, std::int64_t axis, bool largest)
{
    return largest ? argMaximum(withAnAxis(x), axis, true) : argMinimum(withAnAxis(x), axis, true);
}

Rule extreme(bool largest)
{
    return [largest](const Arguments& a) -> Results {
        const auto x = a.self();
        if (a.has("dim"))
            return chosenAt(x, positionOfExtreme(x, a.integer("dim"), largest), a.integer("dim"), a.flag("keepdim"));
        if (x.size() == 0)
            fail("{} has no elements to choose from", shapeText(x.shape()));
        return reduce(largest ? ReduceOp::Maximum : ReduceOp::Minimum, x, allAxes(x));
    };
}

void refineExtreme(const Layer& layer, Traits& traits)
{
    if (layer.attributes.contains("dim"))
        traits.formula = &formulas::firstExtreme;
}

Rule placeOfExtreme(bool largest)
{
    return [largest](const Arguments& a) {
        const auto x = a.self();
        if (!a.has("dim") || x.rank() == 0) {
            const auto position = positionOfExtreme(reshape(x, {x.size()}), 0, largest);
            return reshape(position, Shape(a.flag("keepdim") ? x.rank() : 0, 1));
        }
        const auto positions = positionOfExtreme(x, a.integer("dim"), largest);
        return a.flag("keepdim") ? positions : squeeze(positions, {a.integer("dim")});
    };
}

Results sortedLines(const Arguments& a)
{
    const auto axis = a.integer("dim", -1);
    return chosenAt(a.self(), argSort(withAnAxis(a.self()), axis, a.flag("descending")), axis, true);
}

Tensor rankedBetween(const Tensor& x, std::int64_t axis, bool descending, std::int64_t first, std::int64_t count)
{
    if (first < 0 || count < 0 || first + count > withAnAxis(x).size(axis))
        fail("axis {} of {} has no {} elements to choose", axis, shapeText(x.shape()), first + count);
    return narrow(argSort(withAnAxis(x), axis, descending), axis, first, count);
}

Results topElements(const Arguments& a)
{
    const auto axis = a.integer("dim", -1);
    return chosenAt(a.self(), rankedBetween(a.self(), axis, a.flag("largest", true), 0, a.integer("k")), axis, true);
}

Results elementOfRank(const Arguments& a)
{
    const auto axis = a.integer("dim", -1);
    return chosenAt(a.self(), rankedBetween(a.self(), axis, false, a.integer("k") - 1, 1), axis, a.flag("keepdim"));
}

/// The lower of two middle elements, or a NaN if there is one.
Results middleElement(const Arguments& a)
{
    const auto x = a.has("dim") ? a.self() : reshape(a.self(), {a.self().size()});
    const auto axis = a.integer("dim", 0);
    const auto last = positionOfExtreme(x, axis, true);
    const auto middle = rankedBetween(x, axis, false, (withAnAxis(x).size(axis) - 1) / 2, 1);
    const auto positions = where(isNan(gather(withAnAxis(x), last, axis)), last, middle);
    auto results = chosenAt(x, positions, axis, a.flag("keepdim"));
    if (a.has("dim"))
        return results;
    const auto ties = either(equal(x, results[0]), isNan(x));
    return withGradientOf(results[0], sum(where(ties, x, 0), {0}) / cast(sum(ties, {0}), x.dtype()));
}

/// Of equal elements the latest counts. Each round doubles how far back a cell has looked.
Rule runningExtreme(bool largest)
{
    return [largest](const Arguments& a) {
        const auto x = withAnAxis(a.self()).detached();
        const auto axis = a.integer("dim");
        const auto length = x.size(axis);
        auto positions = broadcastTo(positionsAlong(x, axis), x.shape());
        for (std::int64_t reach = 1; reach < length; reach *= 2) {
            const auto earlier = narrow(positions, axis, 0, length - reach);
            const auto later = narrow(positions, axis, reach, length - reach);
            const auto before = gather(x, earlier, axis);
            const auto now = gather(x, later, axis);
            const auto stays = either(largest ? lessEqual(before, now) : lessEqual(now, before), isNan(now));
            positions = concat({narrow(positions, axis, 0, reach), where(stays, later, earlier)}, axis);
        }
        return chosenAt(a.self(), positions, axis, true);
    };
}

/// A binary search of every value at once.
Tensor placesIn(const Arguments& a, std::string_view name)
{
    const auto type = a.resultType({name, "self"});
    auto sequence = a.operand(name, type).detached();
    if (a.has("sorter"))
        sequence = gather(sequence, a.tensor("sorter"), -1);
    const auto given = a.operand("self", type).detached();
    const auto values = sequence.rank() == 1 ? reshape(given, {given.size()}) : given;
    const bool isRight = a.flag("right") || a.choice("side", {"left", "right"}) == "right";
    const auto length = static_cast<double>(sequence.size(-1));
    auto places = full(values.shape(), 0, DType::Int64, a.backend());
    for (auto step = std::bit_floor(static_cast<std::uint64_t>(length)); step > 0; step /= 2) {
        const auto further = places + static_cast<double>(step);
        const auto passed = gather(sequence, minimum(further, length) - 1, -1);
        const auto isBeyond = isRight ? less(values, passed) : lessEqual(values, passed);
        places = where(either(isBeyond, greater(further, length)), places, further);
    }
    return cast(reshape(places, given.shape()), a.flag("out_int32") ? DType::Int32 : DType::Int64);
}

} // namespace

void addOrders(Table& table)
{
    using A = const Arguments&;
    const Traits choosing{.formula = &formulas::firstExtreme, .absorbsInfinity = true};
    const Traits placing{.mapsFloats = false, .absorbsInfinity = true};
    table.add("max(self dim keepdim)", extreme(true),
        {.formula = "ReduceMax", .absorbsInfinity = true, .refine = refineExtreme});
    table.add("min(self dim keepdim)", extreme(false),
        {.formula = "ReduceMin", .absorbsInfinity = true, .refine = refineExtreme});
    table.add("argmax(self dim keepdim)", placeOfExtreme(true), placing);
    table.add("argmin(self dim keepdim)", placeOfExtreme(false), placing);
    table.add("sort(self dim descending stable)", sortedLines, choosing);
    table.add("argsort(self dim descending stable)", [](A a) { return sortedLines(a)[1]; }, placing);
    table.add("topk(self k dim largest sorted)", topElements, choosing);
    table.add("kthvalue(self k dim keepdim)", elementOfRank, choosing);
    table.add("median(self dim keepdim)", middleElement);
    table.add("cummax(self dim)", runningExtreme(true), choosing);
    table.add("cummin(self dim)", runningExtreme(false), choosing);
    table.add(
        "searchsorted(sorted_sequence self out_int32 right side sorter)",
        [](A a) { return placesIn(a, "sorted_sequence"); }, placing);
    table.add("bucketize(self boundaries out_int32 right)", [](A a) { return placesIn(a, "boundaries"); }, placing);
}

} // namespace tensorscope::aten
