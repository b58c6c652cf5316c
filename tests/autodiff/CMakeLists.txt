tensorscope_test(rules SOURCES RulesTest.cpp LIBRARIES Tensorscope::autodiff Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(walker SOURCES WalkerTest.cpp LIBRARIES Tensorscope::autodiff Tensorscope::cpu)
