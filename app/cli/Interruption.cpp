#include "app/cli/Interruption.h"

#include "core/system/System.h"

#include <fmt/core.h>

namespace tensorscope::cli {

Interruption::~Interruption()
{
    if (m_shown)
        std::fputs("\r\033[K", stderr);
}

bool Interruption::isAsked()
{
    if (!m_signals)
        m_signals.emplace();
    return host_system::StopSignals::arrived();
}

Progress Interruption::progress()
{
    const auto show = [this](double share, const std::string& stage) {
        m_shown = host_system::hasTerminal();
        if (m_shown)
            fmt::print(stderr, "\r{}… {:.0f}%\033[K", stage, share * 100);
    };
    return {[this] { return isAsked(); }, show};
}

} // namespace tensorscope::cli
