#pragma once

#include "app/script/Request.h"

namespace tensorscope {

/// A script's text in which the named ones of its controls have the values that `controls` gives them.
///
/// A literal is changed number by number, so its layout and its comments stay. In formulas, the variables that no line
/// defines get a line each. In a script, a control whose name or value is computed gets a call of `overrideValue`.
QString withControlValues(
    QString text, Language language, const std::vector<Control>& controls, const QStringList& moved);

} // namespace tensorscope
