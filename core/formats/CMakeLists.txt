find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_package(nlohmann_json REQUIRED)

tensorscope_library(formats PUBLIC Tensorscope::graph PRIVATE PkgConfig::libzip nlohmann_json::nlohmann_json)
