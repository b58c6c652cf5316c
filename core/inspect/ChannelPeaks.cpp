#include "core/inspect/ChannelPeaks.h"

#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

/// A tensor whose channels' peaks are on their way from the device.
struct Measured {
    ValueId value;
    std::int64_t rows; ///< 0 if a channel is no picture
    std::int64_t columns;
};

/// A row for each channel, with the planes' rows and columns last.
Tensor byChannel(const Tensor& tensor, int channelAxis, const PlaneAxes& axes)
{
    Axes order{channelAxis};
    for (int axis = 0; axis < std::ssize(tensor.shape()); ++axis) {
        if (!axes.shows(axis))
            order.push_back(axis);
    }
    for (const auto axis : {axes.rows, axes.columns}) {
        if (axis != PlaneAxes::none && axis != channelAxis)
            order.push_back(axis);
    }
    return reshape(permute(tensor, order), {tensor.size(channelAxis), -1});
}

void rank(std::vector<ChannelPeaks::Peak>& peaks, const ChannelPeaks::Peak& peak)
{
    if (std::isnan(peak.value))
        return;
    peaks.insert(std::ranges::upper_bound(peaks, peak.value, std::greater(), &ChannelPeaks::Peak::value), peak);
    if (peaks.size() > ChannelPeaks::keptPerChannel)
        peaks.pop_back();
}

} // namespace

void ChannelPeaks::add(const std::shared_ptr<Program>& program, const GraphAxes& known, const Feeds& feeds, int input)
{
    std::vector<Measured> measured;
    std::vector<Tensor> results;
    Run run(program, feeds);
    run.addHook({[&](ValueId id, const Tensor& tensor) {
        if (tensor.size() == 0 || tensor.container() || tensor.dtype() == DType::Bool)
            return;
        const auto axes = guessAxes(tensor.shape(), known.of(id));
        const auto axis = axes.series != PlaneAxes::none ? axes.series : axes.columns;
        if (axis == PlaneAxes::none)
            return;
        const auto count = tensor.size(axis);
        if (!m_rankings.contains(id) && count <= mostChannels / 16 && m_channels + count <= mostChannels) {
            m_rankings[id] = {axis, std::vector<std::vector<Peak>>(count)};
            m_channels += count;
        }
        if (axisOf(id) != axis || std::ssize(m_rankings.at(id).channels) != count)
            return;
        const bool isPicture = axis == axes.series && axes.rows != PlaneAxes::none && axes.columns != PlaneAxes::none;
        measured.push_back({id, isPicture ? tensor.size(axes.rows) : 0, isPicture ? tensor.size(axes.columns) : 0});
        const auto lines = byChannel(tensor, axis, axes);
        results.push_back(argMaximum(lines, 1, true));
        results.push_back(gather(lines, results.back(), 1));
    }});
    run.outputs();

    const auto arrays = toData(results);
    for (std::size_t i = 0; i < measured.size(); ++i) {
        const auto [value, rows, columns] = measured[i];
        const auto positions = arrays[2 * i].toIntegers();
        const auto middle = [](std::int64_t cell, std::int64_t cells) {
            return (static_cast<float>(cell % cells) + 0.5F) / static_cast<float>(cells);
        };
        for (std::int64_t channel = 0; auto& peaks : m_rankings.at(value).channels) {
            Peak peak{static_cast<float>(arrays[2 * i + 1].at(channel)), input};
            if (rows > 0) {
                peak.x = middle(positions[channel], columns);
                peak.y = middle(positions[channel] / columns, rows);
            }
            rank(peaks, peak);
            ++channel;
        }
    }
}

int ChannelPeaks::axisOf(ValueId value) const
{
    const auto found = m_rankings.find(value);
    return found == m_rankings.end() ? PlaneAxes::none : found->second.axis;
}

std::span<const ChannelPeaks::Peak> ChannelPeaks::of(ValueId value, std::int64_t channel) const
{
    const auto found = m_rankings.find(value);
    if (found == m_rankings.end() || channel < 0 || channel >= std::ssize(found->second.channels))
        return {};
    return found->second.channels[channel];
}

} // namespace tensorscope
