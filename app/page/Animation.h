#pragma once

#include "app/page/Stops.h"

namespace tensorscope {

/// A walk as a GIF of 1280×720 that loops, with a frame for each step: the graph around it, and its card. Needs a
/// QGuiApplication, for fonts.
std::string animationOf(Session& session, const WalkRequest& request, const Palette& palette);

} // namespace tensorscope
