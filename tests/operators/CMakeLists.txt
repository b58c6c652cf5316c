tensorscope_test(operators SOURCES OperatorsTest.cpp LIBRARIES Tensorscope::debug Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(conformance SOURCES ConformanceTest.cpp LIBRARIES Tensorscope::diagnose Tensorscope::formats Tensorscope::cpu)
tensorscope_test(draws SOURCES DrawsTest.cpp LIBRARIES Tensorscope::debug Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(operator_gradients SOURCES GradientsTest.cpp
    LIBRARIES Tensorscope::backward Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(control_flow SOURCES ControlFlowTest.cpp
    LIBRARIES Tensorscope::backward Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(tfjs_models SOURCES TfjsModelsTest.cpp
    LIBRARIES Tensorscope::backward Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(precision SOURCES PrecisionTest.cpp
    LIBRARIES Tensorscope::backward Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(tfjs_writers SOURCES TfjsWritersTest.cpp
    LIBRARIES Tensorscope::debug Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(traits SOURCES TraitsTest.cpp LIBRARIES Tensorscope::operators Tensorscope::formats)
