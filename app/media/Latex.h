#pragma once

#include "app/media/Typesetting.h"

#include <optional>

namespace tensorscope {

/// Lays out a formula in LaTeX, with letters of so many pixels. One that `isDisplayed` has larger fractions, and limits
/// above and below its sums. Gives nothing for what it does not know, or for more than 10,000 characters or 50 levels.
/// docs/lessons.md lists what it knows. Needs a QGuiApplication, for fonts.
std::optional<Typeset> typesetLatex(QStringView latex, double size, bool isDisplayed = false);

} // namespace tensorscope
