#pragma once

#include "core/system/Progress.h"

#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <cmath>
#include <string>
#include <vector>

namespace tensorscope::cli {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;

/// NaN and the infinities become null, and bytes that are not UTF-8 become U+FFFD.
void printJson(const Json& json);

// What follows replaces control characters, so that a name in a model cannot drive the terminal.

void printLine(std::string_view text = {});
void printError(std::string_view text);
/// Aligns columns; `alignment` has an 'l' or an 'r' for each.
void printTable(std::string_view alignment, const std::vector<Row>& rows);

/// A line on a terminal's standard error that appears when work takes long, and goes when it is done.
class ProgressLine {
public:
    ProgressLine(std::string what, std::size_t total);
    ~ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    void show(std::size_t done, std::string_view detail = {});
    /// Shows the shares that work reports.
    Progress follower()
    {
        return {
            {}, [this](double share, const std::string&) { show(std::lround(share * static_cast<double>(m_total))); }};
    }

private:
    std::string m_what;
    std::size_t m_total;
    bool m_shown = false;
    std::chrono::steady_clock::time_point m_due;
};

} // namespace tensorscope::cli
