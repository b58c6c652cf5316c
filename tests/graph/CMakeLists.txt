tensorscope_test(graph SOURCES GraphTest.cpp LIBRARIES Tensorscope::layout)
