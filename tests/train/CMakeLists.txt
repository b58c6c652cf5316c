tensorscope_test(trainer SOURCES TrainerTest.cpp LIBRARIES Tensorscope::train Tensorscope::cpu Tensorscope::gpu)
