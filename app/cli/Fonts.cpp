#include "app/cli/Fonts.h"

#include <QGuiApplication>
#include <QTemporaryDir>

namespace tensorscope::cli {

void withFonts(const std::function<void()>& job)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Outside a desktop, Qt would warn that it has no folder for sockets.
    const QTemporaryDir runtime;
    if (qEnvironmentVariableIsEmpty("XDG_RUNTIME_DIR"))
        qputenv("XDG_RUNTIME_DIR", QFile::encodeName(runtime.path()));
    std::string name = "tensorscope-cli";
    auto* argument = name.data();
    int count = 1;
    const QGuiApplication application(count, &argument);
    job();
}

} // namespace tensorscope::cli
