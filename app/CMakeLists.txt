find_package(Qt6 6.4 REQUIRED COMPONENTS Gui Svg Quick QuickControls2)
add_compile_definitions(QT_NO_KEYWORDS TENSORSCOPE_VERSION="${PROJECT_VERSION}")

add_subdirectory(session)
add_subdirectory(media)
add_subdirectory(cli)
