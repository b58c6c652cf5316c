#pragma once

#include <array>
#include <cstdint>

namespace tensorscope::cpu {

#if defined(__x86_64__) && defined(__GNUC__)

template <typename Body>
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma"), gnu::flatten]] auto withAvx512(Body body)
{
    return body();
}

template <typename Body>
[[gnu::target("avx2,fma"), gnu::flatten]] auto withAvx2(Body body)
{
    return body();
}

inline bool hasAvx512()
{
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")
        && __builtin_cpu_supports("avx512dq");
}

inline bool hasAvx2()
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

/// Calls a function that is compiled, with all that it calls, for the widest vectors that this processor has.
/// It should capture by value, so that the compiler knows that no store changes a bound or a pointer.
template <typename Body>
[[gnu::flatten]] auto vectorised(Body body)
{
    if (hasAvx512())
        return withAvx512(body);
    if (hasAvx2())
        return withAvx2(body);
    return body();
}

#else

inline bool hasAvx2()
{
    return false;
}

template <typename Body>
[[gnu::flatten]] auto vectorised(Body body)
{
    return body();
}

#endif

/// The same for float, the type that is worth three copies of a loop; a plain call for any other.
template <typename T, typename Body>
auto vectorisedFor(Body body)
{
    if constexpr (std::is_same_v<T, float>)
        return vectorised(body);
    else
        return body();
}

/// Combines term(0)…term(count-1) in independent lanes, in an order that depends on the count alone.
template <typename T, typename Term, typename Combine>
T fold(std::int64_t count, T identity, Term term, Combine combine)
{
    constexpr int width = 32;
    T result = identity;
    std::int64_t i = 0;
    if (count >= width) {
        std::array<T, width> lanes;
        lanes.fill(identity);
        for (; i + width <= count; i += width) {
#pragma omp simd
            for (int lane = 0; lane < width; ++lane)
                lanes[lane] = combine(lanes[lane], term(i + lane));
        }
        for (int lane = 0; lane < width / 2; ++lane)
            lanes[lane] = combine(lanes[lane], lanes[lane + width / 2]);
        for (int lane = 0; lane < width / 4; ++lane)
            lanes[lane] = combine(lanes[lane], lanes[lane + width / 4]);
        for (int lane = 0; lane < width / 4; ++lane)
            result = combine(result, lanes[lane]);
    }
    for (; i < count; ++i)
        result = combine(result, term(i));
    return result;
}

/// The sum of term(0)…term(count-1) in double precision.
template <typename Term>
double sumOf(std::int64_t count, Term term)
{
    return fold(count, 0.0, term, [](double a, double b) { return a + b; });
}

} // namespace tensorscope::cpu
