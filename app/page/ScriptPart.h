#pragma once

#include "app/page/Page.h"
#include "app/page/Shapes.h"

namespace tensorscope {

/// A page's data for a script or a lesson: its text as HTML, its code, questions, console and plots.
nlohmann::json scriptPart(const PageScript& script, const Palette& palette, Shapes& shapes);

} // namespace tensorscope
