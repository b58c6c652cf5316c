add_library(fuzz_targets STATIC Targets.cpp)
target_link_libraries(fuzz_targets PUBLIC Tensorscope::script Tensorscope::cpu Qt6::Test)
target_compile_definitions(fuzz_targets PRIVATE TENSORSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
tensorscope_test(fuzz_findings SOURCES FindingsTest.cpp Seeds.cpp LIBRARIES fuzz_targets)

# Every build compiles these, so that they are linted.
add_library(fuzz_entries OBJECT Fuzzer.cpp Mutator.cpp)
target_link_libraries(fuzz_entries PUBLIC fuzz_targets)
if(TENSORSCOPE_FUZZER)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzz_entries)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
