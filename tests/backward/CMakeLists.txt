tensorscope_test(backward SOURCES BackwardTest.cpp LIBRARIES Tensorscope::backward Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(channels_last SOURCES ChannelsLastTest.cpp LIBRARIES Tensorscope::backward Tensorscope::formats Tensorscope::cpu)
tensorscope_test(transformers SOURCES TransformersTest.cpp LIBRARIES Tensorscope::backward Tensorscope::formats Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(growth SOURCES GrowthTest.cpp LIBRARIES Tensorscope::backward Tensorscope::diagnose Tensorscope::cpu)
