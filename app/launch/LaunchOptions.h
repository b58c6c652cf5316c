#pragma once

#include "app/window/state/Document.h"

#include <QSize>

namespace tensorscope {

/// The exit status for bad arguments, or a file that cannot be opened.
constexpr int usageError = 2;

/// What the command line asks of the window.
struct LaunchOptions {
    Opening opening;
    QString backend;
    QString labels;
    QString of;
    QString select;
    QString theme;
    QString screenshot;
    QSize size;
    QString precision;
    QString memoryBudget;
    bool overwrite = false;
};

/// Prints help, the version or a usage error and exits, where the arguments call for that.
LaunchOptions parseLaunchOptions(const QStringList& arguments);

/// Writes a line to standard error.
void complain(const QString& message);

} // namespace tensorscope
