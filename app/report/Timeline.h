#pragma once

#include "core/backward/BackwardRun.h"
#include "core/session/Analysis.h"

namespace tensorscope {

/// A stretch of time that a layer took, or that a group's layers took one after another.
struct TimeSpan {
    EntryId entry = noEntry;
    double start = 0;
    double end = 0;
};

/// Layers end to end in the order in which they ran, in milliseconds, with their groups above them.
struct Timeline {
    std::vector<TimeSpan> layers;
    std::vector<std::vector<TimeSpan>> groups; ///< by depth, outermost first

    double length() const { return layers.empty() ? 0 : layers.back().end; }
    void append(const Outline& outline, EntryId layer, double milliseconds);
};

Timeline timelineOf(const Analysis& analysis, const RunRecord& record);
Timeline timelineOf(const Analysis& analysis, const BackwardRecord& record);

} // namespace tensorscope
