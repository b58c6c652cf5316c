#include "app/report/SourceText.h"

#include "core/formats/Files.h"
#include "core/formats/Text.h"

#include <algorithm>

namespace tensorscope {

std::map<int, std::string> linesOf(const SourceFile& file)
try {
    constexpr std::uintmax_t largestSource = 4 << 20;
    const std::filesystem::path path = file.path;
    const auto isWhole = [](const auto& line) { return line.second != trimmed(line.second); };
    if (std::ranges::any_of(file.lines, isWhole) || path.extension() != ".py" || !is_regular_file(path)
        || file_size(path) > largestSource)
        return file.lines;
    std::map<int, std::string> lines;
    const auto text = decodeText(readFile(path));
    for (const auto line : std::views::split(text, '\n'))
        lines.emplace(static_cast<int>(lines.size()) + 1, trimmed({line.begin(), line.end()}, "\r"));
    const auto isThere = [&](const auto& known) {
        return !known.second.empty() && lines.contains(known.first) && trimmed(lines.at(known.first)) == known.second;
    };
    return std::ranges::all_of(file.lines, isThere) ? lines : file.lines;
} catch (const std::runtime_error&) {
    return file.lines;
}

} // namespace tensorscope
