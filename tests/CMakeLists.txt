find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
set(CMAKE_AUTOMOC ON)
# GCC takes the sources of a unity build for headers, in which a class should not use an anonymous namespace.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# tensorscope_test(NAME SOURCES … LIBRARIES …) makes one Qt Test program, test_NAME.
function(tensorscope_test name)
    cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(test_${name} ${test_SOURCES})
    target_link_libraries(test_${name} PRIVATE Qt6::Test ${test_LIBRARIES})
    target_compile_definitions(test_${name} PRIVATE TENSORSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt" "")
if(NOT TENSORSCOPE_APP)
    list(REMOVE_ITEM folders cli fuzz media qml script window)
endif()
if(NOT TENSORSCOPE_VULKAN)
    list(REMOVE_ITEM folders gpu)
endif()
foreach(folder ${folders})
    add_subdirectory(${folder})
endforeach()

# So that the manual's example, and what stands in for oneDNN and Vulkan, are linted too.
add_library(stand_ins OBJECT ../core/cpu/absent/NoOneDnn.cpp ../gpu/absent/NoVulkan.cpp)
target_link_libraries(stand_ins PRIVATE Tensorscope::tensor)
add_executable(example ${PROJECT_SOURCE_DIR}/docs/example/Example.cpp)
target_link_libraries(example PRIVATE Tensorscope::core Tensorscope::gpu)
