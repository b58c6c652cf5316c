find_package(Qt6 6.4 REQUIRED COMPONENTS Gui Svg Qml Quick Widgets)
find_package(CLI11 QUIET)
add_compile_definitions(QT_NO_KEYWORDS TENSORSCOPE_VERSION="${PROJECT_VERSION}")
# Parsing these takes most of the time that a file of the window takes to compile.
set(qt_headers <QAbstractListModel> <QGuiApplication> <QPainter> <QQmlEngine> <QQuickPaintedItem> <QQuickWindow> <QSettings>
    <QThreadPool> <QTimer> <fmt/format.h> <filesystem> <set>)

add_subdirectory(python)
add_subdirectory(desktop)
add_subdirectory(report)
add_subdirectory(media)
add_subdirectory(script)
add_subdirectory(page)
add_subdirectory(cli)
add_subdirectory(window)
add_subdirectory(${PROJECT_SOURCE_DIR}/qml ${PROJECT_BINARY_DIR}/views)
add_subdirectory(launch)

add_executable(tensorscope Main.cpp)
target_link_libraries(tensorscope PRIVATE Tensorscope::launch)
