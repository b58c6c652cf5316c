#include "core/operators/onnx/Draws.h"

#include "core/graph/Edits.h"
#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"
#include "core/tensor/Backend.h"
#include "core/tensor/Random.h"

#include <bit>

namespace tensorscope::onnx {
namespace {

/// The layer's seed, or else a hash of its name, so that it draws the same in every run and unlike its neighbours.
std::uint64_t layerSeed(const Call& call)
{
    if (call.hasAttribute("seed"))
        return std::bit_cast<std::uint64_t>(call.required<double>("seed"));
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char letter : call.layer().name)
        hash = (hash ^ letter) * 0x100000001b3;
    return hash;
}

/// Drawn on the host, so that every backend gets the same numbers.
template <typename Draw>
Tensor drawn(const Call& call, const Shape& shape, DType dtype, const Draw& draw)
{
    if (wantsOnlyShapes(call))
        return full(shape, 0, dtype, call.backend());
    expectRoomForTable(call.backend(), shape);
    ++call.backend().draws();
    Random random(call.stream() == 0 ? layerSeed(call) : substream(call.stream(), {}, layerSeed(call)));
    Data data(DType::Float64, shape);
    for (auto& value : data.writableValues<double>())
        value = draw(random);
    return Tensor::from(data.converted(dtype), call.backend().host());
}

TensorType drawnType(const Call& call)
{
    if (call.layer().op.ends_with("Like"))
        return {typeAttribute(call, "dtype", call.input(0).dtype()), call.input(0).shape()};
    return {typeAttribute(call, "dtype", DType::Float32), call.required<Integers>("shape")};
}

Tensor randomNormal(const Call& call)
{
    const auto [dtype, shape] = drawnType(call);
    const auto centre = call.attribute("mean", 0.0);
    const auto scale = call.attribute("scale", 1.0);
    return drawn(call, shape, dtype, [&](Random& random) { return centre + scale * random.normal(); });
}

Tensor randomUniform(const Call& call)
{
    const auto [dtype, shape] = drawnType(call);
    const auto low = call.attribute("low", 0.0);
    const auto high = call.attribute("high", 1.0);
    return drawn(call, shape, dtype, [&](Random& random) { return low + (high - low) * random.uniform(); });
}

Tensor bernoulli(const Call& call)
{
    const auto& chances = call.input(0);
    return cast(less(drawnFractions(call, chances.shape()), chances), typeAttribute(call, "dtype", chances.dtype()));
}

/// The greatest of the logits, each with Gumbel noise added, is a draw from their softmax.
Tensor multinomial(const Call& call)
{
    expectRank(call, 0, 2);
    const auto logits = asFloating(call.input(0));
    const auto noise = drawn(call, {logits.size(0), call.attribute("sample_size", 1), logits.size(1)}, logits.dtype(),
        [](Random& random) { return -std::log(-std::log(random.uniform())); });
    return cast(argMaximum(unsqueeze(logits, {1}) + noise, 2), typeAttribute(call, "dtype", DType::Int32));
}

Results dropout(const Call& call)
{
    const auto& x = call.input(0);
    const bool trains = call.hasInput(2) && integerInput(call, 2) != 0;
    const double ratio = !trains ? 0 : call.hasInput(1) ? numberInput(call, 1) : 0.5;
    if (!(ratio >= 0 && ratio < 1))
        fail("the ratio must be at least 0 and below 1, not {}", ratio);
    if (ratio > 0) {
        const auto kept = greaterEqual(drawnFractions(call, x.shape()), ratio);
        return {cast(where(kept, widened(x) / (1 - ratio), 0), x.dtype()), kept};
    }
    if (!call.wantsOutput(1))
        return x;
    return {x, full(x.shape(), 1, call.version() < 10 ? x.dtype() : DType::Bool, call.backend())};
}

std::vector<StatisticUpdate> setDropoutMode(Graph& graph, Layer& layer, Mode mode)
{
    // The operator goes by its third input. This says the same to those who see only the layer, as its formula does.
    layer.attributes["training_mode"] = std::int64_t{mode == Mode::Train};
    layer.inputs.resize(3, noValue);
    if (layer.inputs[1] == noValue) {
        const auto ratio = Data::scalar(numberIn(layer, "ratio", 0.5), DType::Float32);
        layer.inputs[1] = addValue(graph, layer.name + "/ratio", constantOf(ratio));
    }
    const auto trains = Data::scalar(mode == Mode::Train ? 1 : 0, DType::Bool);
    layer.inputs[2] = addValue(graph, layer.name + "/training", constantOf(trains));
    return {};
}

} // namespace

Tensor drawnFractions(const Call& call, const Shape& shape)
{
    return drawn(
        call, shape, DType::Float32, [](Random& random) { return std::floor(random.uniform() * 0x1p24) * 0x1p-24; });
}

void addDraws(Table& table)
{
    table.add("Bernoulli", bernoulli,
        {.withoutGradient = "a draw is 0 or 1, and a small change of its chance leaves that as it is", .draws = true});
    table.add("Dropout", dropout,
        {.kind = OpKind::Elementwise,
            .formula = &formulas::dropout,
            .hostInputs = {1, 2},
            .draws = true,
            .enterMode = setDropoutMode,
            .refine = whileTraining<formulas::dropoutTraining>});
    table.add("Multinomial", multinomial, {.mapsFloats = false, .draws = true});
    table.add("RandomNormal", randomNormal, {.mapsFloats = false, .onHost = true, .draws = true});
    table.add("RandomNormalLike", randomNormal, {.withoutGradient = onlyShapeCounts, .onHost = true, .draws = true});
    table.add("RandomUniform", randomUniform, {.mapsFloats = false, .onHost = true, .draws = true});
    table.add("RandomUniformLike", randomUniform, {.withoutGradient = onlyShapeCounts, .onHost = true, .draws = true});
}

} // namespace tensorscope::onnx
