#pragma once

#include "core/backward/Objective.h"

namespace tensorscope {

/// The regularisers and constraints that a Keras model puts on its weights.
class Restraints {
public:
    explicit Restraints(const Graph& graph) { addFrom(graph, graph); }

    /// Fails, naming the layer, if there is one that cannot be applied.
    void expectKnown() const;
    /// The terms that the regularisers add to the loss.
    const std::vector<Objective::Term>& penalties() const { return m_penalties; }
    /// A weight's values after a step, brought back within its constraint.
    Tensor constrained(ValueId weight, const Tensor& values) const;

private:
    void addFrom(const Graph& graph, const Graph& outermost);

    std::vector<Objective::Term> m_penalties;
    std::map<ValueId, std::vector<double>> m_constraints;
    std::string m_unknown;
};

} // namespace tensorscope
