#include "core/operators/keras/Families.h"

// Layers that hold other layers.
namespace tensorscope::keras {
namespace {

std::vector<Tensor> resultsOfLayer(const Call& call, std::string_view name, std::span<const Tensor> inputs)
{
    auto results = call.runBody(name, inputs);
    if (results.empty())
        fail("its {} has no output", name);
    return results;
}

/// Runs its subgraph once, with the steps as part of the batch.
Tensor timeDistributed(const Call& call)
{
    const auto& x = call.input(0);
    auto shape = sizesBetween(x.shape(), 2, x.rank());
    shape.insert(shape.begin(), x.size(0) * x.size(1));
    const auto y = resultsOfLayer(call, "layer", std::array{reshape(x, shape)}).front();
    shape = sizesBetween(y.shape(), 1, y.rank());
    shape.insert(shape.begin(), {x.size(0), x.size(1)});
    return reshape(y, shape);
}

/// Its inputs are x, a mask if `has_mask` is set, and any initial states: first the forward layer's.
Results bidirectional(const Call& call)
{
    const auto inputs = allInputs(call);
    const auto shared = std::min<std::size_t>(call.attribute("has_mask", false) ? 2 : 1, inputs.size());
    const auto each = (inputs.size() - shared) / 2;
    const auto run = [&](std::string_view name, std::size_t first) {
        auto own = tensorflow::inputsBetween(call, 0, shared);
        for (const auto& state : tensorflow::inputsBetween(call, first, first + each))
            own.push_back(state);
        return resultsOfLayer(call, name, own);
    };
    const auto forward = run("forward_layer", shared);
    const auto backward = run("backward_layer", shared + each);
    const auto& a = forward.front();
    const auto b = call.attribute("return_sequences", false) ? flip(backward.front(), 1) : backward.front();
    const auto mode = choice(call, "merge_mode", {"none", "concat", "sum", "mul", "ave"});
    Results results{a, b};
    if (mode != "none")
        results = mode == "concat" ? concat({a, b}, -1) : mode == "mul" ? a * b : mode == "sum" ? a + b : (a + b) / 2;
    results.insert(results.end(), forward.begin() + 1, forward.end());
    results.insert(results.end(), backward.begin() + 1, backward.end());
    return results;
}

} // namespace

void addWrappers(Table& table)
{
    table.add("Bidirectional", bidirectional, {.kind = OpKind::Recurrence});
    table.add("TimeDistributed", timeDistributed, {.kind = OpKind::Map});
    // A nested model's layers lie in the graph itself. This one hands on their results under the model's name.
    for (const auto* name : {"Functional", "Model", "Sequential"})
        table.add(name, allInputs, {.kind = OpKind::Identity});
}

} // namespace tensorscope::keras
