#include "core/system/Isolation.h"

#include "core/system/MutedErrors.h"
#include "core/system/System.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <system_error>

namespace tensorscope::host_system {
namespace {

void limit(decltype(RLIMIT_AS) resource, rlim_t most)
{
    // This fails only if the limit is lower already.
    const rlimit both{most, most};
    setrlimit(resource, &both);
}

std::size_t mappedBytes()
{
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// Writes the answer's size, and then the answer.
[[noreturn]] void answerInto(std::FILE* file, const std::function<std::string()>& work)
{
    try {
        const auto answer = work();
        const auto size = answer.size();
        std::fwrite(&size, sizeof size, 1, file);
        std::fwrite(answer.data(), 1, size, file);
        std::fflush(file);
    } catch (...) {
        _exit(1);
    }
    _exit(0);
}

} // namespace

std::optional<std::string> runIsolated(
    const std::function<std::string()>& work, std::size_t mostBytes, std::chrono::seconds mostTime)
{
    const auto mostMapped = mappedBytes() + mostBytes;
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
        fdopen(memfd_create("answer", MFD_CLOEXEC), "w+"), std::fclose);
    const auto child = file ? fork() : -1;
    if (child < 0)
        throw std::system_error(errno, std::generic_category());
    if (child == 0) {
        // A crash is expected, so it leaves no core file and reaches no handler of the program's.
        const MutedErrors muted;
        prctl(PR_SET_DUMPABLE, 0);
        for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGALRM})
            std::signal(number, SIG_DFL);
        endWithParent();
        limit(RLIMIT_AS, mostMapped);
        limit(RLIMIT_CPU, mostTime.count());
        // Waiting for a lock that was held at the fork would take no processor time.
        alarm(static_cast<unsigned>(60 * mostTime.count()));
        answerInto(file.get(), work);
    }
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    std::size_t size = 0;
    if (std::fseek(file.get(), 0, SEEK_SET) != 0 || std::fread(&size, sizeof size, 1, file.get()) != 1
        || size > mostBytes)
        return std::nullopt;
    std::string answer(size, '\0');
    return std::fread(answer.data(), 1, size, file.get()) == size ? std::optional(std::move(answer)) : std::nullopt;
}

} // namespace tensorscope::host_system
