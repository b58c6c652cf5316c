tensorscope_test(diagnose SOURCES DiagnoseTest.cpp LIBRARIES Tensorscope::diagnose Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(diagnose_gradients SOURCES GradientProblemsTest.cpp LIBRARIES Tensorscope::diagnose Tensorscope::cpu)
tensorscope_test(diagnose_verdicts SOURCES VerdictTest.cpp
    LIBRARIES Tensorscope::diagnose Tensorscope::cpu Tensorscope::gpu)
