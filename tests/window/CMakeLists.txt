tensorscope_test(window SOURCES WindowTest.cpp LIBRARIES Tensorscope::launch)
