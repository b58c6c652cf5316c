#include "gpu/kernels/Tiles.h"

#include "gpu/kernels/Launcher.h"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

namespace tensorscope::gpu {

namespace {

/// A family with its times in nanoseconds, fitted to about a hundred products on an H100 and an H200. Only their ratios
/// matter.
struct Candidate {
    TileFamily family;
    double start = 0;
    double wait = 0; ///< for each term of a chunk, however many groups wait side by side
    double group = 0; ///< for each group of the busiest processor
    double work = 0; ///< for each term of each such group
};

// Each keeps within 256 threads and 32 KiB of shared memory, or for the cooperative ones 48 KiB.
constexpr Candidate narrowTiles[]{{{128, 128, 16, 1, 256, 2, 2}, 2980, 0, 3130, 104},
    {{128, 64, 16, 1, 128, 2, 2}, 5070, 26, 850, 44}, {{64, 64, 32, 1, 256, 2, 1}, 3030, 7.8, 1390, 28.1},
    {{32, 128, 32, 1, 256, 2, 2}, 2400, 1.7, 2800, 32.6}, {{32, 128, 16, 2, 128, 2, 1}, 3340, 17, 1190, 26.4},
    {{32, 64, 32, 2, 256, 2, 1}, 2290, 3.1, 1960, 18.6}, {{32, 32, 64, 1, 256, 2, 1}, 2720, 3.3, 1140, 11},
    {{32, 32, 16, 2, 64, 1, 1}, 3690, 16.5, 380, 8.4}, {{16, 32, 64, 1, 256, 1, 1}, 2570, 4.5, 880, 6.6}};
constexpr Candidate byteTiles[]{
    {{64, 64, 64, 2, 256, 1, 1}, 2590, 15, 1680, 14.9}, {{32, 32, 64, 2, 256, 1, 1}, 2820, 6.7, 980, 5.8}};
constexpr Candidate cooperativeTiles[]{{{128, 128, 64, 1, 256, 4, 2}, 2010, 0.5, 5860, 20.2},
    {{128, 64, 32, 2, 256, 2, 2}, 3510, 0, 2880, 24.6}, {{64, 64, 64, 1, 256, 2, 1}, 3870, 5.8, 1310, 10.1},
    {{32, 32, 64, 2, 128, 1, 1}, 2870, 7.2, 1200, 3.4}};
/// Alone of its kind, so its times, which are not measured, only decide the chunks.
constexpr Candidate wideTiles[]{{{64, 32, 16, 1, 128, 1, 1}, 3000, 30, 1000, 35}};

/// What the pass that adds the chunks up takes to start, and for each sum that a processor writes and reads for it.
constexpr double totalStart = 2200;
constexpr double totalWork = 0.08;
constexpr std::array<std::int64_t, 16> chunkCounts{1, 2, 3, 4, 5, 6, 8, 9, 11, 16, 22, 32, 48, 64, 128, 256};
/// Keeps sums accurate, and loops within every driver's limit.
constexpr std::int64_t longestChunk = 16384;

std::span<const Candidate> candidatesFor(TileArithmetic arithmetic)
{
    switch (arithmetic) {
    case TileArithmetic::Wide:
        return wideTiles;
    case TileArithmetic::Bytes:
        return byteTiles;
    case TileArithmetic::Cooperative:
        return cooperativeTiles;
    default:
        return narrowTiles;
    }
}

} // namespace

Tiling tilingFor(const ProductSize& size, TileArithmetic arithmetic, const Capabilities& device)
{
    const auto results = static_cast<double>(size.batches * size.rows * size.columns);
    const auto terms = std::max<std::int64_t>(size.terms, 1);
    const auto fewestChunks = divideUp(terms, longestChunk);
    Tiling best;
    double shortest = std::numeric_limits<double>::infinity();
    for (const auto& [family, start, wait, group, work] : candidatesFor(arithmetic)) {
        const auto tiles = size.batches * divideUp(size.rows, family.rows) * divideUp(size.columns, family.columns);
        for (const auto count : chunkCounts) {
            const auto chunkSize = divideUp(terms, count * fewestChunks * family.depth) * family.depth;
            const auto chunks = divideUp(terms, chunkSize);
            const auto turns = static_cast<double>(divideUp(tiles * chunks, device.processors));
            const auto length = static_cast<double>(chunkSize);
            const auto share = static_cast<double>(chunks) * results / static_cast<double>(device.processors);
            const auto total = chunks > 1 ? totalStart + totalWork * share : 0;
            if (const auto time = start + wait * length + turns * (group + work * length) + total; time < shortest) {
                shortest = time;
                best = {family, chunkSize, chunks, tiles * chunks};
            }
            if (chunkSize == family.depth || turns > 4 || start + total > shortest)
                break;
        }
    }
    return best;
}

std::vector<TileFamily> familiesOf(TileArithmetic arithmetic)
{
    std::vector<TileFamily> families;
    for (const auto& candidate : candidatesFor(arithmetic))
        families.push_back(candidate.family);
    return families;
}

Tiling Tiler::choose(const ProductSize& size, TileArithmetic arithmetic)
{
    constexpr std::size_t mostKept = 4096;
    if (m_chosen.size() == mostKept)
        m_chosen.clear();
    const auto [entry, isNew] = m_chosen.try_emplace({{size.rows, size.columns, size.terms, size.batches}, arithmetic});
    if (isNew)
        entry->second = tilingFor(size, arithmetic, m_device);
    return entry->second;
}

} // namespace tensorscope::gpu
