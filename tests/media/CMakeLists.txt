tensorscope_test(pictures SOURCES PicturesTest.cpp LIBRARIES Tensorscope::media)
