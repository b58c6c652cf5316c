// What every kernel is given. The other side is gpu/kernels/Launcher.h.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_shuffle : require
#if defined(INT64) || defined(UINT64) || defined(ADDRESS64)
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif

// SignedZeroInfNanPreserve: without it a compiler may assume that there is no NaN.
spirv_execution_mode(capabilities = [4466], 4461, 32);

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint inputType = 0;
layout(constant_id = 2) const uint resultType = 0;
// The pipeline's subgroups are full and have this many threads; with 0, nothing is known of them. gl_SubgroupSize is no
// such promise: Intel's driver says 32, and compiles a shader 8 or 16 wide.
layout(constant_id = 14) const uint fullSubgroupSize = 0;

// Two words, because 64-bit integers are optional.
#define Address uvec2

// The start of every kernel's push constants.
#define OPERANDS \
    Address result; \
    Address first; \
    Address second; \
    Address third; \
    Address fault; \
    uint firstGroup; \
    uint groupCount

// Each axis is a size and the strides of up to three operands.
layout(std140, binding = 0) uniform Geometry
{
    ivec4 axes[64];
};

// A kernel's groups may be spread over several grids. Each is folded into two dimensions, so the last may reach past
// groupCount. These are macros because a kernel declares its push constants further down.
#define groupIndex() (firstGroup + gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define threadIndex() (groupIndex() * gl_WorkGroupSize.x + gl_LocalInvocationIndex)

// The operands' offsets at a row-major position among `rank` axes, of which there is at least one.
ivec3 locate(uint position, uint firstAxis, uint rank)
{
    ivec3 offsets = ivec3(0);
    for (uint axis = firstAxis + rank - 1; axis > firstAxis; --axis) {
        const uint outer = position / uint(axes[axis].x);
        offsets += int(position - outer * uint(axes[axis].x)) * axes[axis].yzw;
        position = outer;
    }
    return offsets + int(position) * axes[firstAxis].yzw;
}
