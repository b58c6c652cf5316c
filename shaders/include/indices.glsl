// The int32 or int64 indices of Gather and Scatter.

layout(constant_id = 3) const uint indexType = 0;

// A position below `size`; or -1, after leaving the index at `fault` for the host to report.
int checkedIndex(Address indices, int offset, int size, Address fault)
{
    ivec2 index = ivec2(loadBits(indexType, indices, offset));
    if (indexType == Int32) index.y = index.x >> 31;
    if (index.y == index.x >> 31 && index.x >= -size && index.x < size) return index.x < 0 ? index.x + size : index.x;
    storeBits(Int64, fault, 0, uvec2(index));
    storeBits(Int64, fault, 1, uvec2(1, 0));
    return -1;
}
