#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_NV_cooperative_matrix : require
// A contraction with NVIDIA's cooperative matrices.

const uint matrixRows = 16, matrixColumns = 16, matrixDepth = 16;

#define Left fcoopmatNV<16, gl_ScopeSubgroup, 16, 16>
#define Right Left
#define Sums fcoopmatNV<32, gl_ScopeSubgroup, 16, 16>
#define loadMatrix coopMatLoadNV
#define storeMatrix(matrix, memory, start, stride) coopMatStoreNV(matrix, memory, start, stride, false)
#define multiplyAddMatrices coopMatMulAddNV
// The devices that have the extension round this conversion to even, and keep subnormal numbers.
#define halvesOf(run) uvec2(packHalf2x16(run.xy), packHalf2x16(run.zw))

#include "include/cooperative.glsl"
