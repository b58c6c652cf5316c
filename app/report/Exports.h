#pragma once

#include "core/session/Facts.h"

namespace tensorscope {

/// Every layer's figures as CSV, with a heading row. Text that a spreadsheet would take for a formula gets an
/// apostrophe before it. Without a run, it has what shape inference knows.
std::string layerCsv(const Analysis& analysis, const RunRecord* run, const BackwardSnapshot* backprop);

/// Chrome's trace format: the layers end to end, and after them the steps of a backward pass if there is one.
std::string chromeTrace(
    const Graph& graph, const RunRecord& run, const BackwardSnapshot* backprop, const DeviceInfo& device);

} // namespace tensorscope
