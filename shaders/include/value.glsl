// Value, the type in which a kernel computes. A kernel is compiled once for each, with one of FLOAT32, FLOAT64,
// INT32, UINT32, INT64 and UINT64 defined. The narrower types are computed as FLOAT32 or INT32.
#include "launch.glsl"
#include "memory.glsl"
#include "encoding.glsl"

#if defined(FLOAT32)
#define FLOATING
#define Value float
#define Value4 vec4
#define DECODE(type, bits) decodeFloat(type, bits.x)
#define ENCODE(type, value) uvec2(encodeFloat(type, value), 0)
#elif defined(FLOAT64)
spirv_execution_mode(capabilities = [4466], 4461, 64);
#define FLOATING
#define Value double
#define Value4 dvec4
#define DECODE(type, bits) packDouble2x32(bits)
#define ENCODE(type, value) unpackDouble2x32(value)
#elif defined(INT32)
#define SIGNED_INTEGER
#define Value int
#define Value4 ivec4
#define DECODE(type, bits) decodeInteger(type, bits.x)
#define ENCODE(type, value) uvec2(type == Bool ? int(value != 0) : value, 0)
#elif defined(UINT32)
#define Value uint
#define Value4 uvec4
#define DECODE(type, bits) bits.x
#define ENCODE(type, value) uvec2(value, 0)
#elif defined(INT64)
#define SIGNED_INTEGER
#define Value int64_t
#define Value4 i64vec4
#define DECODE(type, bits) int64_t(packUint2x32(bits))
#define ENCODE(type, value) unpackUint2x32(uint64_t(value))
#elif defined(UINT64)
#define Value uint64_t
#define Value4 u64vec4
#define DECODE(type, bits) packUint2x32(bits)
#define ENCODE(type, value) unpackUint2x32(value)
#endif

const Value zero = Value(0);
const Value one = Value(1);

Value load(uint type, Address address, int index)
{
    const uvec2 bits = loadBits(type, address, index);
    return DECODE(type, bits);
}

void store(uint type, Address address, int index, Value value)
{
    storeBits(type, address, index, ENCODE(type, value));
}

// The value that another thread of the subgroup has.
Value exchange(Value value, uint mask)
{
#if defined(FLOAT64) || defined(INT64) || defined(UINT64)
    const uvec2 bits = subgroupShuffleXor(ENCODE(0, value), mask);
    return DECODE(0, bits);
#else
    return subgroupShuffleXor(value, mask);
#endif
}

bool isNan(Value value)
{
#ifdef FLOATING
    return isnan(value);
#else
    return false;
#endif
}

// NaN wins.
Value maximum(Value a, Value b)
{
    return a > b || isNan(a) ? a : b;
}

Value minimum(Value a, Value b)
{
    return a < b || isNan(a) ? a : b;
}

// What maximum() leaves everything else alone with.
Value lowest(uint type)
{
#if defined(FLOATING)
    return Value(-infinity);
#elif defined(SIGNED_INTEGER)
    const bool isSigned = type == Int8 || type == Int16 || type == Int32 || type == Int64;
    return isSigned ? Value(-1) << (8 * sizeOf(type) - 1) : zero;
#else
    return zero;
#endif
}

// The same for minimum().
Value highest()
{
#if defined(FLOATING)
    return Value(infinity);
#elif defined(INT32)
    return ~lowest(Int32);
#else
    return ~lowest(Int64);
#endif
}
