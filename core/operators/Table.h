#pragma once

#include "core/operators/Formulas.h"
#include "core/operators/Registry.h"

/// What the vocabularies register their operators with.
namespace tensorscope {

/// Enters the operators of one vocabulary, for all its versions.
class OperatorTable {
public:
    /// `refine` applies the attributes that the whole vocabulary shares, before an operator's own Traits::refine.
    OperatorTable(Registry& registry, std::string vocabulary, Traits::Refinement refine = nullptr)
        : m_registry(registry), m_vocabulary(std::move(vocabulary)), m_refine(refine)
    {
    }

    void add(const std::string& name, Compute compute, Traits traits = {});
    Registry& registry() const { return m_registry; }

private:
    Registry& m_registry;
    std::string m_vocabulary;
    Traits::Refinement m_refine;
};

/// Reasons for Traits::withoutGradient.
constexpr std::string_view isRounded = "it is rounded, and a staircase is flat wherever it has a slope";
constexpr std::string_view onlyShapeCounts = "only its shape counts";

/// The traits of an operator that is one primitive, or is like it.
Traits elementwise(UnaryOp op);
Traits elementwise(BinaryOp op);
/// Those of one that works cell by cell, and has this rule.
Traits elementwise(const FormulaRow& formula = formulas::chainRule, Activation activation = Activation::None);

/// An attribute that is an integer or a number.
double numberIn(const Layer& layer, std::string_view attribute, double usual = 0);

/// A refinement for a layer that has another rule while it is trained.
template <const FormulaRow& row>
void whileTraining(const Layer& layer, Traits& traits)
{
    if (numberIn(layer, "training_mode") != 0 || numberIn(layer, "training") != 0
        || numberIn(layer, "is_training") != 0)
        traits.formula = &row;
}

/// For a normalisation in training that gives its next statistics as its second and third outputs.
std::vector<StatisticUpdate> followedStatistics(Graph& graph, Layer& layer, double momentum);

} // namespace tensorscope
