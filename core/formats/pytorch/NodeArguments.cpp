#include "core/formats/pytorch/NodeArguments.h"

#include "core/graph/Edits.h"
#include "core/graph/Spelling.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <numeric>

namespace tensorscope::pytorch {
namespace {

/// An argument is an object with one member, whose name is its kind.
const std::string& kindOf(const Json& argument)
{
    const auto& members = argument.get_ref<const Json::object_t&>();
    if (members.empty())
        fail("one of its nodes has an empty argument");
    return members.begin()->first;
}

/// Infinities and NaN are texts.
double realIn(const Json& number)
{
    const auto spelt = number.is_string() ? spelledNumber<double>(number.get<std::string>()) : number.get<double>();
    if (!spelt)
        fail("“{:.40}” in one of its nodes is no number", number.get<std::string>());
    return *spelt;
}

/// Only what nameIn() looks at, as copying JSON recurses.
Json referenceTo(const std::string& kind, const Json& value)
{
    const auto* const key = kind == "as_tensor" ? "name" : "as_name";
    return value.contains(key) ? Json{{kind, {{key, value.at(key).get<std::string>()}}}} : Json{{"as_none", true}};
}

std::string symbolicText(const Json& number)
{
    const auto& value = number.at(kindOf(number));
    return kindOf(number) == "as_name" ? value.get<std::string>()
        : value.is_boolean()           ? std::to_string(int{value.get<bool>()})
                                       : fmt::format("{}", realIn(value));
}

template <typename T, typename Read>
std::vector<T> eachOf(const Json& list, Read read)
{
    std::vector<T> values;
    for (const auto& item : list)
        values.push_back(read(item));
    return values;
}

/// "s0" for SymPy's "Symbol('s0', positive=True)", and nothing for an expression.
std::string symbolIn(const std::string& expression)
{
    constexpr std::string_view start = "Symbol('";
    return expression.starts_with(start)
        ? expression.substr(start.size(), expression.find('\'', start.size()) - start.size())
        : "";
}

/// The sizes and strides of the axes that are longer than 1, with neighbours merged that lie evenly in memory.
std::vector<std::pair<double, double>> runsIn(const Json& meta)
{
    const auto sizes = examplesOf(memberOf(meta, "sizes"));
    const auto strides = examplesOf(memberOf(meta, "strides"));
    std::vector<std::pair<double, double>> runs;
    for (std::size_t axis = 0; axis < std::min(sizes.size(), strides.size()); ++axis) {
        const auto [size, stride] = std::pair<double, double>(sizes[axis], strides[axis]);
        if (!runs.empty() && size != 1 && (runs.back().second == size * stride || size < 0 || stride < 0))
            runs.back() = {runs.back().first * size, stride};
        else if (size != 1)
            runs.emplace_back(size, stride);
    }
    return runs;
}

} // namespace

const std::string* nameIn(const Json& argument)
{
    const auto& kind = kindOf(argument);
    const auto& value = argument.at(kind);
    if (kind == "as_optional_tensor")
        return memberOf(memberOf(value, "as_tensor"), "name").get_ptr<const std::string*>();
    return kind == "as_tensor" || kind.starts_with("as_sym_")
        ? memberOf(value, kind == "as_tensor" ? "name" : "as_name").get_ptr<const std::string*>()
        : nullptr;
}

std::vector<Json> elementsOf(const Json& argument)
{
    const auto& kind = kindOf(argument);
    const auto& value = argument.at(kind);
    if (kind == "as_optional_tensor")
        return {referenceTo("as_tensor", memberOf(value, "as_tensor"))};
    if (kind == "as_optional_tensors")
        return eachOf<Json>(
            value, [](const Json& item) { return referenceTo("as_tensor", memberOf(item, "as_tensor")); });
    if (kind == "as_tensors" || (kind.starts_with("as_sym_") && kind.ends_with('s')))
        return eachOf<Json>(
            value, [&](const Json& item) { return referenceTo(kind.substr(0, kind.size() - 1), item); });
    return std::vector<Json>(1, referenceTo(kind, value));
}

std::vector<Json> resultsOf(const Json& node)
{
    std::vector<Json> results;
    for (const auto& output : node.at("outputs"))
        std::ranges::move(elementsOf(output), std::back_inserter(results));
    return results;
}

std::optional<Attribute> attributeOf(const Json& argument)
{
    const auto& kind = kindOf(argument);
    const auto& value = argument.at(kind);
    if (kind == "as_none" || kind == "as_tensor" || kind == "as_tensors" || kind.starts_with("as_optional_tensor"))
        return {};
    if (kind == "as_int")
        return valueOf<std::int64_t>(value);
    if (kind == "as_float")
        return realIn(value);
    if (kind == "as_bool")
        return value.get<bool>() ? "True" : "False";
    if (kind == "as_string")
        return value.get<std::string>();
    if (kind == "as_scalar_type")
        return typeNumbered(value);
    if (kind == "as_ints" || kind == "as_bools")
        return eachOf<std::int64_t>(
            value, [](const Json& item) { return item.is_boolean() ? item.get<bool>() : valueOf<std::int64_t>(item); });
    if (kind == "as_floats")
        return eachOf<double>(value, realIn);
    if (kind == "as_strings")
        return value.get<std::vector<std::string>>();
    if (kind.starts_with("as_sym_") && kind.ends_with('s'))
        return eachOf<std::string>(value, symbolicText);
    if (kind.starts_with("as_sym_"))
        return kindOf(value) == "as_name"         ? Attribute(symbolicText(value))
            : kindOf(value).starts_with("as_sym") ? std::nullopt
                                                  : attributeOf(value);
    // The layer then fails for an attribute of the wrong kind.
    return "a " + kind.substr(std::min<std::size_t>(3, kind.size()));
}

void declareAs(Value& value, const Json& argument, const Json& meta)
{
    const auto& kind = kindOf(argument);
    if (kind != "as_tensor")
        return declareType(value,
            kind == "as_sym_int"        ? DType::Int64
                : kind == "as_sym_bool" ? DType::Bool
                                        : DType::Float64,
            {});
    if (meta.is_null())
        return;
    const auto type = typeNumbered(meta.at("dtype"));
    value.dtype = dtypeNamed(type);
    value.foreignType = value.dtype ? "" : type;
    value.shape = eachOf<Dimension>(meta.at("sizes"), [](const Json& size) {
        return size.contains("as_expr") ? Dimension{-1, symbolIn(size.at("as_expr").at("expr_str").get<std::string>())}
                                        : Dimension{exampleOf(size)};
    });
}

bool canBeViewedAs(const Json& meta, const Json& other)
{
    // The file has the result's strides. A copy's are dense, and lie as the input's only if that is dense too.
    return runsIn(meta) == runsIn(other) || runsIn(meta).size() + runsIn(other).size() == 0
        || (runsIn(meta).size() == 1 && runsIn(meta).front().first < 0);
}

bool areLaidOutAlike(const Json& meta, const Json& other)
{
    const auto placeOf = [](const Json& each) {
        const auto& device = memberOf(each, "device");
        return fmt::format("{} {} {}", device.is_object() ? device.value("type", "") : "",
            memberOf(device, "index").is_number() ? valueOf<int>(memberOf(device, "index")) : -1,
            memberOr(each, "dtype", 0));
    };
    return placeOf(meta) == placeOf(other) && runsIn(meta) == runsIn(other);
}

void noteMemoryOrder(Layer& layer, const Json& meta)
{
    const auto sizes = examplesOf(memberOf(meta, "sizes"));
    const auto strides = examplesOf(memberOf(meta, "strides"));
    if (sizes.size() != strides.size() || exampleOf(memberOf(meta, "storage_offset")) != 0)
        return;
    Axes order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::int64_t axis) { return strides[axis]; });
    double expected = 1;
    for (const auto axis : order | std::views::reverse) {
        if (sizes[axis] != 1 && static_cast<double>(strides[axis]) != expected)
            return;
        expected *= static_cast<double>(sizes[axis]);
    }
    layer.attributes["memory_order"] = order;
}

} // namespace tensorscope::pytorch
