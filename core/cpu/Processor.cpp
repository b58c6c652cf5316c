#include "core/cpu/Processor.h"

#include <omp.h>

#include <algorithm>
#include <fstream>
#include <set>

// Only Linux has the files that are read here; elsewhere the defaults stand.
namespace tensorscope::cpu {

std::string processorName()
{
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const auto start = line.find_first_not_of(": \t", line.find(':'));
        if (line.starts_with("model name") && start != std::string::npos)
            return line.substr(start, line.find_last_not_of(' ') + 1 - start);
    }
    return "CPU";
}

int coreCount()
{
    std::set<std::string> cores;
    for (int index = 0;; ++index) {
        std::ifstream file("/sys/devices/system/cpu/cpu" + std::to_string(index) + "/topology/thread_siblings_list");
        std::string siblings;
        if (!std::getline(file, siblings))
            break;
        cores.insert(siblings);
    }
    // OpenMP's default heeds the affinity mask and OMP_NUM_THREADS.
    return cores.empty() ? omp_get_max_threads() : std::min(omp_get_max_threads(), static_cast<int>(cores.size()));
}

} // namespace tensorscope::cpu
