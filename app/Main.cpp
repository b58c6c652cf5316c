#include "app/launch/Launch.h"

#include <QApplication>

int main(int argc, char** argv)
{
    QCoreApplication::setApplicationName("tensorscope");
    QCoreApplication::setApplicationVersion(TENSORSCOPE_VERSION);
    // Before the application exists, so that --help and a usage error need no display.
    auto options = tensorscope::parseLaunchOptions(QStringList(argv, argv + argc));
    const QApplication application(argc, argv);
    const tensorscope::Launch launch(std::move(options));
    return launch.window() != nullptr ? QApplication::exec() : 1;
}
