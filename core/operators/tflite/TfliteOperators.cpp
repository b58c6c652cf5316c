#include "core/operators/tflite/TfliteOperators.h"

#include "core/operators/onnx/Quantised.h"
#include "core/operators/tensorflow/Activations.h"
#include "core/operators/tflite/Families.h"
#include "core/operators/tflite/Scales.h"

namespace tensorscope {
namespace tflite {
namespace {

void applyOptions(const Layer& layer, Traits& traits)
{
    traits.channelsLast = true;
    const auto fused = attributeIn<std::string>(layer.attributes, "fused_activation_function").value_or("NONE");
    // A recurrence's activation is not the last thing that it does.
    if (fused != "NONE" && traits.kind != OpKind::Recurrence) {
        tensorflow::endWithActivation(fused == "RELU" ? "relu" : fused == "RELU6" ? "relu6" : "", traits);
        traits.arithmetic.reset();
    }
    for (auto slot = -static_cast<int>(layer.outputs.size()); slot < std::ssize(layer.inputs); ++slot) {
        if (hasScales(layer, slotName(slot)))
            traits.quantised.push_back({slot});
    }
    if (traits.quantised.empty() || traits.isAnyOf({OpKind::Dequantisation, OpKind::Lookup}))
        return;
    const bool givesIntegers = traits.quantised.front().slot < 0;
    // With a dynamic range, it rounds its input by itself.
    traits.quantises |= !givesIntegers && traits.takesWeights;
    if (givesIntegers || traits.quantises)
        traits.withoutGradient = onnx::roundedToIntegers;
}

Results computedByType(const Call& call, const Compute& compute, const Compute& onIntegers)
{
    if (call.hasAttribute("unsupported"))
        throw Unsupported(fmt::format("it has {}, which is not supported", call.required<std::string>("unsupported")));
    const auto isNarrow = [](DType dtype) { return isInteger(dtype) && sizeOf(dtype) <= 2; };
    const bool takesIntegers = hasScales(call.layer(), "input0") && isNarrow(call.input(0).dtype());
    if (!takesIntegers && !(hasScales(call.layer(), "output0") && isNarrow(outputType(call))))
        return compute(call);
    if (!onIntegers)
        throw Unsupported("it is not supported on quantised tensors");
    return onIntegers(call);
}

} // namespace

Table::Table(Registry& registry) : OperatorTable(registry, "tflite", applyOptions) {}

void Table::add(const std::string& name, const Compute& compute, Traits traits, const Compute& onIntegers)
{
    OperatorTable::add(
        name, [=](const Call& call) { return computedByType(call, compute, onIntegers); }, std::move(traits));
}

const Operator& Table::inTensorFlow(const std::string& op) const
{
    const auto* entry = registry().find({.vocabulary = "tensorflow", .op = op, .version = 1});
    if (entry == nullptr)
        fail("the registry lacks TensorFlow's {}", op);
    return *entry;
}

void Table::adopt(const std::string& name, const std::string& op, const Compute& onIntegers)
{
    add(name, inTensorFlow(op).compute, inTensorFlow(op), onIntegers);
}

void Table::adoptForAllTypes(const std::string& name, const std::string& op, bool keepsScale)
{
    auto entry = inTensorFlow(op);
    entry.keepsScale = keepsScale;
    add(name, entry.compute, entry, entry.compute);
}

DType outputType(const Call& call)
{
    return tensorflow::namedType(call, "output_type", call.input(0).dtype());
}

Tensor withFusedActivation(const Call& call, const Tensor& x)
{
    const auto name = choice(call, "fused_activation_function", {"NONE", "RELU", "RELU6", "RELU_N1_TO_1", "TANH"});
    if (name == "NONE" || name == "RELU")
        return name == "NONE" ? x : relu(x);
    return name == "TANH" ? tanh(x) : name == "RELU6" ? clip(x, 0, 6) : clip(x, -1, 1);
}

Results computedWith(const Compute& compute, const Call& call, std::span<const Tensor> inputs, Attributes added)
{
    auto layer = call.layer();
    added.merge(layer.attributes);
    layer.attributes = std::move(added);
    return compute(Call(layer, inputs, call.backend(), {}, call.stream()));
}

} // namespace tflite

void addTfliteOperators(Registry& registry)
{
    using namespace tflite;
    Table table(registry);
    for (const auto add : {addActivations, addArithmetic, addControlFlow, addDetection, addImages, addMoves,
             addProducts, addQuantisers, addRecurrences, addReductions, addSoftmax, addSpectra})
        add(table);
}

} // namespace tensorscope
