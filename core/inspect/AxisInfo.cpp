#include "core/inspect/AxisInfo.h"

#include <algorithm>

namespace tensorscope {
namespace {

bool runsOverPlaces(const AxisInfo& axis)
{
    using enum AxisRole;
    return std::ranges::count(std::array{Height, Width, Token, Query, Key}, axis.role) > 0;
}

bool isTokenAxis(const AxisInfo& axis)
{
    return axis.role == AxisRole::Token || axis.role == AxisRole::Query || axis.role == AxisRole::Key;
}

} // namespace

bool AxisInfo::hasPatches() const
{
    return factors.size() == 2 && factors[0].role == AxisRole::Height && factors[1].role == AxisRole::Width;
}

AxisInfo AxisInfo::resized(std::int64_t newSize) const
{
    if (newSize == size)
        return *this;
    // Cutting off as many tokens as were added is taken to leave the patches.
    const bool leavesPatches = hasPatches() && newSize == factors[0].size * factors[1].size;
    return {role, newSize, nullptr, leavesPatches ? factors : AxisList()};
}

AxisList axesOf(const Shape& shape, const std::vector<AxisRole>& roles)
{
    AxisList axes;
    for (const auto size : shape)
        axes.push_back({axes.size() < roles.size() ? roles[axes.size()] : AxisRole::Unknown, size});
    return axes;
}

AxisList fitted(AxisList known, const Shape& shape)
{
    if (known.size() != shape.size())
        return axesOf(shape);
    std::ranges::transform(known, shape, known.begin(), &AxisInfo::resized);
    return known;
}

AxisList spatialAxesOf(const Shape& shape, bool channelsLast)
{
    using enum AxisRole;
    std::vector roles(std::max<std::size_t>(shape.size(), 2) - 1, Unknown);
    roles.front() = Batch;
    if (shape.size() == 3)
        roles.back() = Time;
    else if (shape.size() > 3)
        std::ranges::copy(std::array{Height, Width}, roles.end() - 2);
    roles.insert(channelsLast ? roles.end() : roles.begin() + 1, Channel);
    return axesOf(shape, roles);
}

AxisList guessedAxesOf(const Shape& shape)
{
    using enum AxisRole;
    constexpr std::int64_t mostColours = 4;
    const auto isSide = [&](std::size_t axis) { return shape[axis] > mostColours; };
    if (shape.size() > 3) {
        return spatialAxesOf(shape,
            shape.size() == 4 && shape[1] != 1 && shape[2] != shape[3]
                && (shape[1] == shape[2] || (isSide(1) && isSide(2) && !isSide(3))));
    }
    if (shape.size() > 1 && isSide(0) && isSide(1) && (shape.size() == 2 || !isSide(2)))
        return axesOf(shape, {Height, Width, Channel});
    return axesOf(shape, shape.size() == 3 ? std::vector{Batch, Height, Width} : std::vector{Batch, Channel});
}

AxisList withGuessedPlaces(const AxisList& axes)
{
    if (axes.size() != 4 || std::ranges::any_of(axes, runsOverPlaces))
        return axes;
    return guessedAxesOf({axes[0].size, axes[1].size, axes[2].size, axes[3].size});
}

AxisList withTokenLabels(AxisList axes, const std::shared_ptr<const std::vector<std::string>>& labels)
{
    for (auto& axis : axes) {
        if (labels && isTokenAxis(axis) && axis.size == std::ssize(*labels))
            axis.labels = labels;
    }
    return axes;
}

std::string labelsAt(const AxisList& axes, const Shape& index)
{
    std::string text;
    for (std::size_t axis = 0; axis < std::min(axes.size(), index.size()); ++axis) {
        if (const auto& labels = axes[axis].labels; labels && index[axis] >= 0 && index[axis] < std::ssize(*labels))
            text += (text.empty() ? " " : " → ")
                + (isTokenAxis(axes[axis]) ? "“" + (*labels)[index[axis]] + "”" : (*labels)[index[axis]]);
    }
    return text;
}

int findAxis(const AxisList& axes, AxisRole role)
{
    return static_cast<int>(axes.rend() - std::ranges::find(axes.rbegin(), axes.rend(), role, &AxisInfo::role)) - 1;
}

int channelAxisOf(const AxisList& axes)
{
    const auto found = findAxis(withGuessedPlaces(axes), AxisRole::Channel);
    return found >= 0 ? found : axes.size() < 4 ? static_cast<int>(axes.size()) - 1 : 1;
}

int pictureRowsOf(const AxisList& axes)
{
    const auto rows = findAxis(axes, AxisRole::Height);
    const bool isPicture =
        rows >= 0 && findAxis(axes, AxisRole::Width) == rows + 1 && std::ranges::count_if(axes, runsOverPlaces) == 2;
    return isPicture && axes[rows].size != 1 && axes[rows + 1].size != 1 ? rows : -1;
}

} // namespace tensorscope
