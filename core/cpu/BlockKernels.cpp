#include "core/cpu/BlockDots.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/Vectorised.h"
#include "core/tensor/BlockReading.h"

#include <numeric>

namespace tensorscope::cpu {
namespace {

void unpackRows(const Packed& weight, std::int64_t first, std::int64_t count, float* values)
{
    const auto* bytes = elementsOf<blocks::Byte>(weight.rows) + first * weight.rows.size(1);
    const auto total = count * weight.rows.size(1) / layoutOf(weight.type).bytes;
    blocks::withType(
        weight.type, [=]<BlockType known>() { vectorised([=] { blocks::unpack<known>(bytes, total, values); }); });
    if (const auto each = weight.scales ? 2 * weight.scales.size(1) : 0; each > 0) {
        applyScales({elementsOf<float>(weight.scales) + first * each, static_cast<std::size_t>(count * each)},
            {values, static_cast<std::size_t>(count * weight.columns())});
    }
}

std::vector<float> totalsOfGroups(std::span<const float> values)
{
    std::vector<float> totals;
    for (auto group = values.begin(); group != values.end(); group += groupValues)
        totals.push_back(std::reduce(group, group + groupValues));
    return totals;
}

float dotOf(const float* a, const float* b, std::int64_t count)
{
    return vectorised([=] { return fold(count, 0.0F, [=](std::int64_t i) { return a[i] * b[i]; }, std::plus()); });
}

} // namespace

Tensor unpack(const Packed& weight, Workspace& work)
{
    const auto columns = weight.columns();
    auto result = work.allocate({DType::Float32, {weight.rows.size(0), columns}}, rowMajor(2));
    parallelFor(result.size(0), columns, [&](std::int64_t begin, std::int64_t end) {
        unpackRows(weight, begin, end - begin, elementsOf<float>(result) + begin * columns);
    });
    return result;
}

Tensor multiplyByBlocks(const Tensor& x, const Packed& weight, Workspace& work)
{
    const auto m = x.size(0);
    const auto k = x.size(1);
    const auto n = weight.rows.size(0);
    const auto rowBytes = weight.rows.size(1);
    auto result = work.allocate({DType::Float32, {m, n}}, rowMajor(2));
    const auto* factors = elementsOf<float>(x);
    auto* sums = elementsOf<float>(result);
    // For more rows, unpacking once costs less than reading the blocks again for each.
    if (const auto dot = m <= 2 ? blockDotFor(weight.type) : nullptr) {
        const auto totals = totalsOfGroups({factors, static_cast<std::size_t>(m * k)});
        parallelFor(n, m * k, [&](std::int64_t begin, std::int64_t end) {
            const auto* bytes = elementsOf<blocks::Byte>(weight.rows);
            for (auto j = begin; j < end; ++j) {
                for (std::int64_t i = 0; i < m; ++i)
                    sums[i * n + j] = dot(bytes + j * rowBytes, factors + i * k, &totals[i * k / groupValues], k);
            }
        });
        return result;
    }
    parallelFor(n, m * k, [&](std::int64_t begin, std::int64_t end) {
        // It never leaves the first cache.
        std::vector<float> row(static_cast<std::size_t>(k));
        for (auto j = begin; j < end; ++j) {
            unpackRows(weight, j, 1, row.data());
            for (std::int64_t i = 0; i < m; ++i)
                sums[i * n + j] = dotOf(factors + i * k, row.data(), k);
        }
    });
    return result;
}

} // namespace tensorscope::cpu
