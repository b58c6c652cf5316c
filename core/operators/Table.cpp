#include "core/operators/Table.h"

#include "core/graph/Edits.h"

namespace tensorscope {
namespace {

decltype(Traits::formula) usualFormulaOf(OpKind kind, const std::string& name)
{
    const std::map<OpKind, decltype(Traits::formula)> ofKinds{{OpKind::Identity, &formulas::identity},
        {OpKind::Detach, &formulas::detach}, {OpKind::Cast, "Cast"}, {OpKind::Reshape, "Reshape"},
        {OpKind::Transposition, "Transpose"}, {OpKind::Concatenation, "Concat"}, {OpKind::Lookup, "Gather"}};
    return ofKinds.contains(kind) ? ofKinds.at(kind) : primitiveFormula(name);
}

} // namespace

void OperatorTable::add(const std::string& name, Compute compute, Traits traits)
{
    using enum OpKind;
    if (traits.formula == Traits().formula)
        traits.formula = usualFormulaOf(traits.kind, name);
    traits.takesWeights |= traits.isAnyOf({MatrixProduct, Convolution, Normalisation, Recurrence});
    traits.keepsScale |= traits.isAnyOf({Identity, Reshape, Transposition, Lookup});
    traits.absorbsInfinity |= traits.isAnyOf({ShapeQuery, Attention});
    traits.detaches |= traits.kind == Detach;
    traits.quantises |= traits.isAnyOf({Quantisation, Dequantisation});
    traits.takesSettings |= traits.isAnyOf({Cast, Quantisation, Dequantisation});
    m_registry.add({std::move(traits), m_vocabulary, name, 1, std::move(compute), m_refine});
}

Traits elementwise(UnaryOp op)
{
    using enum UnaryOp;
    return {.kind = OpKind::Elementwise,
        .formula = primitiveFormula(nameOf(Kernel(primitive::Unary{op}))),
        .activation = op == Relu ? Activation::Rectifier
            : op == Sigmoid      ? Activation::Sigmoid
            : op == Tanh         ? Activation::Tanh
                                 : Activation::None,
        .withoutGradient = op == Floor || op == Ceil || op == Round || op == Sign ? isRounded : "",
        .mapsFloats = op != Not && op != IsNan && op != IsInf,
        .absorbsInfinity = op == Exp || op == IsNan || op == IsInf};
}

Traits elementwise(BinaryOp op)
{
    using enum BinaryOp;
    const bool compares = op == Equal || op == Less || op == LessEqual;
    return {.kind = OpKind::Elementwise,
        .formula = primitiveFormula(nameOf(Kernel(primitive::Binary{op}))),
        .arithmetic = op,
        .mapsFloats = !compares && op != And && op != Or && op != Xor,
        .takesSettings = op == Power,
        .absorbsInfinity = compares || op == Maximum};
}

Traits elementwise(const FormulaRow& formula, Activation activation)
{
    return {.kind = OpKind::Elementwise, .formula = &formula, .activation = activation};
}

double numberIn(const Layer& layer, std::string_view attribute, double usual)
{
    const auto whole = attributeIn<std::int64_t>(layer.attributes, attribute);
    return whole ? static_cast<double>(*whole) : attributeIn<double>(layer.attributes, attribute).value_or(usual);
}

std::vector<StatisticUpdate> followedStatistics(Graph& graph, Layer& layer, double momentum)
{
    layer.outputs.resize(std::max<std::size_t>(layer.outputs.size(), 3), noValue);
    std::vector<StatisticUpdate> updates;
    for (const auto& [output, name] : {std::pair(1, "/next_mean"), std::pair(2, "/next_variance")}) {
        auto& next = layer.outputs[output];
        next = next != noValue ? next : addValue(graph, layer.name + name);
        updates.push_back(
            {layer.inputs[2 + output], [next](const auto& tensorOf) { return tensorOf(next); }, momentum});
    }
    return updates;
}

} // namespace tensorscope
