tensorscope_test(session SOURCES SessionTest.cpp LIBRARIES Tensorscope::session)

add_executable(test_without_qt WithoutQtTest.cpp)
set_target_properties(test_without_qt PROPERTIES AUTOMOC OFF)
target_link_libraries(test_without_qt PRIVATE Tensorscope::session)
add_test(NAME without_qt COMMAND test_without_qt)
