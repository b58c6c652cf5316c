#pragma once

#include <array>
#include <cstdint>

namespace tensorscope::gpu {

enum class MatrixExtension : std::uint8_t { None, Nv, Khr };

/// What differs between the devices that Tensorscope can use.
struct Capabilities {
    bool int64 = false;
    bool float64 = false;
    /// How often one thread may go round its loops, all together. Software drivers silently end them after 65,535, and
    /// on hardware no other thread can shorten its wait.
    std::int64_t loopTurns = 0;
    /// The work of one submission, in the units of Effort: a small part of what a display's watchdog allows.
    double batchWork = 0;
    /// The size of the full subgroups that a pipeline can be promised; 0 if it cannot.
    std::uint32_t subgroupSize = 0;
    /// Whether products find their addresses with int64, which is quicker. The next two come only with it.
    bool wideAddresses = false;
    /// Dot products of four packed bytes.
    bool byteDots = false;
    /// Cooperative matrices of float16 that are summed in float32, and 48 KiB of shared memory.
    MatrixExtension matrices = MatrixExtension::None;
    /// Their rows, columns and terms. A subgroup has a thread for every eight results.
    std::array<std::uint32_t, 3> matrixSizes{};
    /// Whether its own conversions of float16 round to even and keep subnormal numbers, as Vulkan does not promise.
    bool exactHalves = false;
    /// The multiprocessors that groups are dealt out to, or a guess where the driver does not tell.
    std::int64_t processors = 64;
};

} // namespace tensorscope::gpu
