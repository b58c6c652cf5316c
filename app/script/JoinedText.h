#pragma once

#include <QString>

namespace tensorscope {

/// A tensor refuses `+`, as it is not told whether it is being added to a number or joined to a text. Where a literal
/// shows that it is the latter, as in `"loss: " + loss` or a template, this puts the operand into `__named.text()`.
QString withJoinedTextMarked(const QString& source);

} // namespace tensorscope
