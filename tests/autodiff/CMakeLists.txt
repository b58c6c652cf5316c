tensorscope_test(rules SOURCES RulesTest.cpp LIBRARIES Tensorscope::autodiff Tensorscope::cpu Tensorscope::gpu)
tensorscope_test(walker SOURCES WalkerTest.cpp LIBRARIES Tensorscope::autodiff Tensorscope::cpu)

add_executable(test_threads ThreadsTest.cpp)
target_link_libraries(test_threads PRIVATE Tensorscope::autodiff Tensorscope::cpu)
add_test(NAME threads COMMAND test_threads)
