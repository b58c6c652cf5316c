#pragma once

#include "core/tensor/Data.h"

#include <string>

namespace tensorscope {

/// What a position along an axis stands for. A token's features count as channels.
enum class AxisRole : std::uint8_t { Unknown, Batch, Channel, Height, Width, Token, Head, Query, Key, Class, Time };

/// What is known of one axis of a tensor.
struct AxisInfo {
    AxisRole role = AxisRole::Unknown;
    std::int64_t size = -1; ///< -1 if it is not known
    /// A name for each position, such as a token's text; may be null.
    std::shared_ptr<const std::vector<std::string>> labels;
    /// The axes that a reshape has merged into it, outermost first. They span its positions from `first` on.
    std::vector<AxisInfo> factors;
    std::int64_t first = 0;

    /// Whether it runs over a picture's patches, row by row, and perhaps over other tokens before and after them.
    bool hasPatches() const;
    /// The axis at another size, with what still holds of it then.
    AxisInfo resized(std::int64_t newSize) const;
    bool operator==(const AxisInfo&) const = default;
};

/// One for each axis of a tensor.
using AxisList = std::vector<AxisInfo>;

/// The axes of a shape, with these roles from the first on and none for the rest.
AxisList axesOf(const Shape& shape, const std::vector<AxisRole>& roles = {});
/// The known axes at the sizes of a shape; without roles if it has another number of them.
AxisList fitted(AxisList known, const Shape& shape);
/// Those of a batch of pictures, of sequences or of volumes.
AxisList spatialAxesOf(const Shape& shape, bool channelsLast);
/// The only guess from sizes alone: for floats whose roles nothing states, which may be a picture.
AxisList guessedAxesOf(const Shape& shape);
/// The axes, or that guess if there are four and none is known to run over places or tokens.
AxisList withGuessedPlaces(const AxisList& axes);

/// The axes, with these labels on each that runs over as many tokens.
AxisList withTokenLabels(AxisList axes, const std::shared_ptr<const std::vector<std::string>>& labels);
/// The labels at an index, as “ “Tower” → “iffel””; empty if no axis has any.
std::string labelsAt(const AxisList& axes, const Shape& index);

/// The last axis that has a role; -1 if none has.
int findAxis(const AxisList& axes, AxisRole role);
/// The axis of channels; without a known one, the last of up to three and else the second.
int channelAxisOf(const AxisList& axes);
/// The axis that runs down a picture, if the next runs across it; else -1, as for a table of tokens or for windows.
int pictureRowsOf(const AxisList& axes);

} // namespace tensorscope
