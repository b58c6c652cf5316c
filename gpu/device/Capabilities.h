#pragma once

#include <cstdint>

namespace tensorscope::gpu {

/// What differs between the devices that Tensorscope can use.
struct Capabilities {
    bool int64 = false;
    bool float64 = false;
    /// How often one thread may go round its loops, all together. Software drivers silently end them after 65,535.
    std::int64_t loopTurns = 0;
};

} // namespace tensorscope::gpu
