#pragma once

#include "core/formats/descriptions/Descriptions.h"

#include <array>

namespace tensorscope {

/// The first six are Pillow's, under its numbers, and widen with the scale. The last is OpenCV's, which does not.
enum class Filter : std::uint8_t { Nearest, Lanczos, Bilinear, Bicubic, Box, Hamming, PlainBilinear };

/// How a picture is brought to a tensor's size: it is scaled towards a target, and then cropped or padded about its
/// centre. Pairs are a height and a width.
struct Resizing {
    enum class Mode : std::uint8_t {
        Stretch,
        Cover, ///< keeps the proportions, and covers the target
        Fit ///< keeps them, and lies within it
    };

    Mode mode = Mode::Stretch;
    Filter filter = Filter::Bilinear;
    /// The tensor's size over the target's.
    std::array<double, 2> share{1, 1};
    /// Whether an odd margin is halved as Python's round() does it, as in torchvision, or else rounded down.
    bool roundsMargin = false;
    /// The colour of the padding, from 0 to 1.
    std::array<double, 3> fill{};
};

/// value = (pixel - mean) / deviation, for pixels from 0 to 1. The lists repeat over the channels.
struct Normalisation {
    std::vector<double> mean;
    std::vector<double> deviation;

    bool operator==(const Normalisation&) const = default;
};

/// What a model says of its pictures. Whatever it leaves open is empty, or 0.
struct PictureDescription {
    static constexpr std::int64_t longestSide = 16384;

    std::string source; ///< words for where it says so
    std::array<std::int64_t, 2> size{};
    /// In place of a size: the picture keeps its proportions, with this shorter side unless the other would be longer.
    std::int64_t shortestEdge = 0;
    std::int64_t longestEdge = 0;
    std::optional<Resizing> resizing;
    std::optional<Normalisation> normalisation;
    std::optional<bool> isBgr;
};

/// From Ultralytics' metadata, timm's or transformers' files, or a "mean" and a "std" in the metadata, whichever comes
/// first. Fails, naming the file and the setting, for one that makes no sense.
PictureDescription pictureDescriptionIn(const Metadata& metadata);
/// From those last two keys alone.
PictureDescription meanAndDeviationIn(const Metadata& metadata);

} // namespace tensorscope
