tensorscope_test(layout SOURCES LayoutTest.cpp LIBRARIES Tensorscope::layout)
