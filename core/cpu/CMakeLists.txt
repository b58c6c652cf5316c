find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS CXX)
# oneDNN's own package file asks for OpenCL, which only its GPU engine needs.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.hpp REQUIRED)
find_library(DNNL_LIBRARY dnnl REQUIRED)

tensorscope_library(cpu PUBLIC Tensorscope::tensor PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX ${DNNL_LIBRARY})
target_include_directories(tensorscope_cpu SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
target_compile_definitions(tensorscope_cpu PRIVATE EIGEN_DONT_PARALLELIZE)
# These let loops with sqrt and comparisons vectorise, and change no value.
target_compile_options(tensorscope_cpu PRIVATE -fno-math-errno -fno-trapping-math
    $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
