#pragma once

#include "core/operators/Call.h"

/// The attributes that convolutions and pools share.
namespace tensorscope::onnx {

/// One number for each of so many axes, within the range of a window's numbers.
Shape perAxis(const Call& call, std::string_view attribute, std::size_t axes, std::int64_t usual);
/// The strides, dilations and explicit padding of a window of this size.
Window windowOver(const Call& call, Shape size);
/// The same, once it is known to fit the first input.
Window statedWindow(const Call& call, Shape size);
/// The same, with the padding that auto_pad asks for over the first input.
Window paddedWindow(const Call& call, Shape size);
/// "NOTSET", "SAME_UPPER", "SAME_LOWER" or "VALID".
std::string autoPad(const Call& call);
/// How many positions a window spans along an axis.
std::int64_t extent(const Window& window, std::size_t axis);
/// How many times it fits along each of these spatial sizes. Fails if that is not even once.
Shape windowCounts(const Window& window, const Shape& sizes);
/// Padded so that a last window that only partly fits an input counts, if it starts in the input.
Window withCeiling(Window window, const Shape& input);
/// An average pool. `window` is the `stated` one, or that with its ceiling, whose further padding never counts.
Tensor meanOverWindows(const Tensor& x, const Window& stated, Window window, bool countsPadding);
/// The int64 position along one axis of every tap of every window, as [taps, windows].
Tensor tapPositions(const Window& window, const Shape& counts, std::size_t axis, Backend& backend);

} // namespace tensorscope::onnx
