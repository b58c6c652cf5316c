tensorscope_test(kernels
    SOURCES Array.cpp Cases.cpp ElementwiseCases.cpp MoveCases.cpp AxisCases.cpp ProductCases.cpp KernelsTest.cpp
    LIBRARIES Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(cpu SOURCES Array.cpp CpuTest.cpp LIBRARIES Tensorscope::cpu)
