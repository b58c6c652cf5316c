#include "core/trace/TraceOperators.h"

#include "core/autodiff/Walker.h"
#include "core/debug/Run.h"
#include "core/operators/Table.h"
#include "core/tensor/Operations.h"

#include <algorithm>

namespace tensorscope {

namespace {

Tensor gradientOfBody(const Call& call)
{
    std::vector inputs(call.inputs().begin(), call.inputs().end());
    const bool differentiable = std::ranges::any_of(inputs, [](const Tensor& x) { return x && x.node(); });
    // The other inputs may have been made of this one, and a node of its own keeps their share out.
    const auto& given = call.input(0);
    const auto x = inputs[0] = given.node() ? withOwnHistory(given) : given.requiringGradient();
    return backward(call.runBody("function", inputs).at(0), {{x}, differentiable}).wrt(x);
}

/// The rule is used after the call has returned, and so runs its subgraph by itself.
OwnRule ruleOfBody(const Call& call, std::size_t arguments, const std::weak_ptr<const Registry>& registry)
{
    return [body = call.layer().body("rule"), backend = call.backend().shared_from_this(), registry = registry.lock(),
               others =
                   std::vector(call.inputs().begin() + static_cast<std::ptrdiff_t>(arguments), call.inputs().end())](
               std::span<const Tensor> inputs, std::size_t slot, const Tensor& result, const Tensor& upstream) {
        std::vector given(inputs.begin(), inputs.end());
        given.insert(given.end(), {result, upstream});
        given.insert(given.end(), others.begin(), others.end());
        if (!body || body->inputs.size() != given.size() || slot >= body->outputs.size())
            fail("its gradient rule cannot be traced if it takes numbers out of dy; write it with tensor operations");
        Feeds feeds;
        for (std::size_t i = 0; i < given.size(); ++i)
            feeds[body->inputs[i]] = given[i];
        Run run(std::make_shared<Program>(std::make_shared<Model>(Model{.graph = *body}), registry, backend), feeds,
            {.histories = true});
        run.advance();
        if (const auto& failures = run.recordSoFar().failures; !failures.empty())
            fail("in its rule, {}", failures.front().message);
        return run.tensor(body->outputs[slot]);
    };
}

Tensor functionWithRule(const Call& call, const std::weak_ptr<const Registry>& registry)
{
    std::vector<Tensor> plain;
    for (std::size_t i = 0; i < call.inputs().size(); ++i)
        plain.push_back(call.input(i).detached());
    const auto arguments = std::min(static_cast<std::size_t>(call.attribute("arguments", 1)), plain.size());
    return withOwnRule(call.runBody("forward", plain).at(0), call.inputs().first(arguments),
        std::make_shared<OwnRule>(ruleOfBody(call, arguments, registry)));
}

Results withConversions(const Compute& compute, const Call& call)
{
    if (!call.hasAttribute(conversionsKey))
        return compute(call);
    const auto types = call.required<std::vector<std::string>>(conversionsKey);
    std::vector inputs(call.inputs().begin(), call.inputs().end());
    for (std::size_t slot = 0; slot < std::min(types.size(), inputs.size()); ++slot) {
        if (const auto dtype = dtypeNamed(types[slot]); dtype && inputs[slot])
            inputs[slot] = cast(inputs[slot], *dtype);
    }
    auto layer = call.layer();
    layer.attributes.erase(conversionsKey);
    return compute(Call(layer, inputs, call.backend(), {}, call.stream()));
}

} // namespace

Tensor withOwnHistory(const Tensor& x)
{
    return recorded(x.detached(), primitive::Reshape(), {&x, 1});
}

std::shared_ptr<const Registry> operatorsForTraces()
{
    auto registry = std::make_shared<Registry>();
    for (const auto* standard : standardOperators()->all()) {
        auto entry = *standard;
        entry.compute = [standard](const Call& call) { return withConversions(standard->compute, call); };
        registry->add(std::move(entry));
    }
    addDetach(*registry);
    OperatorTable table(*registry, std::string(traceVocabulary));
    table.add("Gradient", gradientOfBody);
    table.add("Function",
        [weak = std::weak_ptr<const Registry>(registry)](const Call& call) { return functionWithRule(call, weak); });
    return registry;
}

} // namespace tensorscope
