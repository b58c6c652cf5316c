#include "core/operators/tflite/Families.h"

namespace tensorscope::tflite {
namespace {

/// Unlike TensorFlow's, a condition may have axes of size 1.
bool holds(const Tensor& condition)
{
    if (condition.size() != 1)
        fail("its condition must be one value, not {}", shapeText(condition.shape()));
    return condition.toData().at(0) != 0;
}

Results branch(const Call& call)
{
    return call.runBody(
        holds(call.input(0)) ? "then_branch" : "else_branch", onnx::inputsBetween(call, 1, call.inputs().size()));
}

Results loop(const Call& call)
{
    auto carried = allInputs(call);
    while (true) {
        const auto verdict = call.runBody("cond", carried);
        if (verdict.size() != 1)
            fail("its cond gives {} values, not one", verdict.size());
        if (!holds(verdict[0]))
            return carried;
        carried = call.runBody("body", carried);
    }
}

Results composite(const Call& call)
{
    return call.runBody("decomposition", allInputs(call));
}

} // namespace

void addControlFlow(Table& table)
{
    table.add("IF", branch, {.kind = OpKind::Branch}, branch);
    table.add("STABLEHLO_COMPOSITE", composite, {.kind = OpKind::Branch}, composite);
    table.add("WHILE", loop, {}, loop);
    // The reader gives these the variable's value in place of its handle.
    table.adoptForAllTypes("ASSIGN_VARIABLE", "Identity");
    table.adoptForAllTypes("READ_VARIABLE", "Identity");
}

} // namespace tensorscope::tflite
