find_package(Qt6 REQUIRED COMPONENTS Svg)
tensorscope_test(window SOURCES WindowTest.cpp LIBRARIES Tensorscope::launch)
tensorscope_test(window_backward SOURCES BackwardWindowTest.cpp LIBRARIES Tensorscope::launch)
tensorscope_test(window_quantised SOURCES QuantisedWindowTest.cpp LIBRARIES Tensorscope::launch)
tensorscope_test(window_tfjs SOURCES TfjsWindowTest.cpp LIBRARIES Tensorscope::launch)
# One window has the keyboard at a time.
set_tests_properties(window window_tfjs window_backward window_quantised PROPERTIES RESOURCE_LOCK display)

add_executable(bench_steps StepBenchmark.cpp)
target_link_libraries(bench_steps PRIVATE Tensorscope::launch Qt6::Test)
target_compile_definitions(bench_steps PRIVATE TENSORSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

tensorscope_test(window_playground SOURCES PlaygroundWindowTest.cpp LIBRARIES Tensorscope::launch)
target_compile_definitions(test_window_playground PRIVATE TENSORSCOPE_WINDOW="$<TARGET_FILE:tensorscope>")
add_dependencies(test_window_playground tensorscope)
set_tests_properties(window_playground PROPERTIES RESOURCE_LOCK display)

tensorscope_test(window_cards SOURCES CardsWindowTest.cpp LIBRARIES Tensorscope::launch Qt6::Svg)
tensorscope_test(window_drafts SOURCES DraftsWindowTest.cpp LIBRARIES Tensorscope::launch)
set_tests_properties(window_cards window_drafts PROPERTIES RESOURCE_LOCK display)

tensorscope_test(window_faults SOURCES FaultsWindowTest.cpp LIBRARIES Tensorscope::launch)
set_tests_properties(window_faults PROPERTIES RESOURCE_LOCK display)

tensorscope_test(window_pytorch SOURCES PyTorchWindowTest.cpp LIBRARIES Tensorscope::launch)
target_compile_definitions(test_window_pytorch PRIVATE TENSORSCOPE_PROGRAMS="$<TARGET_FILE_DIR:tensorscope>")
add_dependencies(test_window_pytorch tensorscope tensorscope-cli)
set_tests_properties(window_pytorch PROPERTIES RESOURCE_LOCK display)

add_executable(bench_playground PlaygroundBenchmark.cpp)
target_link_libraries(bench_playground PRIVATE Tensorscope::launch Qt6::Test)
target_compile_definitions(bench_playground PRIVATE TENSORSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

tensorscope_test(window_training SOURCES TrainingWindowTest.cpp LIBRARIES Tensorscope::launch)
set_tests_properties(window_training PROPERTIES RESOURCE_LOCK display)

add_executable(bench_scale ScaleBenchmark.cpp)
target_link_libraries(bench_scale PRIVATE Tensorscope::launch Qt6::Test)

tensorscope_test(window_changes SOURCES ChangesWindowTest.cpp LIBRARIES Tensorscope::launch)
tensorscope_test(window_inspector SOURCES InspectorWindowTest.cpp LIBRARIES Tensorscope::launch)
tensorscope_test(window_controls SOURCES ControlsWindowTest.cpp LIBRARIES Tensorscope::launch)
tensorscope_test(window_saving SOURCES SavingWindowTest.cpp LIBRARIES Tensorscope::launch)
target_compile_definitions(test_window_saving PRIVATE TENSORSCOPE_CLI="$<TARGET_FILE:tensorscope-cli>")
add_dependencies(test_window_saving tensorscope-cli)
set_tests_properties(window_changes window_inspector window_controls window_saving PROPERTIES RESOURCE_LOCK display)

tensorscope_test(window_trust SOURCES TrustWindowTest.cpp LIBRARIES Tensorscope::launch Tensorscope::gpu)
set_tests_properties(window_trust PROPERTIES RESOURCE_LOCK display)

add_executable(bench_budget BudgetBenchmark.cpp)
target_link_libraries(bench_budget PRIVATE Tensorscope::launch Qt6::Test)
target_compile_definitions(bench_budget PRIVATE TENSORSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(bench_sharing SharingBenchmark.cpp)
target_link_libraries(bench_sharing PRIVATE Tensorscope::launch Qt6::Test)
target_compile_definitions(bench_sharing PRIVATE TENSORSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

tensorscope_test(window_room SOURCES RoomWindowTest.cpp LIBRARIES Tensorscope::launch)
set_tests_properties(window_room PROPERTIES RESOURCE_LOCK display)

tensorscope_test(window_tiles SOURCES TilesWindowTest.cpp LIBRARIES Tensorscope::launch)
set_tests_properties(window_tiles PROPERTIES RESOURCE_LOCK display)

tensorscope_test(window_language SOURCES LanguageWindowTest.cpp LIBRARIES Tensorscope::launch)
tensorscope_test(window_inputs SOURCES InputsWindowTest.cpp LIBRARIES Tensorscope::launch)
set_tests_properties(window_language window_inputs PROPERTIES RESOURCE_LOCK display)

if(TARGET stand_in_vulkan)
    tensorscope_test(window_devices SOURCES DeviceWindowTest.cpp LIBRARIES Tensorscope::launch stand_in_vulkan)
    set_tests_properties(window_devices PROPERTIES RESOURCE_LOCK display)
endif()

tensorscope_test(window_notation SOURCES NotationWindowTest.cpp LIBRARIES Tensorscope::launch)
set_tests_properties(window_notation PROPERTIES RESOURCE_LOCK display)

tensorscope_test(window_lessons SOURCES LessonsWindowTest.cpp LIBRARIES Tensorscope::launch)
set_tests_properties(window_lessons PROPERTIES RESOURCE_LOCK display)

tensorscope_test(window_jobs SOURCES JobsWindowTest.cpp LIBRARIES Tensorscope::launch)
set_tests_properties(window_jobs PROPERTIES RESOURCE_LOCK display)
