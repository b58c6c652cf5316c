tensorscope_test(arrays SOURCES ArraysTest.cpp LIBRARIES Tensorscope::formats)
tensorscope_test(labels SOURCES LabelsTest.cpp LIBRARIES Tensorscope::formats)
tensorscope_test(onnx SOURCES OnnxTest.cpp LIBRARIES Tensorscope::formats)
tensorscope_test(onnx_writer SOURCES OnnxWriterTest.cpp LIBRARIES Tensorscope::formats)
tensorscope_test(weights SOURCES WeightsTest.cpp LIBRARIES Tensorscope::formats)
tensorscope_test(onnx_patch SOURCES OnnxPatchTest.cpp LIBRARIES Tensorscope::formats)
tensorscope_test(tfjs SOURCES TfjsTest.cpp LIBRARIES Tensorscope::formats Tensorscope::debug Tensorscope::cpu)
tensorscope_test(tflite SOURCES TfliteTest.cpp
    LIBRARIES Tensorscope::formats Tensorscope::backward Tensorscope::inspect Tensorscope::cpu Tensorscope::gpu)

find_package(HDF5 REQUIRED COMPONENTS C)
tensorscope_test(limits SOURCES LimitsTest.cpp LIBRARIES Tensorscope::formats ${HDF5_C_LIBRARIES})
target_include_directories(test_limits SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
