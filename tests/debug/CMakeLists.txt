tensorscope_test(run SOURCES RunTest.cpp LIBRARIES Tensorscope::debug Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(values SOURCES ValuesTest.cpp LIBRARIES Tensorscope::debug)
tensorscope_test(quantisation SOURCES QuantisationTest.cpp LIBRARIES Tensorscope::debug Tensorscope::cpu)
