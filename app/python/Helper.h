#pragma once

#include "core/formats/Platform.h"
#include <QStringList>

namespace tensorscope {

/// Changes whenever the helper does.
QByteArray helperVersion();

/// Runs resources/python/tensorscope/helper.py in the Python that TENSORSCOPE_PYTHON names, or else in python3, and
/// waits for it. Every failure, cancelling included, is an Error that begins with `subject` and says what to do.
void runHelper(const QStringList& arguments, const std::string& subject, const Progress& progress);

} // namespace tensorscope
