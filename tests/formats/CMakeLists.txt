tensorscope_test(arrays SOURCES ArraysTest.cpp LIBRARIES Tensorscope::formats)
tensorscope_test(labels SOURCES LabelsTest.cpp LIBRARIES Tensorscope::formats)
tensorscope_test(onnx SOURCES OnnxTest.cpp LIBRARIES Tensorscope::formats)
