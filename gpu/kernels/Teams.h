#pragma once

#include "gpu/kernels/Launcher.h"

#include <algorithm>
#include <bit>

namespace tensorscope::gpu {

/// How lines are shared out: each is cut into chunks, and a team of lanes (shaders/include/team.glsl) takes a chunk.
/// It depends on shapes alone, so the order of a sum, and with it the result's bits, is the same on every run.
struct Teams {
    std::int64_t lanes = 1;
    std::int64_t chunkSize = 0;
    std::int64_t chunks = 1;

    std::int64_t groupsFor(std::int64_t lines) const { return divideUp(lines * chunks * lanes, groupSize); }
    Effort effort() const { return effortOf(divideUp(chunkSize, lanes)); }
};

/// The program of a shader with teams. Without subgroups of a known size they add up in shared memory alone.
inline Program inTeams(const Launcher& gpu, const Program& program)
{
    return program.withSubgroups(gpu.capabilities().subgroupSize);
}

/// Enough threads to keep a large GPU busy.
constexpr std::int64_t busyThreads = 65536;

/// The lanes for lines that are not cut. If a line's elements are not neighbours in memory, the lines themselves
/// probably are, and then a thread each is best as long as there are enough.
inline std::int64_t lanesFor(std::int64_t lines, std::int64_t lineSize, bool adjacent)
{
    const auto toFill = divideUp(busyThreads, lines);
    const auto wanted = std::max({adjacent ? std::int64_t{32} : 1, toFill, divideUp(lineSize, 1024)});
    const auto useful = std::clamp(std::min(wanted, lineSize / 4), std::int64_t{1}, groupSize);
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(useful)));
}

/// Cuts lines where a lane would have too much to do: beside few others, or for an accurate sum and a short loop.
inline Teams teamsFor(std::int64_t lines, std::int64_t lineSize, bool adjacent)
{
    const auto lanes = lanesFor(lines, lineSize, adjacent);
    const auto perLane = std::clamp<std::int64_t>(lines * lineSize / busyThreads, 64, 1024);
    const auto chunks = std::max<std::int64_t>(divideUp(lineSize, lanes * perLane), 1);
    return {lanes, divideUp(lineSize, chunks), chunks};
}

} // namespace tensorscope::gpu
