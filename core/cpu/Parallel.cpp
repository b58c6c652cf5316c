#include "core/cpu/Parallel.h"

#include <omp.h>

#include <exception>
#include <vector>

namespace tensorscope::cpu {

ThreadLimit::ThreadLimit(int threads) : m_previous(omp_get_max_threads())
{
    omp_set_num_threads(threads);
}

ThreadLimit::~ThreadLimit()
{
    omp_set_num_threads(m_previous);
}

bool isInShare()
{
    return omp_in_parallel() != 0;
}

int threadCount()
{
    return isInShare() ? 1 : omp_get_max_threads();
}

void parallelFor(std::int64_t count, std::int64_t cost, const std::function<void(std::int64_t, std::int64_t)>& body)
{
    constexpr double leastSharedWork = 32768;
    if (count <= 0)
        return;
    if (count == 1 || threadCount() == 1 || static_cast<double>(count) * static_cast<double>(cost) < leastSharedWork) {
        body(0, count);
        return;
    }
    // The team always has its full size, because OpenMP ends and restarts threads when that changes.
    std::vector<std::exception_ptr> failures(threadCount());
#pragma omp parallel
    {
        const std::int64_t thread = omp_get_thread_num();
        const std::int64_t threads = omp_get_num_threads();
        const auto begin = count * thread / threads;
        const auto end = count * (thread + 1) / threads;
        try {
            if (begin < end)
                body(begin, end);
        } catch (...) {
            failures[thread] = std::current_exception();
        }
    }
    for (const auto& failure : failures) {
        if (failure)
            std::rethrow_exception(failure);
    }
}

} // namespace tensorscope::cpu
