find_library(TENSORSCOPE_REAL_LOADER libvulkan.so.1)
if(NOT TENSORSCOPE_REAL_LOADER)
    message(STATUS "The tests of faulty devices are left out, as there is no libvulkan.so.1")
    return()
endif()

# It has the loader's name, so a test that links it finds it already loaded.
add_library(stand_in_vulkan SHARED StandInVulkan.cpp)
set_target_properties(stand_in_vulkan PROPERTIES
    OUTPUT_NAME vulkan SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} AUTOMOC OFF)
target_include_directories(stand_in_vulkan PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(stand_in_vulkan PRIVATE cxx_std_20)
target_compile_definitions(stand_in_vulkan PRIVATE TENSORSCOPE_REAL_LOADER="${TENSORSCOPE_REAL_LOADER}")
target_link_libraries(stand_in_vulkan PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})

tensorscope_test(gpu_drivers SOURCES DriversTest.cpp LIBRARIES ${backends} Tensorscope::backward stand_in_vulkan)
