tensorscope_test(backward SOURCES BackwardTest.cpp LIBRARIES Tensorscope::backward Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
