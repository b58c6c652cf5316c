set(CMAKE_AUTOMOC ON)
list(APPEND CMAKE_AUTOMOC_MACRO_NAMES VALUE_TYPE)
tensorscope_library(window PUBLIC Tensorscope::page Qt6::Quick Qt6::Widgets PRIVATE Qt6::Svg)
target_precompile_headers(tensorscope_window PRIVATE ${qt_headers})
# The generated registrations include each header by its bare name.
target_include_directories(tensorscope_window
    PRIVATE . backward diagnostics editing graph inspector items language lessons playground saving state training work)
qt_add_qml_module(tensorscope_window
    URI Tensorscope.App
    VERSION 1.0
    DEPENDENCIES QtQuick
    RESOURCE_PREFIX /
    OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/qml/Tensorscope/App)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${resources}/icons/*.svg)
qt_add_resources(tensorscope_window embedded PREFIX / BASE ${resources} FILES ${embedded})
file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/*.md)
qt_add_resources(tensorscope_window manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${manual})
