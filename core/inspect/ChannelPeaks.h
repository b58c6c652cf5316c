#pragma once

#include "core/inspect/GraphAxes.h"
#include "core/inspect/Planes.h"

namespace tensorscope {

/// For every channel of every layer's result, the few inputs that gave it the highest values. The channels are the
/// planes that guessAxes() finds, or else the columns: a token's features, or a classifier's scores.
class ChannelPeaks {
public:
    static constexpr std::size_t keptPerChannel = 12;
    /// Tensors past this many channels in all are left out, as is one with more than a sixteenth of them.
    static constexpr std::int64_t mostChannels = 1 << 20;

    struct Peak {
        float value = 0;
        std::int32_t input = 0; ///< as numbered for add()
        /// Where it lies in its plane, from 0 to 1; negative if the channel is no picture.
        float x = -1;
        float y = -1;
    };

    /// Runs the model on one input. Throws its first failure.
    void add(const std::shared_ptr<Program>& program, const GraphAxes& known, const Feeds& feeds, int input);

    /// The axis of a value's channels; PlaneAxes::none if it was left out.
    int axisOf(ValueId value) const;
    /// Highest first.
    std::span<const Peak> of(ValueId value, std::int64_t channel) const;

private:
    struct Ranking {
        int axis = PlaneAxes::none;
        std::vector<std::vector<Peak>> channels;
    };

    std::map<ValueId, Ranking> m_rankings;
    std::int64_t m_channels = 0;
};

} // namespace tensorscope
