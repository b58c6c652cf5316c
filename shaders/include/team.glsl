// A team is a run of `lanes` neighbouring threads that work on one line; `lanes` is a power of two.
// Define Partial, combine(Partial, Partial), which must be commutative, and exchange(Partial, uint) first.

shared Partial subgroupTotals[gl_WorkGroupSize.x];

// Gives every member the total of its team, combined in a fixed order. The whole group must call it.
Partial teamTotal(Partial partial, uint lanes)
{
    for (uint mask = 1; mask < min(lanes, gl_SubgroupSize); mask *= 2) {
        partial = combine(partial, exchange(partial, mask));
    }
    if (lanes > gl_SubgroupSize) {
        const uint thread = gl_LocalInvocationIndex;
        barrier();
        if (thread % gl_SubgroupSize == 0) subgroupTotals[thread / gl_SubgroupSize] = partial;
        barrier();
        const uint leader = (thread & ~(lanes - 1)) / gl_SubgroupSize;
        partial = subgroupTotals[leader];
        for (uint next = 1; next < lanes / gl_SubgroupSize; ++next) {
            partial = combine(partial, subgroupTotals[leader + next]);
        }
    }
    return partial;
}

uint teamIndex(uint lanes)
{
    return groupIndex() * (gl_WorkGroupSize.x >> findLSB(lanes)) + (gl_LocalInvocationIndex >> findLSB(lanes));
}

uint laneIndex(uint lanes)
{
    return gl_LocalInvocationIndex & (lanes - 1);
}
