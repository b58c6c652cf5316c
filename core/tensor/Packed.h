#pragma once

#include "core/tensor/Blocks.h"
#include "core/tensor/Primitive.h"
#include "core/tensor/Statistics.h"
#include "core/tensor/Tensor.h"

/// A packed weight is a float32 matrix to all who use it, but its memory holds only the blocks that its file has.
/// Products and lookups read those, and any other kernel gets the rows that its view touches unpacked.
namespace tensorscope {

struct Packed {
    BlockType type;
    Tensor rows; ///< contiguous uint8
    /// For bare integers: contiguous float32 [rows, blocks, 2], with each block's scale and offset.
    Tensor scales;

    /// So many rows from one on.
    Packed part(std::int64_t first, std::int64_t count) const;
    std::int64_t columns() const { return rows.size(1) / layoutOf(type).bytes * layoutOf(type).values; }
};

/// A product with more rows than this unpacks the weight, for the usual kernels.
constexpr std::int64_t mostRowsInPlace = 8;

Tensor packedWeight(Packed stored);

/// Whether it is a view of one.
inline bool isPacked(const Tensor& x)
{
    return x && x.buffer()->packed() != nullptr;
}

/// The blocks of a product's second factor, if that is the transpose of whole rows of them and the first is plain.
std::optional<Packed> blocksOfProduct(const Kernel& kernel, std::span<const Tensor> inputs);

/// The same values in float32 memory, without their history; x itself if it is not packed.
Tensor unpacked(const Tensor& x);

/// As Backend's functions, a few million values at a time.
Statistics statisticsOfPacked(const Tensor& x);
std::vector<std::int64_t> histogramOfPacked(const Tensor& x, double low, double high, int bins);

} // namespace tensorscope
