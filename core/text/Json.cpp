#include "core/text/Json.h"

namespace tensorscope {
namespace {

using Json = nlohmann::json;

/// Enough for the deepest models within models. Copying and writing JSON recurse.
constexpr int deepestJson = 512;

void checkDepth(std::string_view text)
{
    int depth = 0;
    bool isQuoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"')
            isQuoted = !isQuoted;
        else if (isQuoted)
            at += text[at] == '\\' ? 1 : 0;
        else if (text[at] == '}' || text[at] == ']')
            --depth;
        else if ((text[at] == '{' || text[at] == '[') && ++depth > deepestJson)
            fail("its JSON is nested more than {} deep, which is the limit", deepestJson);
    }
}

} // namespace

nlohmann::json parseJson(std::string_view text)
{
    checkDepth(text);
    try {
        return Json::parse(text);
    } catch (const Json::parse_error& error) {
        if (error.byte > text.size())
            fail("its JSON ends too early, so it was probably cut off; download or export it again");
        const auto before = text.substr(0, error.byte);
        fail("its JSON is damaged in line {}, at byte {}; download or export it again",
            1 + std::ranges::count(before, '\n'), error.byte);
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
