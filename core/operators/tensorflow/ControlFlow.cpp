#include "core/operators/tensorflow/Families.h"
#include "core/tensor/Sequences.h"

#include <algorithm>

namespace tensorscope::tensorflow {
namespace {

/// A scalar is true unless it is 0, and any other tensor unless it is empty.
bool isTrue(const Tensor& condition)
{
    return condition.rank() == 0 ? condition.toData().at(0) != 0 : condition.size() > 0;
}

std::vector<Tensor> afterFirst(const Call& call)
{
    return inputsBetween(call, 1, call.inputs().size());
}

Results switched(const Call& call)
{
    const auto untaken = emptyOptional(call.backend().host());
    return integerInput(call, 1) != 0 ? Results{untaken, call.input(0)} : Results{call.input(0), untaken};
}

Results merged(const Call& call)
{
    const auto inputs = allInputs(call);
    const auto taken = std::ranges::find_if_not(inputs, isEmptyOptional);
    if (taken == inputs.end())
        return {call.input(0), call.input(0)};
    return {*taken, onHost(call, {taken - inputs.begin()}, {})};
}

Results repeated(const Call& call)
{
    auto carried = allInputs(call);
    while (true) {
        const auto verdict = call.runBody("cond", carried);
        if (verdict.size() != 1)
            fail("its cond gives {} values, not one", verdict.size());
        if (!isTrue(verdict[0]))
            return carried;
        carried = call.runBody("body", carried);
    }
}

/// An index that names no branch takes the last.
Results chosenCase(const Call& call)
{
    const auto count = std::ssize(call.layer().bodyNames());
    const auto index = integerInput(call, 0);
    return call.runBody(fmt::format("branches_{}", index >= 0 && index < count ? index : count - 1), afterFirst(call));
}

Tensor asserted(const Call& call)
{
    if (integerInput(call, 0) == 0)
        fail("the model's own assertion does not hold");
    return call.input(0);
}

} // namespace

void addControlFlow(Table& table)
{
    const auto branch = [](const Call& call) {
        return call.runBody(isTrue(call.input(0)) ? "then_branch" : "else_branch", afterFirst(call));
    };
    for (const std::string prefix : {"", "Stateless"}) {
        table.add(prefix + "Case", chosenCase, {.kind = OpKind::Branch});
        table.add(prefix + "If", branch, {.kind = OpKind::Branch});
        table.add(prefix + "While", repeated);
    }
    for (const auto* name : {"PartitionedCall", "StatefulPartitionedCall"})
        table.add(name, [](const Call& call) { return call.runBody("f", allInputs(call)); }, {.kind = OpKind::Branch});
    table.add("Assert", asserted, {.hostInputs = {0}, .mapsFloats = false});
    table.add("Merge", merged);
    table.add("NoOp", [](const Call& call) { return onHost(call, {1}, {}, DType::Bool); }, {.mapsFloats = false});
    table.add("Switch", switched, {.hostInputs = {1}});
}

} // namespace tensorscope::tensorflow
