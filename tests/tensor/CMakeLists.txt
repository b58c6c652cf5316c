tensorscope_test(tensor SOURCES TensorTest.cpp LIBRARIES Tensorscope::cpu)
