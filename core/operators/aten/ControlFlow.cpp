#include "core/operators/Evaluation.h"
#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"
#include "core/tensor/MetaBackend.h"

#include <algorithm>

namespace tensorscope::aten {
namespace {

/// Where the condition is not known, as when only shapes are wanted, each result is chosen from both branches'.
Results eitherOfTwo(const Arguments& a, const std::vector<Tensor>& operands)
{
    auto results = a.call().runBody("true_fn", operands);
    const auto others = a.call().runBody("false_fn", operands);
    if (!std::ranges::equal(results, others, {}, &Tensor::type, &Tensor::type))
        throw ValuesUnknown();
    for (std::size_t i = 0; i < results.size(); ++i)
        results[i] = where(reshape(a.tensor("pred"), {}), results[i], others[i]);
    return results;
}

Results branched(const Arguments& a)
{
    const auto operands = a.tensors("operands");
    bool holds = false;
    try {
        holds = a.number("pred") != 0;
    } catch (const ValuesUnknown&) {
        return eitherOfTwo(a, operands);
    }
    return a.call().runBody(holds ? "true_fn" : "false_fn", operands);
}

Results looped(const Arguments& a)
{
    const auto others = a.tensors("additional_inputs");
    for (auto carried = a.tensors("carried_inputs");;) {
        auto given = carried;
        given.insert(given.end(), others.begin(), others.end());
        const auto verdict = a.call().runBody("cond_fn", given);
        if (verdict.size() != 1 || verdict[0].size() != 1)
            fail("a condition must be one value");
        if (verdict[0].toData().at(0) == 0)
            return carried;
        carried = a.call().runBody("body_fn", given);
    }
}

Tensor asserted(const Arguments& a)
{
    if (a.number("self") == 0)
        fail("{}", a.call().attribute("assert_msg", "an assertion failed"));
    return a.operand("self", DType::Bool);
}

/// A custom autograd.Function, whose forward pass has given the `results`. Its subgraph takes a gradient for each of
/// them and then what was `saved`, and gives one for each of the `inputs`.
Results withCustomBackward(const Arguments& a)
{
    auto results = a.wholeList("results");
    std::ranges::transform(results, results.begin(), &Tensor::detached);
    auto saved = a.tensors("saved");
    std::ranges::transform(saved, saved.begin(), &Tensor::detached);
    const auto body = a.call().required<std::shared_ptr<const Graph>>("backward");
    Results joined;
    for (std::size_t i = 0; i < results.size(); ++i) {
        const auto rule = [=, backend = a.backend().shared_from_this()](
                              auto, auto slot, const Tensor&, const Tensor& g) {
            std::vector<Tensor> given;
            for (const auto& result : results)
                given.push_back(given.size() == i ? g : fullLike(result, 0));
            given.insert(given.end(), saved.begin(), saved.end());
            const auto gradients = Evaluation(*backend).outputsOf(*body, given);
            if (slot >= gradients.size())
                fail("its backward gives no gradient for input {}", slot + 1);
            return gradients[slot];
        };
        joined.push_back(withOwnRule(results[i], a.tensors("inputs"), std::make_shared<OwnRule>(rule)));
    }
    return joined;
}

} // namespace

void addControlFlow(Table& table)
{
    table.add("cond(pred true_fn false_fn operands)", branched, {.kind = OpKind::Branch});
    table.add("while_loop(cond_fn body_fn carried_inputs additional_inputs)", looped);
    table.add("_assert_async _assert_scalar(self assert_msg)", asserted, {.mapsFloats = false, .onHost = true});
    table.add("autograd_function(inputs results saved backward function)", withCustomBackward,
        {.withoutGradient = "the function's own backward takes the place of these layers' gradients"});
}

} // namespace tensorscope::aten
