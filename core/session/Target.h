#pragma once

#include "core/formats/Labels.h"
#include "core/language/Logits.h"

namespace tensorscope {

/// What a person asks a backward pass to differentiate. The first of these that is set counts. With none it is the
/// model's own loss, the best next token's logit, or else as usualObjective().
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
    /// The logit of a next token, less another's: by their texts, or else their ids.
    std::string token;
    std::string minus;
    TokenTarget ids;

    bool namesToken() const { return !token.empty() || !minus.empty() || ids.token >= 0 || ids.minus >= 0; }
    /// Whether none of them is set.
    bool isDefault() const
    {
        return !objective && seeds.empty() && expected.empty() && label.empty() && !ofClass && cells.empty()
            && tensor == noValue && !namesToken();
    }
};

/// With the ids of its texts. Fails for one that is not one token.
TokenTarget tokenTargetOf(const Target& target, const Model& model);

/// The run must have finished. `loss` is the model's own, or noValue, and `inputs` are the run's.
Objective objectiveOf(const Target& target, Run& run, ValueId loss = noValue, const PreparedInputs& inputs = {});

} // namespace tensorscope
