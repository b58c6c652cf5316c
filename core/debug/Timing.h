#pragma once

#include "core/debug/Run.h"

#include <algorithm>

namespace tensorscope {

/// A layer's times over several runs, in milliseconds.
struct Spread {
    double median = 0;
    double fastest = 0;
    double slowest = 0;
    /// Half the distance between the quartiles.
    double deviation = 0;
};

/// Of at least one time.
Spread spreadOf(std::vector<double> times);

/// What a run comes to when nobody looks at its layers.
struct Fusion {
    std::size_t kernels = 0;
    std::size_t unfusedKernels = 0;
    double milliseconds = 0; ///< by the wall's clock, until the device has finished
};

/// Makes several runs, the last few of which are timed. Nothing for a program that cannot be replayed.
std::optional<Fusion> timeFused(const std::shared_ptr<Program>& program, const Feeds& feeds);

struct Timing {
    int runs = 0;
    std::vector<Spread> layers;
    Spread total; ///< of each run's sum
    std::optional<Fusion> fusion; ///< nothing for a run that has no plan

    /// Puts each median in the place of a single run's time.
    void applyTo(RunRecord& record) const;
};

/// Times the layers of a program that has run before, so that nothing is compiled, loaded or packed. It makes one run
/// that does not count, to fill the caches, then at least one, and goes on up to `mostRuns` while `goesOn` says so.
Timing timeLayers(
    const std::shared_ptr<Program>& program, const Feeds& feeds, int mostRuns, const std::function<bool()>& goesOn);

/// The most that a backend was seen to do in a second: FLOPs in a large matrix product, and bytes in a long sum.
struct Roofline {
    double flops = 0;
    double bytes = 0;

    /// The FLOPs a second that work of so many FLOPs a byte could reach.
    double at(double intensity) const { return std::min(flops, intensity * bytes); }
};

/// Takes a few tenths of a second.
Roofline measureRoofline(Backend& backend);

/// Which limit a layer is nearer to, and the share of it that the layer reaches.
struct Limit {
    bool isMemory = false;
    double share = 0;
};

/// Of a layer that took some time.
Limit limitOf(const Roofline& roof, double flops, double bytes, double milliseconds);

} // namespace tensorscope
