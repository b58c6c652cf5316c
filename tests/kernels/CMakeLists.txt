tensorscope_test(kernels
    SOURCES Array.cpp Cases.cpp ElementwiseCases.cpp MoveCases.cpp AxisCases.cpp ProductCases.cpp KernelsTest.cpp
    LIBRARIES Tensorscope::cpu Tensorscope::gpu)
target_compile_definitions(test_kernels PRIVATE TENSORSCOPE_VULKAN=$<BOOL:${TENSORSCOPE_VULKAN}>)
if(TENSORSCOPE_VULKAN)
    find_package(Vulkan 1.2 REQUIRED)
    target_link_libraries(test_kernels PRIVATE Vulkan::Headers)
    # Lavapipe's subgroups are as wide as its vectors, which it lets one choose. They are of 8 unless one does.
    foreach(subgroups none 4 16)
        add_test(NAME kernels_subgroups_${subgroups} COMMAND test_kernels)
        set(environment TENSORSCOPE_SUBGROUPS=${subgroups})
        if(NOT subgroups STREQUAL "none")
            math(EXPR bits "${subgroups} * 32")
            list(APPEND environment LP_NATIVE_VECTOR_WIDTH=${bits})
        endif()
        set_tests_properties(kernels_subgroups_${subgroups} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
    endforeach()
endif()
tensorscope_test(cpu SOURCES Array.cpp CpuTest.cpp LIBRARIES Tensorscope::cpu)
