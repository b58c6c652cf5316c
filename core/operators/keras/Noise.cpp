#include "core/operators/keras/Families.h"
#include "core/operators/onnx/Curves.h"
#include "core/operators/onnx/Draws.h"

#include <cmath>

// Layers that act only in training, which the attribute `training` says.
namespace tensorscope::keras {
namespace {

/// Numbers from one of ONNX's generators, by the layer's seed or else its name.
Tensor drawnBy(const tensorflow::OnnxRule& generator, const Call& call, const Shape& shape)
{
    tensorflow::Attributes attributes{{"shape", shape}};
    if (call.hasAttribute("seed"))
        attributes["seed"] = call.required<double>("seed");
    return cast(generator(call, {}, attributes)[0], floatingInput(call).dtype());
}

double rateOf(const Call& call, std::string_view attribute = "rate")
{
    const auto rate = call.required<double>(attribute);
    if (!(rate >= 0 && rate < 1))
        fail("the rate must be at least 0 and below 1, not {}", rate);
    return rate;
}

/// What is dropped together has one draw.
Shape shapeOfDraws(const Call& call)
{
    auto shape = call.input(0).shape();
    if (call.layer().op.starts_with("Spatial")) {
        for (const auto axis : tensorflow::extentOf(allAxes(call.input(0)), isChannelsLast(call)))
            shape[axis] = 1;
        return shape;
    }
    auto stated = call.attribute("noise_shape", shape);
    for (std::size_t fromEnd = 1; fromEnd <= std::min(stated.size(), shape.size()); ++fromEnd) {
        auto& size = stated[stated.size() - fromEnd];
        size = size < 0 ? shape[shape.size() - fromEnd] : size;
    }
    return stated;
}

Tensor dropped(const Call& call, const tensorflow::OnnxRule& uniform)
{
    const auto rate = rateOf(call);
    const auto isKept = greaterEqual(drawnBy(uniform, call, shapeOfDraws(call)), rate);
    if (call.layer().op != "AlphaDropout")
        return where(isKept, floatingInput(call) / (1 - rate), 0);
    // What is dropped goes to SELU's least value, and the mean and variance are then restored.
    constexpr double least = -onnx::seluAlpha * onnx::seluScale;
    const auto scale = 1 / std::sqrt((1 - rate) * (1 + rate * least * least));
    return multiplyAdd(where(isKept, floatingInput(call), least), scale, -scale * least * rate);
}

Tensor blurred(const Call& call, const tensorflow::OnnxRule& normal)
{
    const auto& x = call.input(0);
    const auto noise = drawnBy(normal, call, x.shape());
    if (call.layer().op == "GaussianNoise")
        return multiplyAdd(noise, call.required<double>("stddev"), x);
    return x * multiplyAdd(noise, std::sqrt(rateOf(call) / (1 - rateOf(call))), 1);
}

std::vector<StatisticUpdate> refuseAugmentation(Graph& /*graph*/, Layer& layer, Mode mode)
{
    if (mode == Mode::Train && numberIn(layer, "called_with_training", 1) != 0) {
        fail("{} ({}): augmenting pictures is not supported; train in eval mode, which leaves them as they are",
            layer.name, layer.op);
    }
    return {};
}

} // namespace

std::vector<StatisticUpdate> setTraining(Graph& /*graph*/, Layer& layer, Mode mode)
{
    layer.attributes["training"] = std::int64_t{mode == Mode::Train && numberIn(layer, "called_with_training", 1) != 0};
    return {};
}

Tensor dropoutFactors(const Call& call, std::string_view rate, const Tensor& x)
{
    if (!call.attribute("training", false) || call.attribute(rate, 0.0) == 0)
        return {};
    const Call own(call.layer(), {}, call.backend(), {}, substream(call.stream(), rate));
    const auto share = rateOf(call, rate);
    return cast(greaterEqual(onnx::drawnFractions(own, x.shape()), share), x.dtype()) / (1 - share);
}

void addNoise(Table& table)
{
    const auto drop = [uniform = table.borrow("RandomUniform")](const Call& call) {
        return call.attribute("training", false) ? dropped(call, uniform) : call.input(0);
    };
    const auto blur = [normal = table.borrow("RandomNormal")](const Call& call) {
        return call.attribute("training", false) ? blurred(call, normal) : call.input(0);
    };
    const auto handOn = [](const Call& call) { return call.input(0); };
    Traits noise{.kind = OpKind::Elementwise, .draws = true, .enterMode = setTraining};
    table.add("AlphaDropout", drop, noise);
    table.add("GaussianDropout", blur, noise);
    table.add("GaussianNoise", blur, noise);
    noise.formula = &formulas::dropout;
    noise.refine = whileTraining<formulas::dropoutTraining>;
    for (const auto* name : {"Dropout", "SpatialDropout1D", "SpatialDropout2D", "SpatialDropout3D"})
        table.add(name, drop, noise);
    for (const auto* name : {"ActivityRegularization", "Identity"})
        table.add(name, handOn, {.kind = OpKind::Identity});
    // These leave pictures as they are outside training, and a trainer refuses them.
    for (const auto* name : {"RandomBrightness", "RandomContrast", "RandomFlip", "RandomHeight", "RandomRotation",
             "RandomTranslation", "RandomWidth", "RandomZoom"})
        table.add(name, handOn, {.kind = OpKind::Identity, .enterMode = refuseAugmentation});
}

} // namespace tensorscope::keras
