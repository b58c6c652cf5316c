#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

namespace tensorscope::aten {
namespace {

using Test = Tensor (*)(const Tensor&, const Tensor&);

Rule inCommonType(Test test)
{
    return [test](const Arguments& a) {
        const auto type = a.resultType({"self", "other"});
        return test(a.operand("self", type), a.operand("other", type));
    };
}

/// A number that the tensor's integer type cannot hold must not wrap round.
Rule comparing(BinaryOp op, bool isReversed, bool isNegated = false)
{
    return [=](const Arguments& a) {
        auto type = a.resultType({"self", "other"});
        type = isInteger(type) && sizeOf(type) < sizeof(std::int32_t) ? DType::Int32 : type;
        const auto x = a.operand("self", type);
        const auto y = a.operand("other", type);
        const auto truth = isReversed ? binary(op, y, x) : binary(op, x, y);
        return isNegated ? negated(truth) : truth;
    };
}

Rule onTruths(BinaryOp op)
{
    return [op](const Arguments& a) {
        return binary(op, a.operand("self", DType::Bool), a.operand("other", DType::Bool));
    };
}

template <BinaryOp op>
Tensor onBits(const Tensor& x, const Tensor& y)
{
    return binary(op, x, y);
}

Tensor areClose(const Arguments& a)
{
    const auto x = asFloating(a.self());
    const auto y = asFloating(a.tensor("other"));
    const auto gap = abs(x - y);
    const auto allowed = abs(y) * a.number("rtol", 1e-5) + a.number("atol", 1e-8);
    const auto close = either(equal(x, y), both(isFinite(gap), lessEqual(gap, allowed)));
    return a.flag("equal_nan") ? either(close, both(isNan(x), isNan(y))) : close;
}

Tensor isAmong(const Arguments& a)
{
    const auto* const sought = a.has("element") ? "element" : "elements";
    const auto* const among = a.has("test_element") ? "test_element" : "test_elements";
    const auto type = a.resultType({sought, among});
    const auto candidates = a.operand(among, type);
    const auto matches = equal(unsqueeze(a.operand(sought, type), {-1}), reshape(candidates, {candidates.size()}));
    const auto found = reduce(ReduceOp::Maximum, matches, {-1});
    return a.flag("invert") ? negated(found) : found;
}

} // namespace

void addComparisons(Table& table)
{
    using enum BinaryOp;
    const auto test = elementwise(Equal);
    table.add("eq(self other)", comparing(Equal, false), test);
    table.add("ne(self other)", comparing(Equal, false, true), test);
    table.add("lt(self other)", comparing(Less, false), test);
    table.add("le(self other)", comparing(LessEqual, false), test);
    table.add("gt(self other)", comparing(Less, true), test);
    table.add("ge(self other)", comparing(LessEqual, true), test);
    table.add("isclose(self other rtol atol equal_nan)", areClose, test);
    table.add("isfinite(self)", [](const Arguments& a) { return isFinite(a.self()); }, test);
    table.add("isneginf(self)", [](const Arguments& a) { return equal(asFloating(a.self()), -HUGE_VAL); }, test);
    table.add("isposinf(self)", [](const Arguments& a) { return equal(asFloating(a.self()), HUGE_VAL); }, test);
    table.add("isin(element elements test_element test_elements assume_unique invert)", isAmong, {.mapsFloats = false});
    table.add("logical_and(self other)", onTruths(And), test);
    table.add("logical_or(self other)", onTruths(Or), test);
    table.add("logical_xor(self other)", onTruths(Xor), test);
    table.add("logical_not(self)", [](const Arguments& a) { return negated(a.self()); }, test);
    table.add("bitwise_and(self other)", inCommonType(onBits<And>), test);
    table.add("bitwise_or(self other)", inCommonType(onBits<Or>), test);
    table.add("bitwise_xor(self other)", inCommonType(onBits<Xor>), test);
    table.add("bitwise_left_shift(self other)", inCommonType(onBits<ShiftLeft>), test);
    table.add("bitwise_right_shift(self other)", inCommonType(onBits<ShiftRight>), test);
}

} // namespace tensorscope::aten
