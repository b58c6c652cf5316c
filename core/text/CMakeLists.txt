find_package(PkgConfig REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
find_package(ICU REQUIRED COMPONENTS uc)

tensorscope_library(text
    PUBLIC Tensorscope::tensor
    PRIVATE PkgConfig::pcre2 ICU::uc $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
