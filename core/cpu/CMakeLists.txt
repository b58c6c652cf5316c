# Asking for 3.4 here would turn Eigen 5 away.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Eigen 3.4 or later is needed, not ${Eigen3_VERSION}")
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)

tensorscope_library(cpu PUBLIC Tensorscope::tensor PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> OpenMP::OpenMP_CXX)
if(TENSORSCOPE_ONEDNN)
    # oneDNN's own package file asks for OpenCL, which only its GPU engine needs.
    find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.hpp REQUIRED)
    find_library(DNNL_LIBRARY dnnl REQUIRED)
    target_include_directories(tensorscope_cpu SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
    target_link_libraries(tensorscope_cpu PRIVATE ${DNNL_LIBRARY})
    set(unused absent/NoOneDnn.cpp)
else()
    file(GLOB unused onednn/*.cpp)
endif()
set_source_files_properties(${unused} PROPERTIES HEADER_FILE_ONLY ON)
target_compile_definitions(tensorscope_cpu PRIVATE EIGEN_DONT_PARALLELIZE TENSORSCOPE_ONEDNN=$<BOOL:${TENSORSCOPE_ONEDNN}>)
# GCC 12 warns of the undefined vectors with which its own header fills the lanes of AVX-512 that no mask selects.
set_source_files_properties(WideBlockDots.cpp quantised/VnniConvolution.cpp PROPERTIES COMPILE_OPTIONS
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
# These let loops with sqrt and comparisons vectorise, and change no value.
target_compile_options(tensorscope_cpu PRIVATE -fno-math-errno -fno-trapping-math
    $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
