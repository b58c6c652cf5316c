// The ways in which one picture or array is commonly prepared otherwise than another.

#include "core/diagnose/comparing/Faults.h"
#include "core/inspect/Figures.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tensorscope::comparing {
namespace {

/// The least-squares line from each of the reference's channels to ours.
struct Lines {
    std::vector<double> scales;
    std::vector<double> offsets;
};

/// Nothing unless the lines leave almost nothing over. An axis of -1 takes the tensor as one channel.
std::optional<Lines> linesBetween(const Tensor& ours, const Tensor& theirs, std::int64_t channelAxis)
{
    // Pictures that went through 8 bits differ by this much.
    constexpr double unexplained = 0.02;
    auto axes = allAxes(ours);
    std::erase(axes, channelAxis);
    const auto [y, x] = std::pair(ours - mean(ours, axes, true), theirs - mean(theirs, axes, true));
    const auto spread = sum(x * x, axes, true);
    const auto scales = where(equal(spread, 0), 1, sum(x * y, axes, true) / spread);
    const auto rest = y - scales * x;
    const auto squares = [](const Tensor& z) { return sum(z * z, allAxes(z)).toData().at(0); };
    if (!(squares(rest) <= unexplained * unexplained * squares(y)) || squares(y) == 0)
        return {};
    return Lines{
        scales.toData().toDoubles(), (mean(ours, axes, true) - scales * mean(theirs, axes, true)).toData().toDoubles()};
}

std::string wordsFor(const Lines& lines, double size)
{
    constexpr std::size_t mostListed = 4;
    const auto listed = [&](const std::vector<double>& numbers) {
        std::vector<std::string> texts;
        for (const auto number : numbers | std::views::take(mostListed))
            texts.push_back(numberText(number));
        return numbers.size() == 1
            ? texts[0]
            : fmt::format("({}{})", fmt::join(texts, ", "), numbers.size() > mostListed ? ", …" : "");
    };
    const bool scales = std::ranges::any_of(lines.scales, [](double each) { return std::abs(each - 1) > 1e-4; });
    const bool shifts = std::ranges::any_of(lines.offsets, [&](double each) { return std::abs(each) > 1e-4 * size; });
    return fmt::format("{}{}{}{}", scales ? "times " + listed(lines.scales) : "", scales && shifts ? " " : "",
        shifts ? "plus " + listed(lines.offsets) : "",
        (scales || shifts) && lines.scales.size() > 1 ? " by channel" : "");
}

Tensor reversedAlong(const Tensor& x, std::int64_t axis)
{
    return take(x, static_cast<double>(x.size(axis) - 1) - arange(x.size(axis), DType::Int64, x.backend()), axis);
}

} // namespace

std::string relationBetween(const Tensor& given, const Tensor& reference)
{
    constexpr std::int64_t fewestCells = 4;
    if (given.shape() != reference.shape() || given.size() < fewestCells)
        return {};
    auto& host = given.backend().host();
    const auto [ours, theirs] =
        std::pair(cast(given.to(host), DType::Float64), cast(reference.to(host), DType::Float64));
    const auto rank = std::ssize(ours.shape());
    const auto channels = rank < 3                               ? -1
        : ours.size(-1) <= 4 && ours.size(rank == 3 ? 0 : 1) > 4 ? rank - 1
        : rank == 3 && ours.size(0) == 3                         ? 0
                                                                 : 1;
    std::vector<std::pair<std::string, Tensor>> forms{{"", theirs}};
    if (channels >= 0 && ours.size(channels) == 3)
        forms.emplace_back("with its channels reversed, as BGR is to RGB", reversedAlong(theirs, channels));
    if (const auto rows = channels == rank - 1 ? rank - 3 : rank - 2; rows >= 0) {
        auto order = allAxes(theirs);
        std::swap(order[rows], order[rows + 1]);
        if (ours.size(rows) == ours.size(rows + 1))
            forms.emplace_back("transposed", permute(theirs, order));
        forms.emplace_back("upside down", reversedAlong(theirs, rows));
        forms.emplace_back("mirrored", reversedAlong(theirs, rows + 1));
    }
    if (rank >= 3 && channels >= 0) {
        const auto other =
            channels == rank - 1 ? moveAxis(theirs, -1, rank == 3 ? 0 : 1) : moveAxis(theirs, channels, -1);
        forms.emplace_back(
            "with its channels moved, and then reshaped in place of being transposed", reshape(other, ours.shape()));
    }
    const auto size = discrepancyOf(ours.toData(), ours.toData()).largest;
    for (const auto& [words, form] : forms) {
        for (const auto axis : {std::int64_t{-1}, std::int64_t{channels}}) {
            if (const auto lines = axis < 0 || ours.size() >= fewestCells * ours.size(axis)
                    ? linesBetween(ours, form, axis)
                    : std::nullopt) {
                const auto line = wordsFor(*lines, size);
                if (!line.empty() || !words.empty())
                    return words + (line.empty() || words.empty() ? "" : ", ") + line;
            }
        }
    }
    return {};
}

} // namespace tensorscope::comparing
