#pragma once

#include <cstdint>
#include <functional>

namespace tensorscope::cpu {

/// Sets how many threads the calling thread's kernels use, oneDNN's among them, for as long as it lives.
class ThreadLimit {
public:
    explicit ThreadLimit(int threads);
    ~ThreadLimit();
    ThreadLimit(const ThreadLimit&) = delete;
    ThreadLimit& operator=(const ThreadLimit&) = delete;

private:
    int m_previous;
};

/// Whether this is one of several threads that share a parallelFor().
bool isInShare();
/// The limit in force.
int threadCount();

/// Calls body(begin, end) for one share of 0…count on each thread, or for all of it here if that is too little work
/// to share. The cost is an item's, in simple operations. What a share throws is thrown here.
void parallelFor(std::int64_t count, std::int64_t cost, const std::function<void(std::int64_t, std::int64_t)>& body);

constexpr std::int64_t divideUp(std::int64_t a, std::int64_t b)
{
    return (a + b - 1) / b;
}

} // namespace tensorscope::cpu
