#include "core/operators/keras/Families.h"
#include "core/operators/tensorflow/Activations.h"

namespace tensorscope {
namespace keras {
namespace {

void applyConfiguration(const Layer& layer, Traits& traits)
{
    traits.channelsLast = attributeIn<std::string>(layer.attributes, "data_format") != "channels_first";
    // A recurrence's activation is not the last thing that it does.
    if (const auto name = attributeIn<std::string>(layer.attributes, "activation");
        name && traits.kind != OpKind::Recurrence)
        tensorflow::endWithActivation(*name, traits);
}

} // namespace

Table::Table(Registry& registry) : OperatorTable(registry, "keras", applyConfiguration) {}

void Table::addSpatial(const std::string& name, std::size_t mostAxes, Tensor (*compute)(const Call&, std::size_t),
    const Traits& traits, std::string_view suffix)
{
    for (std::size_t axes = 1; axes <= mostAxes; ++axes) {
        const auto checked = [=](const Call& call) {
            expectRank(call, 0, axes + 2);
            return compute(call, axes);
        };
        add(fmt::format("{}{}D{}", name, axes, suffix), checked, traits);
    }
}

Integers integerList(const Call& call, std::string_view attribute, const Integers& usual)
{
    const auto found = call.layer().attributes.find(attribute);
    if (found != call.layer().attributes.end() && std::holds_alternative<std::int64_t>(found->second))
        return {std::get<std::int64_t>(found->second)};
    return call.attribute(attribute, usual);
}

Shape forEachAxis(const Call& call, std::string_view attribute, std::size_t axes, std::int64_t usual)
{
    auto list = integerList(call, attribute, {usual});
    if (list.size() != 1 && list.size() != axes)
        fail("{} has {} entries, not {}", attribute, list.size(), axes);
    return list.size() == 1 ? Shape(axes, list[0]) : list;
}

Tensor numberTensor(const Call& call, std::string_view attribute, double usual, const Tensor& x)
{
    const auto found = call.layer().attributes.find(attribute);
    const bool isList = found != call.layer().attributes.end()
        && (std::holds_alternative<Numbers>(found->second) || std::holds_alternative<Integers>(found->second));
    if (!isList)
        return full({}, call.attribute(attribute, usual), x.dtype(), call.backend());
    return Tensor::from(Data::of(call.required<Numbers>(attribute)).converted(x.dtype()), call.backend());
}

bool isChannelsLast(const Call& call)
{
    return choice(call, "data_format", {"channels_last", "channels_first"}) == "channels_last";
}

tensorflow::Sliding slidingOf(const Call& call, std::size_t axes)
{
    return {isChannelsLast(call), choice(call, "padding", {"valid", "same", "causal"}),
        forEachAxis(call, "strides", axes, 1), forEachAxis(call, "dilation_rate", axes, 1)};
}

Tensor withActivation(const Call& call, const Tensor& x, std::string_view attribute, const char* usual)
{
    const auto name = call.attribute(attribute, usual);
    if (name == "hard_sigmoid" && call.version() < 3)
        return clip(multiplyAdd(x, 0.2, 0.5), 0, 1);
    return tensorflow::activated(name, x);
}

Tensor floatingInput(const Call& call)
{
    return isFloating(call.input(0).dtype()) ? call.input(0) : asFloating(call.input(0));
}

} // namespace keras

void addKerasOperators(Registry& registry)
{
    using namespace keras;
    Table table(registry);
    for (const auto add : {addActivations, addAttention, addMerges, addNoise, addNormalizations, addPooling,
             addPreprocessing, addProducts, addRecurrences, addReshaping, addWrappers})
        add(table);
}

} // namespace tensorscope
