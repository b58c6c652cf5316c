#include "core/formats/tfjs/KerasRestraints.h"

#include "core/formats/tfjs/KerasConfig.h"
#include "core/tensor/Error.h"

namespace tensorscope::tfjs {
namespace {

double numberAt(const Json& config, std::string_view key, double usual)
{
    return memberOf(config, key).is_number() ? numberOf(memberOf(config, key)) : usual;
}

std::optional<std::vector<double>> penaltyIn(const Json& regulariser)
{
    const auto kind = classOf(regulariser);
    if (kind != "L1" && kind != "L2" && kind != "L1L2")
        return {};
    return std::vector{numberAt(configOf(regulariser), "l1", 0), numberAt(configOf(regulariser), "l2", 0)};
}

std::optional<std::vector<double>> boundsIn(const Json& constraint)
{
    const auto kind = classOf(constraint);
    const auto& config = configOf(constraint);
    if (kind == "NonNeg")
        return std::vector<double>();
    if (kind != "MaxNorm" && kind != "MinMaxNorm" && kind != "UnitNorm")
        return {};
    std::vector bounds{numberAt(config, "min_value", kind == "UnitNorm" ? 1 : 0),
        numberAt(config, "max_value", kind == "MaxNorm" ? 2 : 1), numberAt(config, "rate", 1)};
    const auto settings = settingsOf(config);
    const auto axes =
        attributeIn<Shape>(settings, "axis").value_or(Shape{attributeIn<std::int64_t>(settings, "axis").value_or(0)});
    for (const auto axis : axes)
        bounds.push_back(static_cast<double>(axis));
    return bounds;
}

} // namespace

void addRestraints(Layer& layer, const Json& config, std::string role, std::size_t slot)
{
    // "query/kernel" has the kernel's, and "recurrent_kernel" the recurrent one.
    role.erase(0, role.rfind('/') + 1);
    role.resize(std::min(role.find("_kernel"), role.size()));
    for (const std::string kind : {"regularizer", "constraint"}) {
        const auto key = fmt::format("{}_{}", role, kind);
        const auto& stated = memberOf(config, key);
        if (stated.is_null())
            continue;
        const auto numbers = role == "activity" ? std::nullopt
            : kind == "regularizer"             ? penaltyIn(stated)
                                                : boundsIn(stated);
        if (numbers)
            layer.attributes[fmt::format("{}_{}", kind, slot)] = *numbers;
        else
            layer.attributes["unknown_restraint"] = fmt::format("{} {}", key, classOf(stated));
    }
}

} // namespace tensorscope::tfjs
