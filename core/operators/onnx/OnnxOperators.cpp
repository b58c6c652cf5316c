#include "core/operators/onnx/OnnxOperators.h"

#include "core/operators/onnx/Families.h"
#include "core/operators/onnx/Quantised.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::string_view withoutFloats[]{"And", "ArgMax", "ArgMin", "BitShift", "BitwiseAnd", "BitwiseNot",
    "BitwiseOr", "BitwiseXor", "BlackmanWindow", "Constant", "ConstantOfShape", "ConvInteger", "Equal", "Greater",
    "GreaterOrEqual", "HammingWindow", "HannWindow", "IsInf", "IsNaN", "Less", "LessOrEqual", "MatMulInteger",
    "MelWeightMatrix", "Multinomial", "NonMaxSuppression", "NonZero", "Not", "OptionalHasElement", "Or", "Pack",
    "RandomNormal", "RandomUniform", "Range", "SequenceEmpty", "SequenceLength", "Shape", "Size", "Unpack", "Xor"};

constexpr std::string_view workedOnHost[]{"BlackmanWindow", "HammingWindow", "HannWindow", "MelWeightMatrix",
    "NonMaxSuppression", "NonZero", "Pack", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike",
    "Shape", "Size", "Unique", "Unpack"};

std::string whyWithoutGradient(std::string_view name)
{
    if (name == "Ceil" || name == "Floor" || name == "Round" || name == "Sign")
        return "it is rounded, and a staircase is flat wherever it has a slope";
    if (name == "Hardmax")
        return "only the position of the greatest value counts, and a small change leaves that as it is";
    if (name == "QuantizeLinear" || name.starts_with("QLinear"))
        return std::string(onnx::roundedToIntegers);
    if (name == "EyeLike" || name == "RandomNormalLike" || name == "RandomUniformLike")
        return "only its shape counts";
    if (name == "Bernoulli")
        return "a draw is 0 or 1, and a small change of its chance leaves that as it is";
    if (name == "BitCast")
        return "it reads bits, not numbers";
    return {};
}

} // namespace

void onnx::Table::add(
    const std::string& name, std::function<Results(const Call&)> compute, std::vector<std::size_t> hostInputs)
{
    m_registry.add({"onnx", name, 1, std::move(compute), std::move(hostInputs), whyWithoutGradient(name),
        std::ranges::count(withoutFloats, name) == 0, std::ranges::count(workedOnHost, name) > 0});
}

void addOnnxOperators(Registry& registry)
{
    using namespace onnx;
    Table table(registry);
    for (const auto add : {addActivations, addArithmetic, addAttention, addContainers, addControlFlow, addDeterminant,
             addDraws, addEinsum, addGenerators, addIndexing, addLosses, addNormalizations, addPacking, addPlacements,
             addPooling, addProducts, addQuantisers, addRecurrences, addReductions, addRegions, addResizing,
             addSelections, addShapes, addSlicing, addSpectra, addWarps, addWithdrawn})
        add(table);
}

} // namespace tensorscope
