#include "core/operators/microsoft/Families.h"

namespace tensorscope {

Results microsoft::standard(
    const Call& call, std::string op, const std::vector<Tensor>& inputs, Attributes attributes, int version)
{
    const Layer layer{
        .vocabulary = "onnx", .op = std::move(op), .version = version, .attributes = std::move(attributes)};
    const auto* entry = standardOperators()->find(layer);
    if (entry == nullptr)
        throw Unsupported(fmt::format("{} of version {} is not supported", layer.op, version));
    return entry->compute(Call(layer, inputs, call.backend()));
}

Tensor microsoft::plusInput(const Tensor& x, const Call& call, std::size_t input)
{
    return call.hasInput(input) ? x + broadcastTo(call.input(input), x.shape()) : x;
}

void microsoft::refuseInput(const Call& call, std::size_t input, std::string_view name)
{
    if (call.hasInput(input))
        throw Unsupported(fmt::format("the input {} is not supported", name));
}

void microsoft::refuseAttribute(const Call& call, std::string_view name)
{
    if (const auto value = call.attribute(name, 0); value != 0)
        throw Unsupported(fmt::format("{} = {} is not supported", name, value));
}

void addMicrosoftOperators(Registry& registry)
{
    using namespace microsoft;
    Table table(registry, "com.microsoft");
    for (const auto add :
        {addAttention, addFused, addGroupedAttention, addQLinear, addQuantisedProducts, addSkipNormalizations})
        add(table);
}

} // namespace tensorscope
