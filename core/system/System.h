#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

/// Memory, processors and the process. Where a system lacks one of these, it does nothing or says that it does not
/// know.
namespace tensorscope::host_system {

/// Uninitialised memory for std::free, aligned for vectors, and in huge pages if it is large. Null if the system has
/// not so much to spare, where it would otherwise promise it and then end the process.
std::byte* allocate(std::size_t size);
/// From now on the whole process gives large blocks back to the system as it frees them. The C library would keep some
/// for reuse, which saves a little time, but counts against a memory budget.
void returnLargeBlocks();
/// Zeroed memory that costs nothing but the small pages that are touched; null if there is none.
std::shared_ptr<char> sparseMemory(std::size_t size);

/// Empty or 0 where they are not known.
std::string processorName();
int physicalCores();
std::size_t installedBytes();
std::size_t residentBytes();

/// The cores that no other thread wants at this moment; more than there are, if that is not known.
long freeCores();

/// How often the process's threads have been made to give way, and how long this one has computed.
std::int64_t preemptions();
std::chrono::nanoseconds threadTime();

/// A function of the first of these libraries that loads, which is never unloaded; null if there is none.
void* libraryFunction(std::initializer_list<const char*> libraries, const char* name);
/// Whether standard error is a terminal.
bool hasTerminal();

/// Where this user's programs keep what they can make again; empty if there is no such place.
std::filesystem::path cacheFolder();

/// For a child between fork and exec: it is ended if its parent dies.
void endWithParent();

} // namespace tensorscope::host_system
