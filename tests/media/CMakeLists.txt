find_package(Qt6 6.4 REQUIRED COMPONENTS Svg)

tensorscope_test(pictures SOURCES PicturesTest.cpp LIBRARIES Tensorscope::media)
tensorscope_test(detections SOURCES DetectionsTest.cpp LIBRARIES Tensorscope::media)
tensorscope_test(graph_painter SOURCES GraphPainterTest.cpp LIBRARIES Tensorscope::media Qt6::Svg)
tensorscope_test(page SOURCES PageTest.cpp LIBRARIES Tensorscope::page)
