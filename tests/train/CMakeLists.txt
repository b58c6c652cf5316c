tensorscope_test(trainer SOURCES TrainerTest.cpp LIBRARIES Tensorscope::train Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(tfjs_training SOURCES TfjsTrainingTest.cpp LIBRARIES Tensorscope::train Tensorscope::cpu Tensorscope::gpu)
