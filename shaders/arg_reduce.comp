#version 460
#extension GL_GOOGLE_include_directive : require
// ArgReduce. A team finds the winner of one chunk of one line; the result is [chunks, lines].
// If `second` is given, it holds the winners of an earlier pass, and only those are looked at.
#include "include/value.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint lines;
    uint rank;
    uint lineSize;
    int stride;
    uint lanes;
    uint chunkSize;
    uint chunks;
    bool largest;
    bool last;
};

struct Partial {
    Value value;
    int position; // -1 for none
};

bool beats(Value a, Value b)
{
    return isNan(a) ? !isNan(b) : largest ? a > b : a < b;
}

Partial combine(Partial a, Partial b)
{
    if (a.position < 0 || b.position < 0) return a.position < 0 ? b : a;
    if (beats(a.value, b.value)) return a;
    if (beats(b.value, a.value)) return b;
    return (a.position > b.position) == last ? a : b;
}

Partial exchange(Partial partial, uint mask)
{
    return Partial(exchange(partial.value, mask), subgroupShuffleXor(partial.position, mask));
}
#include "include/team.glsl"

void main()
{
    const uint team = teamIndex(lanes);
    const uint chunk = team / lines;
    const uint line = team % lines;
    const int start = locate(line, 0, rank).x;
    const uint end = chunk < chunks ? min((chunk + 1) * chunkSize, lineSize) : 0;
    Partial best = Partial(zero, -1);
    for (uint i = chunk * chunkSize + laneIndex(lanes); i < end; i += lanes) {
        const int position = second == Address(0) ? int(i) : loadPosition(second, int(i * lines + line));
        best = combine(best, Partial(load(inputType, first, start + position * stride), position));
    }
    best = teamTotal(best, lanes);
    if (chunk < chunks && laneIndex(lanes) == 0) storePosition(result, int(team), best.position);
}
