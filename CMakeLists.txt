cmake_minimum_required(VERSION 3.25)
project(Tensorscope VERSION 0.1.0 DESCRIPTION "A debugger for neural networks" LANGUAGES C CXX)

option(TENSORSCOPE_APP "Build the window and the command line, which need Qt" ON)
option(TENSORSCOPE_VULKAN "Build the Vulkan backend" ON)
option(TENSORSCOPE_ONEDNN "Let the CPU backend use oneDNN" ON)
option(TENSORSCOPE_TESTS "Build the tests, which need Qt" ${PROJECT_IS_TOP_LEVEL})
option(TENSORSCOPE_FUZZER "Instrument the code for libFuzzer, which needs Clang" OFF)
option(TENSORSCOPE_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TENSORSCOPE_WARNINGS_AS_ERRORS})
# Sanitizers keep Clang from vectorising the loops that ask for it.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-Wall$<SEMICOLON>-Wextra$<SEMICOLON>-Wno-missing-field-initializers>)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold HAVE_MOLD)
if(HAVE_MOLD)
    add_link_options(-fuse-ld=mold)
endif()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GNUInstallDirs)
set(include_folder ${CMAKE_INSTALL_INCLUDEDIR}/tensorscope)

# tensorscope_library(NAME [PUBLIC …] [PRIVATE …]) makes Tensorscope::NAME of the sources in and below this folder.
function(tensorscope_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    add_library(tensorscope_${name} STATIC ${sources})
    add_library(Tensorscope::${name} ALIAS tensorscope_${name})
    target_include_directories(tensorscope_${name}
        PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${include_folder}>)
    target_compile_features(tensorscope_${name} PUBLIC cxx_std_20)
    set_target_properties(tensorscope_${name} PROPERTIES EXPORT_NAME ${name})
    target_link_libraries(tensorscope_${name} ${ARGN})
    # Counting the turns of the kernels' loops would slow them, and guide nothing.
    if(TENSORSCOPE_FUZZER AND NOT name MATCHES "^(cpu|gpu|window|launch)$")
        target_compile_options(tensorscope_${name} PRIVATE -fsanitize=fuzzer-no-link)
    endif()
endfunction()

# A folder uses only those before it.
foreach(folder core/system core/tensor core/cpu gpu core/plan core/autodiff core/text core/graph core/operators core/formats core/layout
        core/debug core/inspect core/backward core/arithmetic core/trace core/train core/edit core/diagnose core/inputs core/language
        core/session)
    add_subdirectory(${folder})
    cmake_path(GET folder FILENAME name)
    list(APPEND library_targets tensorscope_${name})
endforeach()

# All of core/, for programs outside the tree.
add_library(tensorscope_core INTERFACE)
add_library(Tensorscope::core ALIAS tensorscope_core)
set_target_properties(tensorscope_core PROPERTIES EXPORT_NAME core)
set(core_targets ${library_targets})
list(REMOVE_ITEM core_targets tensorscope_gpu)
target_link_libraries(tensorscope_core INTERFACE ${core_targets})
list(APPEND library_targets tensorscope_core)

if(TENSORSCOPE_APP)
    add_subdirectory(app)
endif()
if(TENSORSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
include(tools/packaging/Install.cmake)
