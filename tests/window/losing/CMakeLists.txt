find_package(Vulkan 1.2 REQUIRED)
find_library(TENSORSCOPE_REAL_LOADER libvulkan.so.1)
if(NOT TENSORSCOPE_REAL_LOADER)
    message(STATUS "The test of a lost device is left out, as there is no libvulkan.so.1")
    return()
endif()

# It has the loader's name, so the test that links it finds it already loaded.
add_library(losing_vulkan SHARED LosingVulkan.cpp)
set_target_properties(losing_vulkan PROPERTIES
    OUTPUT_NAME vulkan SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} AUTOMOC OFF)
target_include_directories(losing_vulkan PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(losing_vulkan PRIVATE cxx_std_20)
target_compile_definitions(losing_vulkan PRIVATE TENSORSCOPE_REAL_LOADER="${TENSORSCOPE_REAL_LOADER}")
target_link_libraries(losing_vulkan PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})

tensorscope_test(window_lost_device SOURCES LostDeviceTest.cpp LIBRARIES Tensorscope::launch losing_vulkan)
set_tests_properties(window_lost_device PROPERTIES RESOURCE_LOCK display)
