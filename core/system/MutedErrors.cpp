#include "core/system/MutedErrors.h"

#include <fcntl.h>
#include <unistd.h>

namespace tensorscope::host_system {

MutedErrors::MutedErrors() : m_original(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0))
{
    if (const auto nowhere = m_original < 0 ? -1 : open("/dev/null", O_WRONLY | O_CLOEXEC); nowhere >= 0) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
}

MutedErrors::~MutedErrors()
{
    if (m_original < 0)
        return;
    dup2(m_original, STDERR_FILENO);
    close(m_original);
}

} // namespace tensorscope::host_system
