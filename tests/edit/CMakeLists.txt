tensorscope_test(edit SOURCES EditTest.cpp LIBRARIES Tensorscope::edit Tensorscope::backward Tensorscope::cpu Tensorscope::gpu)
