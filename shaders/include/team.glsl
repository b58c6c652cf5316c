// A team is a run of `lanes` neighbouring members of a group that work on one line; `lanes` is a power of two.
// Define Partial, combine(Partial, Partial), which must be commutative, and exchange(Partial, uint) first.

// The members that can exchange values without shared memory.
const uint shuffleWidth = fullSubgroupSize > 0 ? fullSubgroupSize : 1;

shared Partial subtotals[gl_WorkGroupSize.x];

// Vulkan does not say how gl_LocalInvocationIndex is dealt out to subgroups, so members are numbered by their own.
uint memberIndex()
{
    return fullSubgroupSize > 0 ? gl_SubgroupID * fullSubgroupSize + gl_SubgroupInvocationID : gl_LocalInvocationIndex;
}

// Gives every member the total of its team, combined in a fixed order. The whole group must call it.
Partial teamTotal(Partial partial, uint lanes)
{
    for (uint mask = 1; mask < min(lanes, shuffleWidth); mask *= 2) {
        partial = combine(partial, exchange(partial, mask));
    }
    // Each round joins up to eight runs of `span` members that already agree.
    const uint member = memberIndex();
    [[unroll]] for (uint span = shuffleWidth; span < gl_WorkGroupSize.x; span *= 8) {
        if (span >= lanes) break;
        barrier();
        if (member % span == 0) subtotals[member / span] = partial;
        barrier();
        const uint runs = min(lanes / span, 8);
        const uint leader = member / span & ~(runs - 1);
        partial = subtotals[leader];
        for (uint next = 1; next < runs; ++next) partial = combine(partial, subtotals[leader + next]);
    }
    return partial;
}

uint teamIndex(uint lanes)
{
    return groupIndex() * (gl_WorkGroupSize.x >> findLSB(lanes)) + (memberIndex() >> findLSB(lanes));
}

uint laneIndex(uint lanes)
{
    return memberIndex() & (lanes - 1);
}
