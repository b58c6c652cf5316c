#include "core/operators/keras/Families.h"

#include <algorithm>

// Layers of several inputs, and the operations that Keras records for arithmetic on its tensors and for masks.
namespace tensorscope::keras {
namespace {

/// A merging layer gives an input of lower rank axes after the batch. An operation, which has `function`, broadcasts.
Tensor combined(BinaryOp op, const Call& call)
{
    auto inputs = allInputs(call);
    std::size_t rank = call.input(0).rank();
    for (const auto& input : inputs)
        rank = std::max(rank, input.rank());
    Tensor result;
    for (auto& input : inputs) {
        while (!call.hasAttribute("function") && input.rank() > 0 && input.rank() < rank)
            input = unsqueeze(input, {1});
        result = result ? binary(op, result, input) : input;
    }
    return result;
}

Tensor dotProduct(const Call& call)
{
    const auto axes = forEachAxis(call, "axes", 2, -1);
    std::array<Tensor, 2> sides;
    Shape shape{call.input(0).size(0)};
    for (const auto side : {0, 1}) {
        if (resolveAxis(axes[side], call.input(side).rank()) == 0)
            fail("it cannot sum over the batch");
        auto x = moveAxis(call.input(side), axes[side], -1);
        if (call.attribute("normalize", false))
            x = x / sqrt(maximum(sum(x * x, {-1}, true), call.attribute("epsilon", 1e-12)));
        const auto kept = sizesBetween(x.shape(), 1, x.rank() - 1);
        shape.insert(shape.end(), kept.begin(), kept.end());
        sides[side] = reshape(x, {x.size(0), elementCount(kept), x.size(-1)});
    }
    shape.resize(std::max<std::size_t>(shape.size(), 2), 1);
    return reshape(matmul(sides[0], transpose(sides[1])), shape);
}

Tensor anyAlongAxes(const Call& call)
{
    const auto& x = call.input(0);
    return reduce(ReduceOp::Maximum, cast(x, DType::Bool), integerList(call, "axis", allAxes(x)),
        call.attribute("keepdims", false));
}

constexpr std::pair<const char*, BinaryOp> merges[]{{"Add", BinaryOp::Add}, {"LogicalAnd", BinaryOp::And},
    {"LogicalOr", BinaryOp::Or}, {"Maximum", BinaryOp::Maximum}, {"Minimum", BinaryOp::Minimum},
    {"Multiply", BinaryOp::Multiply}, {"Subtract", BinaryOp::Subtract}};

/// The primitives' rules for a sum and a product are for two inputs.
void chooseMergeFormula(const Layer& layer, Traits& traits)
{
    if (layer.inputs.size() != 2 && (traits.arithmetic == BinaryOp::Add || traits.arithmetic == BinaryOp::Multiply))
        traits.formula = traits.arithmetic == BinaryOp::Add ? &formulas::sum : &formulas::chainRule;
}

} // namespace

void addMerges(Table& table)
{
    for (const auto& [name, op] : merges) {
        auto traits = elementwise(op);
        traits.refine = chooseMergeFormula;
        table.add(name, [op = op](const Call& call) { return combined(op, call); }, traits);
    }
    table.add("Any", anyAlongAxes, {.mapsFloats = false});
    table.add(
        "Average",
        [](const Call& call) { return combined(BinaryOp::Add, call) / static_cast<double>(call.inputs().size()); },
        elementwise(formulas::mean));
    table.add("Concatenate", [](const Call& call) { return concat(allInputs(call), call.attribute("axis", -1)); },
        {.kind = OpKind::Concatenation});
    table.add("Dot", dotProduct, {.kind = OpKind::MatrixProduct});
    table.add(
        "NotEqual", [](const Call& call) { return unary(UnaryOp::Not, equal(call.input(0), call.input(1))); },
        elementwise(BinaryOp::Equal));
    table.add(
        "TrueDivide", [](const Call& call) { return floatingInput(call) / call.input(1); },
        elementwise(BinaryOp::Divide));
}

} // namespace tensorscope::keras
