#include "core/text/Unicode.h"
#include "core/text/steps/Steps.h"

#include <charconv>

namespace tensorscope::tokenizing {
namespace {

struct Alphabet {
    Alphabet()
    {
        for (int byte = 0, spare = 256; byte < 256; ++byte) {
            const bool isVisible = (byte > ' ' && byte <= '~') || (byte > 0xA0 && byte != 0xAD);
            letters.push_back(characterOf(isVisible ? byte : spare++));
            bytes[codePointOf(letters.back())] = static_cast<char>(byte);
        }
    }

    std::vector<std::string> letters;
    std::unordered_map<int, char> bytes;
};

const Alphabet& alphabet()
{
    static const Alphabet one;
    return one;
}

} // namespace

std::string bytesAsLetters(std::string_view bytes)
{
    std::string letters;
    for (const unsigned char byte : bytes)
        letters += alphabet().letters[byte];
    return letters;
}

std::string lettersAsBytes(const std::string& letters)
{
    std::string bytes;
    for (const auto letter : charactersOf(letters)) {
        const auto found = alphabet().bytes.find(codePointOf(letter));
        if (found == alphabet().bytes.end())
            return letters;
        bytes += found->second;
    }
    return bytes;
}

std::string byteToken(unsigned char byte)
{
    return fmt::format("<0x{:02X}>", byte);
}

int byteOfToken(std::string_view token)
{
    int byte = -1;
    const bool isOne = token.size() == 6 && token.starts_with("<0x") && token.ends_with('>')
        && std::from_chars(&token[3], &token[5], byte, 16).ptr == &token[5];
    return isOne ? byte : -1;
}

Regex patternOf(const Json& step)
{
    const auto& pattern = step.at("pattern");
    return pattern.contains("String") ? Regex::literal(pattern.at("String").get<std::string>())
                                      : Regex(pattern.at("Regex").get<std::string>());
}

void refuseStep(std::string_view kind, const Json& step)
{
    throw Unsupported(fmt::format("its {} {} is not supported", kind, memberOr(step, "type", "without a type")));
}

} // namespace tensorscope::tokenizing
