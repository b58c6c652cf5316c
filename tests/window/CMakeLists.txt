tensorscope_test(window SOURCES WindowTest.cpp LIBRARIES Tensorscope::launch)
tensorscope_test(window_backward SOURCES BackwardWindowTest.cpp LIBRARIES Tensorscope::launch)
# One window has the keyboard at a time.
set_tests_properties(window window_backward PROPERTIES RESOURCE_LOCK display)
