#pragma once

#include "gpu/device/Capabilities.h"

#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace tensorscope::gpu {

/// A shape of tile and of the group that computes it. The other side is shaders/include/tiles.glsl.
struct TileFamily {
    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    std::uint32_t depth = 0; ///< terms in a stage
    std::uint32_t stages = 0;
    std::uint32_t threads = 0;
    std::uint32_t squaresDown = 0; ///< that a thread sums, or with cooperative matrices a subgroup
    std::uint32_t squaresAcross = 0;
};

/// What a tile is multiplied with.
enum class TileArithmetic : std::uint8_t {
    Narrow, ///< numbers of up to 32 bits
    Wide, ///< numbers of 64 bits
    Bytes, ///< dot products
    Cooperative
};

/// The sizes of a batch of matrix products.
struct ProductSize {
    std::int64_t rows = 1;
    std::int64_t columns = 1;
    std::int64_t terms = 1;
    std::int64_t batches = 1;
};

/// With few tiles, the terms are cut into chunks, which are summed apart.
struct Tiling {
    TileFamily family;
    std::int64_t chunkSize = 0;
    std::int64_t chunks = 1;
    std::int64_t groups = 0;
};

/// The quickest by estimate. It depends on sizes and the device alone, and so do the bits of a result.
Tiling tilingFor(const ProductSize& size, TileArithmetic arithmetic, const Capabilities& device);
/// All that tilingFor() chooses from.
std::vector<TileFamily> familiesOf(TileArithmetic arithmetic);

/// Remembers tilingFor()'s answers, which take longer to find than a small product takes to record.
class Tiler {
public:
    explicit Tiler(const Capabilities& device) : m_device(device) {}

    Tiling choose(const ProductSize& size, TileArithmetic arithmetic);

private:
    Capabilities m_device;
    std::map<std::pair<std::array<std::int64_t, 4>, TileArithmetic>, Tiling> m_chosen;
};

} // namespace tensorscope::gpu
