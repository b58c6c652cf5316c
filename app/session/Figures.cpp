#include "app/session/Figures.h"

#include <fmt/format.h>

#include <cmath>

namespace tensorscope {
namespace {

std::string scaled(double value, double base, std::initializer_list<std::string_view> units)
{
    const auto* unit = units.begin();
    for (; value >= 999.5 && unit + 1 != units.end(); ++unit)
        value /= base;
    const int decimals = unit == units.begin() || value >= 99.95 ? 0 : 1;
    return fmt::format("{:.{}f}{}{}", value, decimals, unit->empty() ? "" : " ", *unit);
}

} // namespace

std::string timeText(double milliseconds)
{
    if (milliseconds >= 999.5)
        return fmt::format("{:.2f} s", milliseconds / 1000);
    return fmt::format("{:.{}f} ms", milliseconds,
        milliseconds < 1         ? 3
            : milliseconds < 10  ? 2
            : milliseconds < 100 ? 1
                                 : 0);
}

std::string countText(double count)
{
    return scaled(count, 1000, {"", "k", "M", "G", "T"});
}

std::string flopsText(double flops)
{
    return scaled(flops, 1000, {"FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP"});
}

std::string bytesText(double bytes)
{
    return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string shareText(double share)
{
    if (share == 0 || share == 1)
        return share == 0 ? "0%" : "100%";
    return share < 0.0005 ? "<0.1%" : share >= 0.9995 ? ">99.9%" : fmt::format("{:.1f}%", 100 * share);
}

std::string numberText(double value, int digits)
{
    if (std::isnan(value))
        return "NaN";
    if (std::isinf(value))
        return value > 0 ? "∞" : "-∞";
    if (value == 0)
        return "0";
    if (std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e6)
        return fmt::format("{:.0f}", value);
    auto text = fmt::format("{:.{}g}", value, digits);
    if (const auto exponent = text.find('e'); exponent != std::string::npos)
        text = fmt::format("{}e{}", text.substr(0, exponent), std::stoi(text.substr(exponent + 1)));
    return text;
}

std::string exactText(const Data& data, std::int64_t position)
{
    const auto value = data.at(position);
    if (!std::isfinite(value))
        return numberText(value);
    if (data.dtype() == DType::Bool)
        return value != 0 ? "true" : "false";
    if (data.dtype() == DType::Int64)
        return std::to_string(data.values<std::int64_t>()[position]);
    if (data.dtype() == DType::UInt64)
        return std::to_string(data.values<std::uint64_t>()[position]);
    if (isFloating(data.dtype()) && data.dtype() != DType::Float64)
        return fmt::format("{}", static_cast<float>(value));
    return fmt::format("{}", value);
}

std::string typeText(const TensorType& type)
{
    return fmt::format("{} {}", nameOf(type.dtype), shapeText(type.shape));
}

std::string plural(std::int64_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace tensorscope
