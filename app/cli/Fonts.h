#pragma once

#include <functional>

namespace tensorscope::cli {

/// Runs a job that draws text. That takes an application, which needs no display.
void withFonts(const std::function<void()>& job);

} // namespace tensorscope::cli
