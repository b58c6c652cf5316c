#pragma once

#include "app/window/state/Document.h"

namespace tensorscope {

/// Asks what a PyTorch file needs before it can open, and then calls `retry` with the answers in the opening.
/// `obstacle` is a ConsentNeeded or a ShapesNeeded. The shapes are remembered for as long as the file stays the same.
void askAbout(Prompt& question, const std::exception_ptr& obstacle, const Opening& opening,
    const std::function<void(const Opening&)>& retry);

} // namespace tensorscope
