tensorscope_test(script SOURCES ScriptTest.cpp LIBRARIES Tensorscope::script)
tensorscope_test(script_text SOURCES TextTest.cpp LIBRARIES Tensorscope::script)
tensorscope_test(script_habits SOURCES HabitsTest.cpp LIBRARIES Tensorscope::script)
tensorscope_test(script_controls SOURCES ControlTextTest.cpp LIBRARIES Tensorscope::script)
