#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace tensorscope::host_system {

/// Calls work() in a forked process, for a library that cannot be trusted with damaged input. Gives nothing if it
/// throws, crashes, or takes more memory or processor time than this. It must take no lock that another thread may
/// hold. Throws std::system_error if no process can be started.
std::optional<std::string> runIsolated(
    const std::function<std::string()>& work, std::size_t mostBytes, std::chrono::seconds mostTime);

} // namespace tensorscope::host_system
