find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

tensorscope_library(formats
    PUBLIC Tensorscope::graph Tensorscope::text
    PRIVATE Tensorscope::operators Tensorscope::cpu PkgConfig::libzip ICU::uc $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(tensorscope_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
