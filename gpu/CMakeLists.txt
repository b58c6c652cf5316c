tensorscope_library(gpu PUBLIC Tensorscope::cpu)
if(NOT TENSORSCOPE_VULKAN)
    set_target_properties(tensorscope_gpu PROPERTIES SOURCES "Devices.cpp;absent/NoVulkan.cpp")
    return()
endif()
set_source_files_properties(absent/NoVulkan.cpp PROPERTIES HEADER_FILE_ONLY ON)

# Only the headers: the loader is opened at run time, so that the program starts without one.
find_package(Vulkan 1.2 REQUIRED)
add_subdirectory(${PROJECT_SOURCE_DIR}/shaders ${PROJECT_BINARY_DIR}/shaders)
target_sources(tensorscope_gpu PRIVATE $<TARGET_OBJECTS:tensorscope_shaders>)
target_link_libraries(tensorscope_gpu PRIVATE $<BUILD_INTERFACE:Vulkan::Headers>)
