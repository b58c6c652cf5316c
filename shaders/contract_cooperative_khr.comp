#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_cooperative_matrix : require
// A contraction with the cooperative matrices that any vendor may have, in the sizes of the device's.

layout(constant_id = 28) const uint matrixRows = 16;
layout(constant_id = 29) const uint matrixColumns = 16;
layout(constant_id = 30) const uint matrixDepth = 16;

#define Left coopmat<float16_t, gl_ScopeSubgroup, matrixRows, matrixDepth, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, matrixDepth, matrixColumns, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, matrixRows, matrixColumns, gl_MatrixUseAccumulator>
#define loadMatrix(matrix, memory, start, stride, byColumn) \
    coopMatLoad(matrix, memory, start, stride, \
        byColumn ? gl_CooperativeMatrixLayoutColumnMajor : gl_CooperativeMatrixLayoutRowMajor)
#define storeMatrix(matrix, memory, start, stride) \
    coopMatStore(matrix, memory, start, stride, gl_CooperativeMatrixLayoutRowMajor)
#define multiplyAddMatrices coopMatMulAdd
#define halvesOf(run) uvec2(packFloat2x16(f16vec2(run.xy)), packFloat2x16(f16vec2(run.zw)))

#include "include/cooperative.glsl"

// RoundingModeRTE, or AMD's conversion would round towards zero.
spirv_execution_mode(capabilities = [4467], 4462, 16);
