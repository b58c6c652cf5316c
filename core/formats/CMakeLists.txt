find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)

tensorscope_library(formats
    PUBLIC Tensorscope::graph
    PRIVATE PkgConfig::libzip $<BUILD_INTERFACE:${UNISTRING_LIBRARY}> $<INSTALL_INTERFACE:unistring> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(tensorscope_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
