#include "core/text/Json.h"

#include "core/text/Unicode.h"

namespace tensorscope {
namespace {

using Json = nlohmann::json;

/// Enough for the deepest models within models. Copying and writing JSON recurse.
constexpr int deepestJson = 512;
constexpr std::size_t mostJsonValues = 20'000'000;

/// Python writes these bare, although JSON has no such numbers.
std::string_view nonFiniteAtStartOf(std::string_view text)
{
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (text.starts_with(word))
            return word;
    }
    return {};
}

/// Checks the limits, and gives the places of the numbers that are not finite.
std::vector<std::size_t> surveyed(std::string_view text)
{
    std::vector<std::size_t> nonFinite;
    int depth = 0;
    std::size_t values = 0;
    bool isQuoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto letter = text[at];
        if (letter == '"') {
            isQuoted = !isQuoted;
        } else if (isQuoted) {
            at += letter == '\\' ? 1 : 0;
        } else if (letter == '}' || letter == ']') {
            --depth;
        } else if (letter == '{' || letter == '[' || letter == ',') {
            if (letter != ',' && ++depth > deepestJson)
                fail("its JSON is nested more than {} deep, which is the limit", deepestJson);
            if (++values > mostJsonValues)
                fail("its JSON has more than {} values, which is the limit", mostJsonValues);
        } else if (const auto word = nonFiniteAtStartOf(text.substr(at)); !word.empty()) {
            nonFinite.push_back(at);
            at += word.size() - 1;
        }
    }
    return nonFinite;
}

std::string withQuotesAt(std::string_view text, const std::vector<std::size_t>& places)
{
    std::string quoted;
    std::size_t done = 0;
    for (const auto at : places) {
        const auto word = nonFiniteAtStartOf(text.substr(at));
        quoted += fmt::format("{}\"{}\"", text.substr(done, at - done), word);
        done = at + word.size();
    }
    return quoted.append(text.substr(done));
}

[[noreturn]] void failAtByte(std::string_view text, std::size_t at)
{
    if (at >= text.size())
        fail("its JSON ends too early, so it was probably cut off; download or export it again");
    const auto before = text.substr(0, at);
    const auto last = withoutSpace(before.substr(at - std::min<std::size_t>(at, 1024)));
    const auto letter = text[at];
    const auto* cause = letter == '/' || letter == '#'            ? "a comment, which JSON does not allow; remove it"
        : (letter == '}' || letter == ']') && last.ends_with(',') ? "a comma before a closing bracket; remove it"
        : letter == '`'                                           ? "a fence of Markdown; remove it"
        : letter == '\''                                          ? "single quotes; use double ones"
                         : "something that is no JSON; correct it, or download or export it again";
    fail("its JSON is damaged in line {}, at byte {}, by {}", 1 + std::ranges::count(before, '\n'), at + 1, cause);
}

} // namespace

nlohmann::json parseJson(std::string_view text)
{
    const auto nonFinite = surveyed(text);
    const auto quoted = nonFinite.empty() ? std::string() : withQuotesAt(text, nonFinite);
    text = nonFinite.empty() ? text : std::string_view(quoted);
    try {
        return Json::parse(text);
    } catch (const Json::parse_error& error) {
        failAtByte(text, error.byte - 1);
    } catch (const Json::exception&) {
        fail("its JSON has a number that is too large");
    }
}

const nlohmann::json& memberOf(const nlohmann::json& object, std::string_view key)
{
    static const Json nothing;
    const auto found = object.find(key);
    return found == object.end() ? nothing : *found;
}

} // namespace tensorscope
