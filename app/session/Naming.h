#pragma once

#include "core/tensor/Error.h"

#include <QString>

namespace tensorscope {

/// Runs a job, and puts a file's name before what it fails with.
template <typename Job>
auto naming(const QString& file, const Job& job)
{
    try {
        return job();
    } catch (const Error& error) {
        fail("{}: {}", file.toStdString(), error.what());
    }
}

} // namespace tensorscope
