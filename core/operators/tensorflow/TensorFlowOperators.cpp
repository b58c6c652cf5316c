#include "core/operators/tensorflow/Families.h"
#include "core/tensor/Sequences.h"

#include <algorithm>

namespace tensorscope {
namespace tensorflow {
namespace {

void applyDataFormat(const Layer& layer, Traits& traits)
{
    traits.channelsLast = !attributeIn<std::string>(layer.attributes, "data_format").value_or("").starts_with("NC");
}

Results unlessUntaken(const Call& call, const Compute& compute)
{
    const auto inputs = call.inputs();
    const auto controls = call.attribute("control_inputs", 0);
    if (controls < 0 || controls > std::ssize(inputs))
        fail("it cannot have {} control inputs", controls);
    if (std::ranges::any_of(call.layer().op == "Merge" ? inputs.last(controls) : inputs, isEmptyOptional))
        return std::vector(call.outputCount(), emptyOptional(call.backend().host()));
    if (controls == 0)
        return compute(call);
    return compute(Call(
        call.layer(), inputs.first(inputs.size() - controls), call.backend(),
        [&](std::string_view name, std::span<const Tensor> given) { return call.runBody(name, given); },
        call.stream()));
}

} // namespace

Table::Table(Registry& registry) : OperatorTable(registry, "tensorflow", applyDataFormat) {}

void Table::add(const std::string& name, const Compute& compute, Traits traits)
{
    OperatorTable::add(name, [compute](const Call& call) { return unlessUntaken(call, compute); }, std::move(traits));
}

DType namedType(const Call& call, std::string_view attribute, DType usual)
{
    const auto name = call.attribute(attribute, std::string(nameOf(usual)));
    if (const auto dtype = dtypeNamed(name))
        return *dtype;
    throw Unsupported(fmt::format("the type {} is not supported", name));
}

Tensor onHost(const Call& call, const Integers& values, Shape shape, DType dtype)
{
    return Tensor::from(Data::of(values, std::move(shape)).converted(dtype), call.backend().host());
}

} // namespace tensorflow

void addTensorFlowOperators(Registry& registry)
{
    using namespace tensorflow;
    Table table(registry);
    for (const auto add :
        {addActivations, addArithmetic, addControlFlow, addDetection, addGenerators, addImages, addIndexing, addLists,
            addNormalizations, addPooling, addProducts, addReductions, addSegments, addShapes, addSlicing})
        add(table);
}

} // namespace tensorscope
