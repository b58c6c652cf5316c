#include "core/inspect/Figures.h"

#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <fmt/format.h>

#include <charconv>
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

std::string rateText(double amount, std::string_view unit)
{
    const auto text = countText(amount);
    return fmt::format("{}{}{}/s", text, text.find(' ') == std::string::npos ? " " : "", unit);
}

std::string bytesText(double bytes)
{
    return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::size_t parseBytes(std::string_view text)
{
    const auto lower = lowerCased(std::string(trimmed(text)));
    if (lower == "unlimited")
        return SIZE_MAX;
    double count = 0;
    const auto [end, problem] = std::from_chars(lower.data(), lower.data() + lower.size(), count);
    auto unit = trimmed({end, lower.data() + lower.size()});
    const auto prefix = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit.front());
    if (prefix != std::string_view::npos) {
        count *= std::pow(1024.0, static_cast<double>(prefix + 1));
        unit.remove_prefix(unit.ends_with("ib") && unit.size() == 3 ? 3 : 1);
    }
    if (problem != std::errc() || !(unit.empty() || unit == "b") || std::isnan(count) || count < 0 || count > 1e18)
        fail("“{}” is no amount of memory; write one as 512M or 2G", text);
    return static_cast<std::size_t>(count);
}

std::string shareText(double share)
{
    if (share == 0 || share == 1)
        return share == 0 ? "0%" : "100%";
    if (share > 1)
        return fmt::format("{:.0f}%", 100 * share);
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

std::string cellsText(const Data& data)
{
    const auto digits = data.size() == 1 ? 4 : data.size() == 2 ? 3 : 2;
    std::string text;
    for (std::int64_t i = 0; i < data.size(); ++i)
        text += (i == 0 ? "" : i % data.shape().back() == 0 ? "; " : ", ") + numberText(data.at(i) + 0.0, digits);
    return data.shape().empty() ? text : '[' + text + ']';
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
