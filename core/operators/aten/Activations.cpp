#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"
#include "core/operators/onnx/Curves.h"

namespace tensorscope::aten {
namespace {

Tensor scaledElu(const Arguments& a)
{
    const auto x = a.self();
    const auto inner = a.number("input_scale", 1);
    const auto unit = onnx::exponentialUnit(x, a.number("alpha", 1), inner == 1 ? x : x * inner);
    return a.number("scale", 1) == 1 ? unit : unit * a.number("scale");
}

Tensor continuousElu(const Arguments& a)
{
    return onnx::exponentialUnit(a.self(), a.number("alpha", 1), a.self() / a.number("alpha", 1));
}

Tensor selfNormalising(const Arguments& a)
{
    return onnx::exponentialUnit(a.self(), onnx::seluAlpha, a.self()) * onnx::seluScale;
}

Tensor gaussianUnit(const Arguments& a)
{
    const bool isExact = a.choice("approximate", {"none", "tanh"}) == "none";
    return isExact ? unary(UnaryOp::Gelu, a.self()) : onnx::approximateGelu(a.self());
}

Tensor gatedHalves(const Arguments& a)
{
    const auto x = a.self();
    const auto axis = a.integer("dim", -1);
    const auto half = x.size(axis) / 2;
    if (x.size(axis) % 2 != 0)
        fail("axis {} of {} cannot be halved", axis, shapeText(x.shape()));
    return narrow(x, axis, 0, half) * sigmoid(narrow(x, axis, half, half));
}

Tensor sixthsRamp(const Tensor& x)
{
    return clip(x + 3, 0, 6) / 6;
}

Tensor learntLeak(const Arguments& a)
{
    const auto x = a.self();
    const auto slopes = reshape(a.tensor("weight"), {-1});
    return onnx::leakyUnit(x, slopes.size() == 1 ? reshape(slopes, {}) : alignedAt(slopes, 1, x.rank()));
}

Tensor smoothRectifier(const Arguments& a)
{
    const auto x = a.self();
    const auto beta = a.number("beta", 1);
    const auto scaled = beta == 1 ? x : x * beta;
    const auto curve = unary(UnaryOp::Softplus, scaled);
    return where(greater(scaled, a.number("threshold", 20)), x, beta == 1 ? curve : curve / beta);
}

Tensor shrunk(const Arguments& a)
{
    const auto x = a.self();
    const auto limit = a.number("lambd", 0.5);
    return where(lessEqual(abs(x), limit), 0, x - sign(x) * limit);
}

Tensor overThreshold(const Arguments& a)
{
    return where(lessEqual(a.self(), a.number("threshold")), a.number("value"), a.self());
}

Rule alongAnAxis(Tensor (*function)(const Tensor&, std::int64_t))
{
    return [function](const Arguments& a) {
        const auto x = cast(a.self(), a.flag("half_to_float") ? DType::Float32 : a.dtype(a.self().dtype()));
        return reshape(function(withAnAxis(x), a.integer("dim")), x.shape());
    };
}

void refineAxis(const Layer& layer, Traits& traits)
{
    traits.softmaxAxis = attributeIn<std::int64_t>(layer.attributes, "dim").value_or(-1);
}

} // namespace

void addActivations(Table& table)
{
    const auto add = [&](std::string_view signature, Tensor (*rule)(const Arguments&), const Traits& traits) {
        table.add(signature, roundedOnce(rule), traits);
    };
    using A = const Arguments&;
    add("celu(self alpha)", continuousElu, elementwise());
    add("elu(self alpha scale input_scale)", scaledElu, elementwise(formulas::elu));
    add("selu(self)", selfNormalising, elementwise());
    add("gelu(self approximate)", gaussianUnit, elementwise(UnaryOp::Gelu));
    add("glu(self dim)", gatedHalves, {});
    add(
        "hardshrink(self lambd)",
        [](A a) { return where(lessEqual(abs(a.self()), a.number("lambd", 0.5)), 0, a.self()); }, elementwise());
    add(
        "hardsigmoid(self)", [](A a) { return sixthsRamp(a.self()); },
        elementwise(formulas::hardSigmoid, Activation::HardSigmoid));
    add("hardswish(self)", [](A a) { return a.self() * sixthsRamp(a.self()); }, elementwise(formulas::hardSwish));
    add("hardtanh(self min_val max_val)",
        [](A a) { return clip(a.self(), a.number("min_val", -1), a.number("max_val", 1)); },
        {.kind = OpKind::Elementwise, .formula = "Clip"});
    add(
        "leaky_relu(self negative_slope)",
        [](A a) { return onnx::leakyUnit(a.self(), a.number("negative_slope", 0.01)); },
        elementwise(formulas::leakyRelu));
    add("log_sigmoid(self)", [](A a) { return -unary(UnaryOp::Softplus, -a.self()); }, elementwise());
    add("mish(self)", [](A a) { return a.self() * tanh(unary(UnaryOp::Softplus, a.self())); }, elementwise());
    add("prelu(self weight)", learntLeak, {.formula = &formulas::parametricRelu, .takesWeights = true});
    add("relu6(self)", [](A a) { return clip(a.self(), 0, 6); }, elementwise(formulas::relu6, Activation::Rectifier));
    add("silu(self)", [](A a) { return a.self() * sigmoid(a.self()); }, elementwise(formulas::silu));
    add("softplus(self beta threshold)", smoothRectifier, elementwise(UnaryOp::Softplus));
    add("softshrink(self lambd)", shrunk, elementwise());
    add("threshold(self threshold value)", overThreshold, elementwise());

    const auto sharing = [](std::string_view primitive, Activation activation) {
        return Traits{.kind = OpKind::Softmax,
            .formula = primitive,
            .activation = activation,
            .absorbsInfinity = true,
            .refine = refineAxis};
    };
    table.add("softmax _softmax(self dim dtype half_to_float)", alongAnAxis(softmax),
        sharing("Softmax", Activation::Softmax));
    table.add("log_softmax _log_softmax(self dim dtype half_to_float)", alongAnAxis(logSoftmax),
        sharing("LogSoftmax", Activation::LogSoftmax));
    table.add("_safe_softmax(self dim dtype)", alongAnAxis([](const Tensor& x, std::int64_t axis) {
        const auto isBlind = equal(reduce(ReduceOp::Maximum, x.detached(), {axis}, true), -HUGE_VAL);
        return where(isBlind, 0, softmax(where(isBlind, 0, x), axis));
    }),
        sharing("Softmax", Activation::Softmax));
}

} // namespace tensorscope::aten
