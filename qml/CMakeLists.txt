set(CMAKE_AUTOMOC ON)
file(GLOB_RECURSE views CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.qml)
set_source_files_properties(Theme.qml PROPERTIES QT_QML_SINGLETON_TYPE ON)
# The subfolders are parts of one module, and each file imports it.
if(COMMAND qt_policy AND QT_KNOWN_POLICY_QTP0004)
    qt_policy(SET QTP0004 NEW)
endif()
qt_add_library(tensorscope_views STATIC)
# Compiling QML ahead of time would double the build for a few milliseconds at the start.
qt_add_qml_module(tensorscope_views
    URI Tensorscope.Views
    VERSION 1.0
    QML_FILES ${views}
    NO_CACHEGEN
    NO_LINT
    RESOURCE_PREFIX /
    OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/qml/Tensorscope/Views)
