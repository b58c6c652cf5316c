#pragma once

#include "app/cli/Job.h"
#include "core/debug/Timing.h"
#include "core/diagnose/Problems.h"
#include "core/formats/Labels.h"
#include "core/formats/Profile.h"
#include "core/inspect/Prediction.h"

namespace tensorscope::cli {

/// Problems as `run` and `grad` give them: in JSON, and as rows of two columns.
Json problemsJson(const Graph& graph, const std::vector<Problem>& problems);
std::vector<Row> problemRows(const Graph& graph, const std::vector<Problem>& problems);

/// What `run` found, in each of the forms that it prints and saves.
struct RunReport {
    Job& job;
    RunRecord record;
    double wallMilliseconds = 0;
    Labels labels;
    std::vector<ClassScore> prediction;
    std::map<ValueId, std::int64_t> saturated; ///< of each quantised result
    std::vector<Problem> problems;
    std::optional<Timing> timing; ///< whose medians the record has
    std::optional<Roofline> roof;
    std::optional<ForeignProfile> profile;

    Json toJson() const;
    /// `sums` is "module" or "operator" for those in place of the layers.
    void print(std::string_view sums) const;
};

} // namespace tensorscope::cli
