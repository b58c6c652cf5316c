tensorscope_test(kernels
    SOURCES Array.cpp Cases.cpp ElementwiseCases.cpp MoveCases.cpp AxisCases.cpp ProductCases.cpp KernelsTest.cpp
    LIBRARIES Tensorscope::cpu $<TARGET_NAME_IF_EXISTS:Tensorscope::gpu>)
if(TARGET Tensorscope::gpu)
    target_compile_definitions(test_kernels PRIVATE TENSORSCOPE_VULKAN)
endif()
