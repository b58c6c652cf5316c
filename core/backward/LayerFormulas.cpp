#include "core/backward/LayerFormulas.h"

#include "core/operators/Formulas.h"
#include "core/operators/Traits.h"

namespace tensorscope {

Formula formulaOf(const Layer& layer)
{
    const auto traits = traitsOf(layer);
    const auto* primitive = std::get_if<std::string_view>(&traits.formula);
    const auto* row = primitive != nullptr ? primitiveFormula(*primitive) : std::get<const FormulaRow*>(traits.formula);
    auto formula = (row != nullptr ? *row : formulas::chainRule).forInputs(layer.operands().size());
    formula.title = layer.op;
    if (layer.inputs.size() < 3 && formula.forward.ends_with(" + b") && !traits.arithmetic)
        formula.forward.resize(formula.forward.size() - 4);
    return formula;
}

} // namespace tensorscope
