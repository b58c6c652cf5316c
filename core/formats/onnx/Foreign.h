#pragma once

#include <string>
#include <string_view>

namespace tensorscope::onnx {

bool isLfsPointer(std::string_view bytes);
/// What a file that is no ONNX model holds, and what to do about it; empty if that is not known.
std::string foreignContent(std::string_view bytes);

} // namespace tensorscope::onnx
