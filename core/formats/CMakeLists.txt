find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flexbuffers.h REQUIRED)
find_library(FLATBUFFERS_LIBRARY flatbuffers REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(ICU REQUIRED COMPONENTS uc)

tensorscope_library(formats
    PUBLIC Tensorscope::graph Tensorscope::text
    PRIVATE Tensorscope::operators Tensorscope::cpu PkgConfig::libzip ICU::uc ${FLATBUFFERS_LIBRARY}
        ${HDF5_C_HL_LIBRARIES} ${HDF5_C_LIBRARIES}
        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(tensorscope_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${FLATBUFFERS_INCLUDE_DIR} ${HDF5_C_INCLUDE_DIRS})
