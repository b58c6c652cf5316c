#include "core/operators/onnx/OnnxRule.h"

namespace tensorscope::onnx {

constexpr int borrowedOpset = 21;

OnnxRule::OnnxRule(const Registry& registry, const std::string& op)
    : m_layer{.vocabulary = "onnx", .op = op, .version = borrowedOpset, .outputs = {0}}
{
    const auto* entry = registry.find(m_layer);
    if (entry == nullptr)
        fail("the registry lacks ONNX's {}", op);
    m_compute = entry->compute;
}

Results OnnxRule::operator()(const Call& call, const std::vector<Tensor>& inputs, Attributes attributes) const
{
    auto layer = m_layer;
    layer.name = call.layer().name;
    layer.attributes = std::move(attributes);
    return m_compute(Call(layer, inputs, call.backend(), {}, call.stream()));
}

} // namespace tensorscope::onnx
