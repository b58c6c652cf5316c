#include "core/cpu/Processor.h"

#include "core/system/System.h"

#include <omp.h>

#include <algorithm>

namespace tensorscope::cpu {

std::string processorName()
{
    const auto name = host_system::processorName();
    return name.empty() ? "CPU" : name;
}

int coreCount()
{
    // OpenMP's default heeds the affinity mask and OMP_NUM_THREADS.
    const auto cores = host_system::physicalCores();
    return cores == 0 ? omp_get_max_threads() : std::min(omp_get_max_threads(), cores);
}

} // namespace tensorscope::cpu
