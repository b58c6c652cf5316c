#include "app/cli/Output.h"

#include "core/system/System.h"
#include "core/tensor/Error.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>

namespace tensorscope::cli {
namespace {

using namespace std::chrono_literals;

std::string printable(std::string_view text)
{
    std::string result(text);
    std::ranges::replace_if(result, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
    return result;
}

/// Counts UTF-8's characters.
std::size_t widthOf(std::string_view text)
{
    return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
}

/// A script must not take a report that a full disk cut short for a whole one.
void emit(std::string_view text)
{
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        fail("cannot write to standard output: {}", std::generic_category().message(errno));
}

std::string jsonText(const Json& json)
{
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace

void printJson(const Json& json)
{
    emit(jsonText(json));
}

void printLine(std::string_view text)
{
    emit(printable(text) + "\n");
}

void printError(std::string_view text)
{
    fmt::print(stderr, "tensorscope-cli: {}\n", printable(text));
}

void printTable(std::string_view alignment, const std::vector<Row>& rows)
{
    // One very long name should not push every other row's figures out of view.
    constexpr std::size_t widest = 72;
    std::vector<std::size_t> widths(alignment.size());
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], std::min(widthOf(row[column]), widest));
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - std::min(widths[column], widthOf(row[column])), ' ');
            line += (alignment[column] == 'r' ? padding + row[column] : row[column] + padding) + "  ";
        }
        printLine(std::string_view(line).substr(0, line.find_last_not_of(' ') + 1));
    }
}

ProgressLine::ProgressLine(std::string what, std::size_t total)
    : m_what(std::move(what)), m_total(total),
      m_due(host_system::hasTerminal() ? std::chrono::steady_clock::now() + 200ms
                                       : std::chrono::steady_clock::time_point::max())
{
}

ProgressLine::~ProgressLine()
{
    if (m_shown)
        std::fputs("\r\033[K", stderr);
}

void ProgressLine::show(std::size_t done, std::string_view detail)
{
    if (const auto now = std::chrono::steady_clock::now(); now >= m_due) {
        fmt::print(stderr, "\r{} {} of {}{}\033[K", m_what, done, m_total, detail);
        m_due = now + 100ms;
        m_shown = true;
    }
}

} // namespace tensorscope::cli
