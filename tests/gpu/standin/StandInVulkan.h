#pragma once

#include <atomic>
#include <cstdint>

namespace tensorscope::test {

/// What a stand-in for Vulkan's loader makes of the real devices. With all at 0 it only hands calls on, and counts.
struct StandIn {
    std::atomic<bool> isLost = false;
    /// Whether they call themselves integrated GPUs.
    std::atomic<bool> isHardware = false;
    std::atomic<std::uint32_t> addedToDriverVersion = 0;
    std::atomic<std::uint64_t> heapBytes = 0;
    /// What can really be allocated, as when other programs have the rest.
    std::atomic<std::uint64_t> freeBytes = 0;
    std::atomic<std::uint64_t> maxBufferSize = 0;
    /// Whether subgroups have a size that no pipeline can choose, and that is not the one that a shader expects.
    std::atomic<bool> variesSubgroups = false;
    /// Whether shaders subtract floats where they should add them.
    std::atomic<bool> spoilsSums = false;
    /// The code of a shader whose dispatches do nothing.
    std::atomic<const std::uint32_t*> idleShader = nullptr;

    std::atomic<std::int64_t> shaderModules = 0;
    std::atomic<std::int64_t> submissions = 0;
    std::atomic<std::int64_t> refusedAllocations = 0;
    std::atomic<std::uint64_t> largestBuffer = 0;
};

StandIn& standIn();
/// Sets all of it back to 0.
void resetStandIn();

} // namespace tensorscope::test
