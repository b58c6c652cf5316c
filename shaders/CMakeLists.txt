# Compiles the shaders, and embeds them in the target tensorscope_shaders, which defines gpu/device/Shaders.h.
find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)

# shaders(NAMES … VARIANTS …) compiles each shader once for each variant: macros, joined by underscores.
macro(shaders)
    cmake_parse_arguments(shader "" "" "NAMES;VARIANTS" ${ARGN})
    foreach(name ${shader_NAMES})
        foreach(variant ${shader_VARIANTS})
            set(header ${CMAKE_CURRENT_BINARY_DIR}/${name}_${variant}.h)
            string(REPLACE "_" ";-D" macros "-D${variant}")
            add_custom_command(OUTPUT ${header}
                COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 -g0 ${macros} --vn ${name}_${variant}
                    --depfile ${header}.d -o ${header} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.comp
                DEPENDS ${name}.comp
                DEPFILE ${header}.d
                COMMENT "Compiling ${name}.comp for ${variant}")
            list(APPEND headers ${header})
            string(APPEND includes "#include \"${name}_${variant}.h\"\n")
            string(APPEND entries "        {\"${name}\", \"${variant}\", ${name}_${variant}},\n")
        endforeach()
    endforeach()
endmacro()

shaders(NAMES move overwrite gather scatter_places VARIANTS BITS)
shaders(NAMES convert VARIANTS BITS INT64 FLOAT64 INT64_FLOAT64)
shaders(NAMES softmax chain unpack contract_blocks VARIANTS FLOAT32)
shaders(NAMES contract_blocks VARIANTS FLOAT32_ADDRESS64)
shaders(NAMES normalize contract_sliding pool_gradient statistics histogram VARIANTS FLOAT32 FLOAT64)
shaders(NAMES unary binary ternary scatter reduce arg_reduce scan sort pool contract_tiled contract_direct
    contract_total VARIANTS FLOAT32 FLOAT64 INT32 UINT32 INT64 UINT64)
shaders(NAMES contract_tiled contract_direct VARIANTS INT32_BYTES_ADDRESS64)
shaders(NAMES contract_tiled contract_direct contract_sliding VARIANTS FLOAT32_ADDRESS64)
shaders(NAMES contract_tiled contract_direct contract_sliding contract_total contract_blocks softmax normalize reduce move
    VARIANTS FLOAT32_ADDRESS64_EPILOGUE)
shaders(NAMES contract_cooperative_nv VARIANTS FLOAT32_ADDRESS64 FLOAT32_ADDRESS64_EPILOGUE)
# glslang knows GL_KHR_cooperative_matrix from version 13 on.
execute_process(COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 -DFLOAT32 -DADDRESS64 -o probe.spv
        ${CMAKE_CURRENT_SOURCE_DIR}/contract_cooperative_khr.comp
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RESULT_VARIABLE lacks_khr_matrices OUTPUT_QUIET ERROR_QUIET)
if(NOT lacks_khr_matrices)
    shaders(NAMES contract_cooperative_khr VARIANTS FLOAT32_ADDRESS64 FLOAT32_ADDRESS64_EPILOGUE)
endif()

configure_file(Shaders.cpp.in Shaders.cpp @ONLY)
add_library(tensorscope_shaders OBJECT ${CMAKE_CURRENT_BINARY_DIR}/Shaders.cpp ${headers})
target_include_directories(tensorscope_shaders PRIVATE ${PROJECT_SOURCE_DIR})
