find_package(PkgConfig REQUIRED)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(soxr REQUIRED IMPORTED_TARGET soxr)
find_package(Eigen3 REQUIRED NO_MODULE)

tensorscope_library(inputs
    PUBLIC Tensorscope::train Tensorscope::diagnose
    PRIVATE Tensorscope::cpu PkgConfig::sndfile PkgConfig::soxr $<BUILD_INTERFACE:Eigen3::Eigen>
        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
