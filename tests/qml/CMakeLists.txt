find_package(Qt6 6.4 REQUIRED COMPONENTS QuickTest)
tensorscope_test(qml SOURCES QmlTests.cpp LIBRARIES Tensorscope::launch Qt6::QuickTest)
target_compile_definitions(test_qml PRIVATE QUICK_TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(qml PROPERTIES RESOURCE_LOCK display)
