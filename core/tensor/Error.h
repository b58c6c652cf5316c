#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace tensorscope {

/// A failure that is the input's fault, worded for the person who gave it.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Something that is valid, but that Tensorscope cannot do.
class Unsupported : public Error {
public:
    using Error::Error;
};

/// An allocation that a device or the system refused. It may succeed once other tensors are gone.
class OutOfMemory : public Error {
public:
    using Error::Error;
};

/// Throws an Error with a formatted message.
template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args)
{
    throw Error(fmt::format(format, std::forward<Args>(args)...));
}

} // namespace tensorscope
