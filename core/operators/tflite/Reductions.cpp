#include "core/operators/tflite/Families.h"

#include <algorithm>
#include <bit>

namespace tensorscope::tflite {
namespace {

Tensor integerTotal(const Compute& sumOf, const Call& call, bool isMean)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    const auto sums = computedWith(sumOf, call, std::array{cast(call.input(0), DType::Int32), call.input(1)})[0];
    const auto count = call.input(0).size() / std::max<std::int64_t>(sums.size(), 1);
    Multiplier multiplier(x.over(y));
    if (isMean && count > 0) {
        const auto shift =
            std::min<std::int64_t>({static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(count))) - 1,
                32, 31 + multiplier.exponent});
        multiplier.fraction = (multiplier.fraction << shift) / count;
        multiplier.exponent -= shift;
    }
    return y.stored(scaled(cast(sums, DType::Int64) - x.zeroPoint * static_cast<double>(count), multiplier));
}

Tensor unitLength(const Call& call)
{
    const auto& x = call.input(0);
    return x / maximum(sqrt(sum(x * x, {-1}, true)), 1e-6);
}

/// Its result is always in steps of 1/128.
Tensor integerUnitLength(const Call& call)
{
    const auto steps = inputEncoding(call).steps(call.input(0));
    const auto root = fixedInverseRoot(sum(steps * steps, {-1}, true));
    const auto y = outputEncoding(call);
    return y.stored(y.dtype == DType::UInt8 ? scaled(steps * 128, root.fraction, root.exponent)
                                            : scaled(steps, root.fraction, root.exponent + 7));
}

constexpr std::pair<const char*, const char*> floatReductions[]{{"CUMSUM", "Cumsum"}, {"REDUCE_ALL", "All"},
    {"REDUCE_ANY", "Any"}, {"REDUCE_PROD", "Prod"}, {"SEGMENT_SUM", "SegmentSum"},
    {"UNSORTED_SEGMENT_SUM", "UnsortedSegmentSum"}};

} // namespace

void addReductions(Table& table)
{
    for (const auto& [name, op] : floatReductions)
        table.adopt(name, op);
    const auto sumOf = table.inTensorFlow("Sum").compute;
    table.adopt("MEAN", "Mean", [sumOf](const Call& call) { return integerTotal(sumOf, call, true); });
    table.adopt("SUM", "Sum", [sumOf](const Call& call) { return integerTotal(sumOf, call, false); });
    table.adoptForAllTypes("ARG_MAX", "ArgMax", false);
    table.adoptForAllTypes("ARG_MIN", "ArgMin", false);
    table.adoptForAllTypes("REDUCE_MAX", "Max");
    table.adoptForAllTypes("REDUCE_MIN", "Min");
    table.add("L2_NORMALIZATION", unitLength, {}, integerUnitLength);
    const auto& damps = table.inTensorFlow("LRN");
    table.add(
        "LOCAL_RESPONSE_NORMALIZATION",
        [compute = damps.compute](const Call& call) {
            return computedWith(compute, call, call.inputs(), {{"depth_radius", call.attribute("radius", 0)}});
        },
        damps);
    const auto greatest = [compute = table.inTensorFlow("TopKV2").compute](const Call& call) {
        return computedWith(compute, call, std::array{call.input(0), reshape(call.input(1), {1})});
    };
    table.add("TOPK_V2", greatest, table.inTensorFlow("TopKV2"), greatest);
}

} // namespace tensorscope::tflite
