#pragma once

#include "app/python/Helper.h"
#include "app/window/work/Jobs.h"

namespace tensorscope {

/// Ties slow work to its job.
inline Watch watchOf(Ticket& ticket)
{
    return {[&ticket] { return ticket.cancelled(); },
        [&ticket](const std::string&, double share) { ticket.report(share); }};
}

} // namespace tensorscope
