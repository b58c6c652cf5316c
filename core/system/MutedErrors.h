#pragma once

namespace tensorscope::host_system {

/// While it lives, what the whole process writes to standard error is lost. So only one thread may use it.
class MutedErrors {
public:
    MutedErrors();
    ~MutedErrors();
    MutedErrors(const MutedErrors&) = delete;
    MutedErrors& operator=(const MutedErrors&) = delete;

private:
    int m_original;
};

} // namespace tensorscope::host_system
