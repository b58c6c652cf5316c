#include "core/system/System.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <limits>
#include <set>

#ifdef __linux__
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#endif

namespace tensorscope::host_system {

namespace {

constexpr std::size_t cacheLine = 64;
constexpr std::size_t hugePage = std::size_t{2} << 20U;
/// Below this, asking what is spare would cost more than filling the block.
constexpr std::size_t smallestChecked = std::size_t{64} << 20U;

/// A line of one of the kernel's reports on memory.
std::size_t reportedBytes(const char* file, std::string_view name)
{
    std::ifstream report(file);
    std::size_t kibibytes = 0;
    for (std::string word; report >> word;) {
        if (word == name && report >> kibibytes)
            break;
    }
    return kibibytes << 10U;
}

bool canSpare(std::size_t size)
{
    const auto available = reportedBytes("/proc/meminfo", "MemAvailable:");
    return available == 0 || size <= available || size - available <= reportedBytes("/proc/meminfo", "SwapFree:");
}

} // namespace

std::byte* allocate(std::size_t size)
{
    if (size >= smallestChecked && !canSpare(size))
        return nullptr;
    // Huge pages are quicker to fill, and to read by columns as a product reads its weight.
    void* start = nullptr;
    if (posix_memalign(&start, size >= hugePage ? hugePage : cacheLine, std::max<std::size_t>(size, 1)) != 0)
        return nullptr;
#ifdef __linux__
    if (size >= hugePage)
        madvise(start, size / hugePage * hugePage, MADV_HUGEPAGE);
#endif
    return static_cast<std::byte*>(start);
}

void returnLargeBlocks()
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, hugePage);
#endif
}

std::shared_ptr<char> sparseMemory([[maybe_unused]] std::size_t size)
{
#ifdef __linux__
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start != MAP_FAILED) {
        madvise(start, size, MADV_NOHUGEPAGE);
        return {static_cast<char*>(start), [size](char* pages) { munmap(pages, size); }};
    }
#endif
    return nullptr;
}

std::string processorName()
{
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const auto start = line.find_first_not_of(": \t", line.find(':'));
        if (line.starts_with("model name") && start != std::string::npos)
            return line.substr(start, line.find_last_not_of(' ') + 1 - start);
    }
    return {};
}

int physicalCores()
{
    std::set<std::string> cores;
    for (int index = 0;; ++index) {
        std::ifstream file("/sys/devices/system/cpu/cpu" + std::to_string(index) + "/topology/thread_siblings_list");
        std::string siblings;
        if (!std::getline(file, siblings))
            return static_cast<int>(cores.size());
        cores.insert(siblings);
    }
}

long freeCores()
{
    double average = 0;
    long running = 0;
    std::ifstream("/proc/loadavg") >> average >> average >> average >> running;
    return running > 1 ? sysconf(_SC_NPROCESSORS_ONLN) - (running - 1) : std::numeric_limits<long>::max();
}

std::size_t installedBytes()
{
    return reportedBytes("/proc/meminfo", "MemTotal:");
}

std::size_t residentBytes()
{
    return reportedBytes("/proc/self/status", "VmRSS:");
}

std::int64_t preemptions()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nivcsw;
}

std::chrono::nanoseconds threadTime()
{
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void* libraryFunction(std::initializer_list<const char*> libraries, const char* name)
{
    for (const char* library : libraries) {
        if (void* loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL))
            return dlsym(loaded, name);
    }
    return nullptr;
}

bool hasTerminal()
{
    return isatty(STDERR_FILENO) != 0;
}

std::filesystem::path cacheFolder()
{
    // NOLINTBEGIN(concurrency-mt-unsafe): nothing sets these
    if (const char* named = std::getenv("XDG_CACHE_HOME"); named != nullptr && *named == '/')
        return named;
    const char* home = std::getenv("HOME");
    // NOLINTEND(concurrency-mt-unsafe)
    return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".cache" : std::filesystem::path();
}

void endWithParent()
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
}

} // namespace tensorscope::host_system
