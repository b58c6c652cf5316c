#include "core/operators/aten/Families.h"

#include <algorithm>
#include <set>

namespace tensorscope {
namespace aten {
namespace {

using Words = std::set<std::string, std::less<>>;

Words wordsIn(std::string_view text)
{
    Words words;
    for (const auto word : std::views::split(text, ' '))
        words.emplace(word.begin(), word.end());
    return words;
}

void applyGradientMode(const Layer& layer, Traits& traits)
{
    if (flagIn(layer, "custom_function"))
        traits.withoutGradient = "it is part of a custom autograd.Function, whose backward the file does not hold";
    else if (flagIn(layer, "no_grad"))
        traits.withoutGradient = "it ran under torch.no_grad()";
    else
        return;
    traits.detaches = true;
}

void expectUnderstood(const Layer& layer, const Words& understood)
{
    const auto check = [&](const std::string& name) {
        if (!understood.contains(name) && !understood.contains("*"))
            throw Unsupported(fmt::format("its argument {} is not supported", name));
    };
    for (const auto& entry : layer.attributes)
        check(entry.first);
    for (std::size_t slot = 0; slot < std::min(layer.parameters.size(), layer.inputs.size()); ++slot) {
        if (layer.inputs[slot] != noValue)
            check(layer.parameters[slot]);
    }
}

Results underAutocast(const Call& call, const Rule& rule)
{
    const auto dtype = Arguments(call).dtype(DType::Float32, "autocast");
    std::vector inputs(call.inputs().begin(), call.inputs().end());
    for (auto& input : inputs)
        input = input && isFloating(input.dtype()) && input.rank() > 0 ? cast(input, dtype) : input;
    return rule(Arguments(Call(call.layer(), inputs, call.backend(), {}, call.stream())));
}

Results inItsModes(const Call& call, const Rule& rule)
{
    const Arguments arguments(call);
    auto results = call.hasAttribute("autocast") ? underAutocast(call, rule) : rule(arguments);
    if (arguments.flag("in_place") && !results.empty())
        results[0] = cast(results[0], arguments.self().dtype());
    if (arguments.flag("no_grad") || arguments.flag("custom_function"))
        std::ranges::transform(results, results.begin(), &Tensor::detached);
    return results;
}

} // namespace

Table::Table(Registry& registry) : OperatorTable(registry, "aten", applyGradientMode) {}

void Table::add(std::string_view signature, const Rule& rule, const Traits& traits)
{
    const auto opening = signature.find('(');
    auto understood = wordsIn(signature.substr(opening + 1, signature.size() - opening - 2));
    understood.insert({"in_place", "autocast", "no_grad", "custom_function"});
    const auto compute = [rule, understood](const Call& call) {
        expectUnderstood(call.layer(), understood);
        return inItsModes(call, rule);
    };
    for (const auto& name : wordsIn(signature.substr(0, opening)))
        OperatorTable::add(name, compute, traits);
}

Rule roundedOnce(Rule rule)
{
    return [rule = std::move(rule)](const Arguments& given) {
        const auto inputs = given.call().inputs();
        const auto first = std::ranges::find_if(inputs, [](const Tensor& x) { return x && isFloating(x.dtype()); });
        if (first == inputs.end() || sizeOf(first->dtype()) >= sizeof(float))
            return rule(given);
        auto results = rule(Arguments(given.call(), true));
        for (auto& result : results)
            result = result && result.dtype() == DType::Float32 ? cast(result, given.dtype(first->dtype())) : result;
        return results;
    };
}

bool flagIn(const Layer& layer, std::string_view name, bool usual)
{
    const auto word = attributeIn<std::string>(layer.attributes, name);
    return word ? word == "True" : numberIn(layer, name, usual ? 1 : 0) != 0;
}

Traits::Slots slotsOf(const Layer& layer, Names names)
{
    Traits::Slots slots;
    for (std::size_t slot = 0; slot < std::min(layer.parameters.size(), layer.inputs.size()); ++slot) {
        if (layer.inputs[slot] != noValue && std::ranges::count(names, layer.parameters[slot]) > 0)
            slots.push_back(slot);
    }
    return slots;
}

std::vector<StatisticUpdate> setTrainFlag(Graph& /*graph*/, Layer& layer, Mode mode)
{
    layer.attributes[layer.attributes.contains("training") ? "training" : "train"] =
        mode == Mode::Train ? "True" : "False";
    return {};
}

} // namespace aten

void addAtenOperators(Registry& registry)
{
    using namespace aten;
    Table table(registry);
    for (const auto add : {addActivations, addArithmetic, addAttention, addComparisons, addControlFlow, addConvolutions,
             addDistances, addDraws, addEmbeddings, addFunctions, addGenerators, addIndexing, addLosses,
             addNormalizations, addOrders, addPooling, addProducts, addRearrangements, addRecurrences, addReductions,
             addResizing, addScatters, addViews})
        add(table);
}

} // namespace tensorscope
