#pragma once

#include <functional>
#include <string>

namespace tensorscope {

/// How slow work is followed and stopped. Either function may be empty, and is called on the working thread.
struct Progress {
    std::function<bool()> isCancelled;
    /// Is told how much is done, from 0 to 1, and perhaps what is being done.
    std::function<void(double, const std::string&)> onReport;

    bool cancelled() const { return isCancelled && isCancelled(); }
    void report(double share, const std::string& stage = {}) const
    {
        if (onReport)
            onReport(share, stage);
    }
};

} // namespace tensorscope
