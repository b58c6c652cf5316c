#include "core/operators/tensorflow/Families.h"

namespace tensorscope::tensorflow {
namespace {

Tensor evenlySpaced(const Call& call)
{
    const auto start = reshape(call.input(0), {});
    const auto count = integerInput(call, 2);
    const auto steps = arange(count, start.dtype(), call.backend());
    return multiplyAdd(
        steps, (reshape(call.input(1), {}) - start) / std::max(static_cast<double>(count) - 1, 1.0), start);
}

} // namespace

void addGenerators(Table& table)
{
    for (const auto& [name, same] :
        {std::pair("RandomStandardNormal", "RandomNormal"), std::pair("RandomUniform", "RandomUniform")}) {
        const auto drawn = [rule = table.borrow(same)](const Call& call) {
            Attributes attributes{{"shape", call.integers(0)}};
            // TensorFlow writes 0 for no seed.
            if (const auto seed = call.attribute("seed", 0.0); seed != 0)
                attributes["seed"] = seed;
            return cast(rule(call, {}, attributes)[0], namedType(call, "dtype", DType::Float32));
        };
        table.add(name, drawn, {.hostInputs = {0}, .mapsFloats = false, .onHost = true, .draws = true});
    }
    // A reader makes a weight of every constant but those in a branch, which must pass on that it is not taken.
    table.add(
        "Const", [](const Call& call) { return call.input(0); }, {.kind = OpKind::Identity, .takesWeights = true});
    table.add("Fill", [](const Call& call) { return broadcastTo(reshape(call.input(1), {}), call.integers(0)); },
        {.hostInputs = {0}, .placesValues = true});
    table.add("LinSpace", evenlySpaced, {.hostInputs = {2}});
    table.add(
        "OnesLike", [](const Call& call) { return fullLike(call.input(0), 1); }, {.withoutGradient = onlyShapeCounts});
    table.add("Range", [rule = table.borrow("Range")](const Call& call) { return rule(call, allInputs(call)); },
        {.hostInputs = {0, 1, 2}, .mapsFloats = false});
    table.add(
        "ZerosLike", [](const Call& call) { return fullLike(call.input(0), 0); }, {.withoutGradient = onlyShapeCounts});
}

} // namespace tensorscope::tensorflow
