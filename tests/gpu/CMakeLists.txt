find_package(Vulkan 1.2 REQUIRED)
set(backends Tensorscope::gpu Tensorscope::cpu)
tensorscope_test(gpu_bookkeeping SOURCES BookkeepingTest.cpp LIBRARIES Tensorscope::gpu)
tensorscope_test(gpu_start SOURCES StartTest.cpp LIBRARIES ${backends} Vulkan::Headers)
tensorscope_test(gpu_backend SOURCES BackendTest.cpp LIBRARIES ${backends} Tensorscope::autodiff)
tensorscope_test(gpu_tiles SOURCES TilesTest.cpp LIBRARIES ${backends} Vulkan::Headers)
tensorscope_test(gpu_models SOURCES ModelsTest.cpp LIBRARIES ${backends} Tensorscope::debug Tensorscope::formats)
add_subdirectory(standin)

add_executable(bench_kernels KernelBenchmark.cpp)
target_link_libraries(bench_kernels PRIVATE ${backends})

add_executable(bench_look LookBenchmark.cpp)
target_link_libraries(bench_look PRIVATE ${backends} Tensorscope::media)
