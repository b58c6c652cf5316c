#include "core/operators/Registry.h"

#include "core/operators/keras/KerasOperators.h"
#include "core/operators/microsoft/MicrosoftOperators.h"
#include "core/operators/onnx/OnnxOperators.h"
#include "core/operators/tensorflow/TensorFlowOperators.h"

namespace tensorscope {

void Registry::add(Operator entry)
{
    auto& slot = m_operators[{entry.vocabulary, entry.name}][entry.sinceVersion];
    slot = std::move(entry);
}

const Operator* Registry::find(const Layer& layer) const
{
    const auto versions = m_operators.find({layer.vocabulary, layer.op});
    if (versions == m_operators.end())
        return nullptr;
    const auto later = versions->second.upper_bound(layer.version);
    return later == versions->second.begin() ? nullptr : &std::prev(later)->second;
}

std::vector<const Operator*> Registry::all() const
{
    std::vector<const Operator*> result;
    for (const auto& [name, versions] : m_operators) {
        for (const auto& [version, entry] : versions)
            result.push_back(&entry);
    }
    return result;
}

std::shared_ptr<const Registry> standardOperators()
{
    auto registry = std::make_shared<Registry>();
    addOnnxOperators(*registry);
    addMicrosoftOperators(*registry);
    addTensorFlowOperators(*registry);
    addKerasOperators(*registry);
    return registry;
}

} // namespace tensorscope
