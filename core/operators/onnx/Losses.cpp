#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

namespace tensorscope::onnx {
namespace {

Tensor likelihoodLoss(const Call& call, const Tensor& logChances)
{
    const auto classes = logChances.size(1);
    auto shape = logChances.shape();
    shape.erase(shape.begin() + 1);
    expectShape(call, 1, shape);
    expectShape(call, 2, {classes});
    const auto& labels = call.input(1);
    const auto ignored = call.hasAttribute("ignore_index")
        ? equal(
              labels, Tensor::from(Data::of(Integers{call.required<std::int64_t>("ignore_index")}, {}), call.backend()))
        : full(shape, 0, DType::Bool, call.backend());
    const auto targets = checkedIndices(where(ignored, 0, labels), classes);
    const auto picked = where(ignored, 0, -squeeze(gather(logChances, unsqueeze(targets, {1}), 1), {1}));
    const auto weights =
        where(ignored, 0, call.hasInput(2) ? take(widened(call.input(2)), targets, 0) : fullLike(picked, 1));
    auto loss = picked * weights;
    const auto reduction = choice(call, "reduction", {"mean", "sum", "none"});
    if (reduction != "none")
        loss = sum(loss, allAxes(loss));
    if (reduction == "mean")
        loss = loss / sum(weights, allAxes(weights));
    return cast(loss, call.input(0).dtype());
}

Results crossEntropyLoss(const Call& call)
{
    const auto logChances = logSoftmax(widened(call.input(0)), 1);
    return {likelihoodLoss(call, logChances), cast(logChances, call.input(0).dtype())};
}

void chooseLossFormula(const Layer& layer, Traits& traits)
{
    if (attributeIn<std::string>(layer.attributes, "reduction").value_or("mean") == "mean" && layer.inputs.size() <= 2
        && !layer.attributes.contains("ignore_index"))
        traits.formula = &formulas::softmaxCrossEntropyLoss;
}

} // namespace

void addLosses(Table& table)
{
    table.add(
        "NegativeLogLikelihoodLoss", [](const Call& call) { return likelihoodLoss(call, widened(call.input(0))); });
    table.add("SoftmaxCrossEntropyLoss", crossEntropyLoss, {.refine = chooseLossFormula});
}

} // namespace tensorscope::onnx
