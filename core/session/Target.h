#pragma once

#include "core/backward/Objective.h"
#include "core/formats/Labels.h"

namespace tensorscope {

/// What a person asks a backward pass to differentiate. The first of these that is set counts. With none it is the
/// model's own loss, or else as usualObjective().
struct Target {
    std::optional<Objective> objective;
    /// Upstream gradients, each as [NAME=]FILE.
    std::vector<std::string> seeds;
    /// The mean squared error against [NAME=]FILE.
    std::string expected;
    /// The cross-entropy for a class, by its number or name.
    std::string label;
    /// A class's score.
    std::optional<std::int64_t> ofClass;
    /// As objectiveOfCells() reads them. With a class, it is the tensor of scores.
    std::string cells;

    /// The tensor that is meant where none is named: `cells` is then only an index. A file goes to it if it is of that
    /// size, and else to the one output that is.
    ValueId tensor = noValue;
    /// In place of the model's own class names.
    std::optional<Labels> labels;

    /// Whether none of them is set.
    bool isDefault() const
    {
        return !objective && seeds.empty() && expected.empty() && label.empty() && !ofClass && cells.empty()
            && tensor == noValue;
    }
};

/// The run must have finished. `loss` is the model's own, or noValue.
Objective objectiveOf(const Target& target, Run& run, ValueId loss = noValue);

} // namespace tensorscope
