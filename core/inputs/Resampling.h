#pragma once

#include "core/formats/descriptions/PictureDescription.h"

/// Resizing that gives the pixels of the libraries that models are trained with.
namespace tensorscope {

/// A height and a width.
using PixelSize = std::array<std::int64_t, 2>;

/// Of uint16 height×width×RGBA. A picture of 8 bits is rounded to those after each pass, as in Pillow.
Data resized(const Data& pixels, const Resizing& resizing, PixelSize size);
/// "shorter side to 256, bicubic, centre crop".
std::string resizingText(const Resizing& resizing, PixelSize size);

} // namespace tensorscope
