#pragma once

#include "app/media/Plot.h"
#include "core/session/Session.h"

namespace tensorscope {

/// For one input. Figures are empty until the step is taken, and the check until the input's gradient is complete.
struct ScalarTerm {
    std::string name;
    std::shared_ptr<const Plot> plot;
    std::string product;
    std::string result;
    std::string check;
    bool agrees = false;
    bool differs = false;
};

/// The chain rule in figures, for a backward step whose operands are all single numbers; else none. The analyser
/// lends its operators and its host.
std::vector<ScalarTerm> chainRuleOf(Session& session, const Snapshot& snapshot, LayerId id, const Analyser& analyser);

} // namespace tensorscope
