tensorscope_test(diagnose SOURCES DiagnoseTest.cpp LIBRARIES Tensorscope::diagnose Tensorscope::cpu Tensorscope::gpu)
