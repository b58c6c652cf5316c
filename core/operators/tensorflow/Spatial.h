#pragma once

#include "core/tensor/Tensor.h"

#include <string>

/// Convolutions, pools and resizing as TensorFlow and Keras state them, over permuted views.
namespace tensorscope::tensorflow {

/// How a window moves. Each list has one number for each spatial axis.
struct Sliding {
    bool channelsLast = true;
    std::string padding; ///< "valid", "same", "causal" or "explicit"
    Shape strides;
    Shape dilations;
    Shape before; ///< for explicit padding
    Shape after;
};

/// A window of this size over these spatial axes, with its padding worked out.
Window windowOn(const Shape& extent, const Shape& size, const Sliding& sliding);

/// A view with the channels on axis 1, and the view that undoes it.
Tensor channelsFirst(const Tensor& x, bool channelsLast);
Tensor channelsBack(const Tensor& x, bool channelsLast);
/// The sizes of the spatial axes.
Shape extentOf(const Shape& shape, bool channelsLast);
/// A vector with one number for each channel of x, so that it broadcasts.
Tensor alongChannels(const Tensor& vector, const Tensor& x, bool channelsLast);

/// With a filter […, inputs of a group, outputs]. The bias may be left out.
Tensor convolved(const Tensor& x, const Tensor& filter, const Tensor& bias, const Sliding& sliding);
/// With a filter […, channels, outputs of each].
Tensor convolvedDepthwise(const Tensor& x, const Tensor& filter, const Tensor& bias, const Sliding& sliding);
/// The adjoint of convolved() over an input of this extent, with a filter […, outputs, inputs].
Tensor convolvedBack(
    const Tensor& x, const Tensor& filter, const Tensor& bias, const Sliding& sliding, const Shape& extent);
Tensor maxPooled(const Tensor& x, const Shape& size, const Sliding& sliding);
/// The row-major position, among the spatial axes, of each of those maxima.
Tensor positionsOfMaxima(const Tensor& x, const Shape& size, const Sliding& sliding);
/// The greatest sum of a tap and its entry in a filter [height, width, channels], with the channels last.
Tensor dilated(const Tensor& x, const Tensor& filter, const Sliding& sliding);
/// Padding does not count towards the average.
Tensor averagePooled(const Tensor& x, const Shape& size, const Sliding& sliding);

/// Where a resized picture's pixels lie in the original.
enum class PixelGrid : std::uint8_t { Origins, Centres, Corners };
/// Of [batch, height, width, channels]: bilinear, or else by the nearest pixel.
Tensor resized(const Tensor& x, const Shape& extent, bool bilinear, PixelGrid grid);

} // namespace tensorscope::tensorflow
