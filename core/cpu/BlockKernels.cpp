#include "core/cpu/Kernels.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/Vectorised.h"
#include "core/tensor/BlockReading.h"

namespace tensorscope::cpu {
namespace {

using Unpacker = void (*)(const blocks::Byte*, std::int64_t, float*);

Unpacker unpackerOf(BlockType type)
{
    return blocks::withType(type, []<BlockType known>() -> Unpacker {
        return [](const blocks::Byte* bytes, std::int64_t count, float* values) {
            vectorised([=] { blocks::unpack<known>(bytes, count, values); });
        };
    });
}

float dotOf(const float* a, const float* b, std::int64_t count)
{
    return vectorised([=] { return fold(count, 0.0F, [=](std::int64_t i) { return a[i] * b[i]; }, std::plus()); });
}

} // namespace

Tensor unpack(BlockType type, const Tensor& rows, Workspace& work)
{
    const auto layout = layoutOf(type);
    auto result =
        work.allocate({DType::Float32, {rows.size(0), rows.size(1) / layout.bytes * layout.values}}, rowMajor(2));
    parallelFor(rows.size() / layout.bytes, layout.values, [&](std::int64_t begin, std::int64_t end) {
        unpackerOf(type)(elementsOf<blocks::Byte>(rows) + begin * layout.bytes, end - begin,
            elementsOf<float>(result) + begin * layout.values);
    });
    return result;
}

Tensor multiplyByBlocks(const Tensor& x, BlockType type, const Tensor& rows, Workspace& work)
{
    const auto m = x.size(0);
    const auto k = x.size(1);
    const auto n = rows.size(0);
    const auto rowBytes = rows.size(1);
    auto result = work.allocate({DType::Float32, {m, n}}, rowMajor(2));
    parallelFor(n, m * k, [&](std::int64_t begin, std::int64_t end) {
        const auto unpackRow = unpackerOf(type);
        const auto* bytes = elementsOf<blocks::Byte>(rows);
        const auto* factors = elementsOf<float>(x);
        auto* sums = elementsOf<float>(result);
        // It never leaves the first cache.
        std::vector<float> row(static_cast<std::size_t>(k));
        for (auto j = begin; j < end; ++j) {
            unpackRow(bytes + j * rowBytes, k / layoutOf(type).values, row.data());
            for (std::int64_t i = 0; i < m; ++i)
                sums[i * n + j] = dotOf(factors + i * k, row.data(), k);
        }
    });
    return result;
}

} // namespace tensorscope::cpu
