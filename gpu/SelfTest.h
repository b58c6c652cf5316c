#pragma once

#include "core/tensor/Backend.h"
#include "gpu/device/Adapter.h"

#include <filesystem>

namespace tensorscope::gpu {

/// Runs a small case of each shader until a result differs from the CPU's, and names that case; empty if none does.
std::string_view firstWrongAnswerOf(Backend& device);
/// Runs them all, and looks at no result.
void rehearseSelfTest(Backend& device);

/// Remembers in a folder that a version of a driver has passed with these shaders. An empty path remembers nothing.
class SelfTestRecord {
public:
    SelfTestRecord(const Adapter& adapter, const std::filesystem::path& folder);

    bool hasPassed() const;
    void notePass() const;

private:
    std::filesystem::path m_file;
    std::string m_subject;
};

} // namespace tensorscope::gpu
