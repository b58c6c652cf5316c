#include "core/operators/Registry.h"

#include "core/operators/Table.h"
#include "core/operators/tflite/TfliteOperators.h"

#include <algorithm>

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
    static const auto standard = [] {
        auto registry = std::make_shared<Registry>();
        for (const auto add : {addOnnxOperators, addMicrosoftOperators, addAtenOperators, addTensorFlowOperators,
                 addKerasOperators, addTfliteOperators})
            add(*registry);
        return registry;
    }();
    return standard;
}

void addDetach(Registry& registry)
{
    OperatorTable(registry, "tensorscope")
        .add("Detach", [](const Call& call) { return call.input(0).detached(); },
            {.kind = OpKind::Detach, .withoutGradient = "it is detached"});
}

Traits traitsOf(const Layer& layer)
{
    static const auto operators = [] {
        auto registry = *standardOperators();
        addDetach(registry);
        return registry;
    }();
    const auto* entry = operators.find(layer);
    if (entry == nullptr)
        return {};
    Traits traits = *entry;
    for (const auto refine : {entry->refineByVocabulary, entry->refine}) {
        if (refine != nullptr)
            refine(layer, traits);
    }
    return traits;
}

bool Traits::isAnyOf(std::initializer_list<OpKind> kinds) const
{
    return std::ranges::count(kinds, kind) > 0;
}

bool Traits::worksCellByCell() const
{
    using enum OpKind;
    return isAnyOf({Identity, Detach, Cast, Elementwise, Quantisation, Dequantisation});
}

} // namespace tensorscope
