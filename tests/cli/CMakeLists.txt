tensorscope_test(cli SOURCES CliTest.cpp LIBRARIES Tensorscope::formats)
target_compile_definitions(test_cli PRIVATE TENSORSCOPE_CLI="$<TARGET_FILE:tensorscope-cli>")
add_dependencies(test_cli tensorscope-cli)
