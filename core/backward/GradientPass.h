#pragma once

#include "core/backward/Objective.h"
#include "core/plan/Replayer.h"

namespace tensorscope {

/// Both passes for one objective, again and again with other feeds. Nothing looks into them, so they can be replayed.
class GradientPass {
public:
    struct Result {
        std::vector<Tensor> gradients; ///< by source
        std::vector<Tensor> outputs; ///< the graph's; empty where a layer has failed
    };

    GradientPass(std::shared_ptr<Program> program, Objective objective, std::vector<ValueId> sources)
        : m_program(std::move(program)), m_objective(std::move(objective)), m_sources(std::move(sources))
    {
    }

    Result run(const Feeds& feeds);

private:
    std::shared_ptr<Program> m_program;
    Objective m_objective;
    std::vector<ValueId> m_sources;
    Replayer m_replayer;
};

} // namespace tensorscope
