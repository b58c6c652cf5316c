#include "gpu/SelfTest.h"

#include "core/cpu/CpuBackend.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Packed.h"
#include "gpu/device/CacheFile.h"
#include "gpu/device/Shaders.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace tensorscope::gpu {
namespace {

using Numbers = std::vector<double>;

/// Whole numbers from -3 to 4, whose sums and products are exact in any order, in halves too. Shapes differ in them, so
/// that no case finds its answer left in memory by another.
Tensor smallNumbers(const Shape& shape, Backend& backend, DType dtype = DType::Float32)
{
    Data data(DType::Int8, shape);
    std::minstd_rand random(static_cast<unsigned>(data.size()));
    std::ranges::generate(data.writableValues<std::int8_t>(), [&] { return random() % 8 - 3; });
    return Tensor::from(data.converted(dtype), backend);
}

Tensor withNonFinite(const Shape& shape, Backend& backend)
{
    auto data = smallNumbers(shape, backend.host()).toData();
    const auto values = data.writableValues<float>();
    values[5] = values[values.size() - 9] = std::numeric_limits<float>::quiet_NaN();
    values[values.size() / 2] = -std::numeric_limits<float>::infinity();
    return Tensor::from(data, backend);
}

Numbers numbersOf(const Tensor& tensor)
{
    return tensor.toData().toDoubles();
}

Numbers productOf(const Shape& first, const Shape& second, Backend& backend, DType dtype = DType::Float32)
{
    return numbersOf(matmul(smallNumbers(first, backend, dtype), smallNumbers(second, backend, dtype)));
}

Numbers productOfBytes(Backend& backend)
{
    const auto a = smallNumbers({20, 52}, backend, DType::Int8);
    const auto b = smallNumbers({52, 36}, backend, DType::Int8);
    const auto sums = byteMatmul(a, {}, b, {});
    return numbersOf(sums ? sums : matmul(cast(a, DType::Int32), cast(b, DType::Int32)));
}

/// Every byte is 0x3C or 0x40, so that the scales are numbers, and sums of few values are exact.
Tensor blocksOf(BlockType type, std::int64_t rows, Backend& backend)
{
    const auto isHigh = greater(smallNumbers({rows, layoutOf(type).bytes}, backend.host()), 0);
    const auto bytes = cast(where(isHigh, 0x40, full({}, 0x3C, DType::Int32, backend.host())), DType::UInt8);
    return packedWeight({type, Tensor::from(bytes.toData(), backend)});
}

Numbers chainOf(Backend& backend)
{
    const auto x = smallNumbers({304}, backend);
    const Chain chain{{{UnaryOp::Relu, {0}}, {BinaryOp::Multiply, {Chain::mostInputs, 1}}}, x.strides()};
    return numbersOf(backend.runChain(chain, std::array{x, flip(x, 0)}, x.type()));
}

Numbers epilogueOf(Backend& backend)
{
    const std::array factors{smallNumbers({21, 18}, backend), smallNumbers({18, 22}, backend)};
    const auto addend = smallNumbers({21, 22}, backend);
    const Chain chain{{{BinaryOp::Add, {0, 1}}}, addend.strides()};
    const auto fused = !backend.fuses() ? Tensor()
                                        : backend.runWithEpilogue({primitive::MatMul{}}, factors, addend.type(),
                                              {chain, std::array{addend.over(nullptr), addend}, addend.type()});
    return numbersOf(fused ? fused : matmul(factors[0], factors[1]) + addend);
}

Numbers summaryOf(Backend& backend)
{
    const auto found = backend.statistics(std::array{withNonFinite({9001}, backend)}).front();
    return {static_cast<double>(found.zeros), static_cast<double>(found.nans), static_cast<double>(found.infinities),
        found.minimum, found.maximum, found.mean, found.deviation};
}

Numbers countsOf(Backend& backend)
{
    const auto counts = backend.histogram(withNonFinite({9002}, backend), -3.5, 4.5, 8);
    return {counts.begin(), counts.end()};
}

Window pairs()
{
    return {.size = {2, 2}, .strides = {2, 2}};
}

struct KnownAnswer {
    std::string_view name;
    Numbers (*compute)(Backend& on);
};

// Lines are long enough for a team to span several subgroups, or short enough for several teams to share one.
// A shader that gives positions comes before those that would follow wrong ones out of their memory.
constexpr KnownAnswer knownAnswers[]{
    {"copies", [](Backend& on) { return numbersOf(pad(transpose(smallNumbers({19, 23}, on)), {1, 2}, {2, 1}, 7)); }},
    {"conversions", [](Backend& on) { return numbersOf(cast(smallNumbers({301}, on), DType::Float16)); }},
    {"gathering",
        [](Backend& on) { return numbersOf(take(smallNumbers({5, 9}, on), smallNumbers({33}, on, DType::Int64), 0)); }},
    {"sorting", [](Backend& on) { return numbersOf(argSort(smallNumbers({37, 2}, on, DType::Int32), 1)); }},
    {"merging", [](Backend& on) { return numbersOf(argSort(smallNumbers({2, 39}, on, DType::Int32), 1)); }},
    {"scattering",
        [](Backend& on) {
            const auto places = smallNumbers({35}, on, DType::Int64);
            return numbersOf(scatter(smallNumbers({6}, on), places, smallNumbers({35}, on), 0, ScatterOp::Add));
        }},
    {"functions", [](Backend& on) { return numbersOf(exp(withNonFinite({302}, on))); }},
    {"arithmetic", [](Backend& on) { return numbersOf(withNonFinite({17, 18}, on) / smallNumbers({18}, on)); }},
    {"multiply-adds", [](Backend& on) { return numbersOf(multiplyAdd(smallNumbers({303}, on), 3, 2)); }},
    {"chains", chainOf},
    {"overwriting",
        [](Backend& on) {
            return numbersOf(
                overwrite(smallNumbers({3, 9}, on), smallNumbers({3, 2}, on), 1, full({}, 4, DType::Int64, on)));
        }},
    {"long sums", [](Backend& on) { return numbersOf(sum(smallNumbers({3, 1500}, on), {1})); }},
    {"short sums", [](Backend& on) { return numbersOf(sum(withNonFinite({70, 17}, on), {1})); }},
    {"sums of int64", [](Backend& on) { return numbersOf(sum(smallNumbers({3, 1501}, on, DType::Int64), {1})); }},
    {"sums of float64", [](Backend& on) { return numbersOf(sum(smallNumbers({3, 1502}, on, DType::Float64), {1})); }},
    {"positions of maxima", [](Backend& on) { return numbersOf(argMaximum(withNonFinite({4, 1100}, on), 1)); }},
    {"running sums", [](Backend& on) { return numbersOf(scan(ReduceOp::Sum, smallNumbers({2, 300}, on), 1)); }},
    {"softmax", [](Backend& on) { return numbersOf(logSoftmax(smallNumbers({3, 1101}, on), 1)); }},
    {"normalisation", [](Backend& on) { return numbersOf(normalize(smallNumbers({3, 1102}, on), 1, 1e-5)); }},
    {"matrix products", [](Backend& on) { return productOf({37, 50}, {50, 41}, on); }}, {"epilogues", epilogueOf},
    {"products of halves", [](Backend& on) { return productOf({35, 48}, {48, 43}, on, DType::Float16); }},
    {"products of bytes", productOfBytes},
    {"products with vectors", [](Backend& on) { return productOf({2, 17'000}, {17'000, 1}, on); }},
    {"unpacking", [](Backend& on) { return numbersOf(blocksOf(BlockType::Q4_K, 3, on)); }},
    {"products with blocks",
        [](Backend& on) {
            return numbersOf(matmul(smallNumbers({2, 32}, on), transpose(blocksOf(BlockType::Q8_0, 70, on))));
        }},
    {"depthwise convolutions",
        [](Backend& on) {
            return numbersOf(conv(smallNumbers({1, 3, 9, 11}, on), smallNumbers({3, 1, 3, 3}, on), {}, {}, 3));
        }},
    {"pools", [](Backend& on) { return numbersOf(pool(PoolOp::Maximum, smallNumbers({1, 2, 8, 10}, on), pairs())); }},
    {"gradients of pools",
        [](Backend& on) {
            return numbersOf(poolGradient(smallNumbers({1, 2, 3, 5}, on), {}, {1, 2, 6, 10}, pairs()));
        }},
    {"statistics", summaryOf}, {"histograms", countsOf}};

bool isAsExpected(double got, double expected)
{
    return got == expected || (std::isnan(got) && std::isnan(expected))
        || (std::isfinite(expected) && std::abs(got - expected) <= 1e-5 * (1 + std::abs(expected)));
}

} // namespace

std::string_view firstWrongAnswerOf(Backend& device)
{
    // The device's own host may compute in float16.
    const auto reference = makeCpuBackend(1);
    for (const auto& [name, compute] : knownAnswers) {
        try {
            if (!std::ranges::equal(compute(device), compute(*reference), isAsExpected))
                return name;
        } catch (const DeferredError&) {
            return name;
        }
    }
    return {};
}

void rehearseSelfTest(Backend& device)
{
    for (const auto& each : knownAnswers)
        each.compute(device);
}

SelfTestRecord::SelfTestRecord(const Adapter& adapter, const std::filesystem::path& folder)
{
    if (folder.empty())
        return;
    const auto& [properties, capabilities] = std::tie(adapter.properties, adapter.capabilities);
    std::size_t shaders = 0;
    for (const auto& shader : embeddedShaders()) {
        const std::string_view code(reinterpret_cast<const char*>(shader.code.data()), shader.code.size_bytes());
        shaders = shaders * 31 + std::hash<std::string_view>()(code);
    }
    m_file = folder
        / fmt::format("self-test-{:04x}-{:04x}-{}.txt", properties.vendorID, properties.deviceID,
            static_cast<int>(adapter.driver));
    m_subject = fmt::format("driver {:08x} {:02x}, shaders {:016x}, subgroups {}, wide addresses {}\n",
        properties.driverVersion, fmt::join(properties.pipelineCacheUUID, ""), shaders, capabilities.subgroupSize,
        capabilities.wideAddresses);
}

bool SelfTestRecord::hasPassed() const
{
    return !m_file.empty() && readCacheFile(m_file) == m_subject;
}

void SelfTestRecord::notePass() const
{
    if (!m_file.empty())
        writeCacheFile(m_file, m_subject);
}

} // namespace tensorscope::gpu
