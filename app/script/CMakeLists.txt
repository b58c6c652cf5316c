set(CMAKE_AUTOMOC ON)
find_package(PkgConfig REQUIRED)
pkg_check_modules(md4c REQUIRED IMPORTED_TARGET md4c)
tensorscope_library(script PUBLIC Tensorscope::media Tensorscope::trace Tensorscope::train Qt6::Qml
    PRIVATE Tensorscope::python PkgConfig::md4c nlohmann_json::nlohmann_json)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${resources}/script/* ${resources}/lessons/* ${resources}/samples/*)
list(FILTER embedded EXCLUDE REGEX "README")
qt_add_resources(tensorscope_script library PREFIX / BASE ${resources} FILES ${embedded})
