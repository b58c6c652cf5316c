#include "app/launch/Launch.h"

#include <QApplication>

int main(int argc, char** argv)
{
    QCoreApplication::setApplicationName("tensorscope");
    QCoreApplication::setApplicationVersion(TENSORSCOPE_VERSION);
    // Before the application exists, so that --help and a usage error need no display.
    auto options = tensorscope::parseLaunchOptions(QStringList(argv, argv + argc));
#if QT_VERSION < QT_VERSION_CHECK(6, 5, 0)
    // With the first version of this protocol, which is Weston's, Qt crashes if the compositor has no seat.
    if (!qEnvironmentVariableIsSet("QT_WAYLAND_TEXT_INPUT_PROTOCOL"))
        qputenv("QT_WAYLAND_TEXT_INPUT_PROTOCOL", "qt_text_input_method_v1;zwp_text_input_v2");
#endif
    const QApplication application(argc, argv);
    const tensorscope::Launch launch(std::move(options));
    return launch.window() != nullptr ? QApplication::exec() : 1;
}
