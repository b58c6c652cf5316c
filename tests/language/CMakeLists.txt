tensorscope_test(language SOURCES LanguageTest.cpp LIBRARIES Tensorscope::core Tensorscope::gpu)
tensorscope_test(tokenizer SOURCES TokenizerTest.cpp LIBRARIES Tensorscope::formats)
