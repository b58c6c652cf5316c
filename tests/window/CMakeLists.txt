tensorscope_test(window SOURCES WindowTest.cpp LIBRARIES Tensorscope::launch)
tensorscope_test(window_backward SOURCES BackwardWindowTest.cpp LIBRARIES Tensorscope::launch)
