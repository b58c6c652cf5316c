# Only the headers: the loader is opened at run time, so that the program starts without one.
find_package(Vulkan 1.2 REQUIRED)
add_subdirectory(${PROJECT_SOURCE_DIR}/shaders ${PROJECT_BINARY_DIR}/shaders)
tensorscope_library(gpu PUBLIC Tensorscope::tensor PRIVATE tensorscope_shaders Vulkan::Headers ${CMAKE_DL_LIBS})
