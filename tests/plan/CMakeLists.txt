tensorscope_test(plan SOURCES PlanTest.cpp LIBRARIES Tensorscope::backward Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
