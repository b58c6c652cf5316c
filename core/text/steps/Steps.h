#pragma once

#include "core/text/Json.h"
#include "core/text/Lengthening.h"
#include "core/text/Regex.h"
#include "core/text/Tokenizer.h"

#include <unordered_map>

/// The steps of a tokenizer, each made from its part of a tokenizer.json. A part that is null does nothing.
namespace tensorscope::tokenizing {

using Json = nlohmann::json;

using Normaliser = std::function<std::string(std::string)>;
Normaliser normaliserOf(const Json& step);

struct Piece {
    std::string text;
    bool isFirst = false; ///< whether the whole text begins with it
};
using Splitter = std::function<void(const Piece&, std::vector<Piece>&)>;
Splitter splitterOf(const Json& step);

struct Vocabulary {
    static constexpr TokenId mostTokens = 1 << 24;
    static constexpr std::size_t longestToken = 16 << 10;

    std::vector<std::string> tokens; ///< by id
    std::unordered_map<std::string, TokenId> ids;

    void add(const std::string& token, TokenId id);
    /// -1 if there is no such token.
    TokenId find(const std::string& token) const;
};
/// Appends the tokens of a word.
using WordEncoder = std::function<void(const std::string&, TokenIds&)>;
/// Fills the vocabulary, which must outlive the encoder.
WordEncoder wordEncoderOf(const Json& model, Vocabulary& vocabulary);

/// Works on tokens, whose texts are then joined. They need not be whole characters.
using Detokeniser = std::function<void(std::vector<std::string>&)>;
Detokeniser detokeniserOf(const Json& step);

/// A step's `pattern`, which is a text or a regular expression.
Regex patternOf(const Json& step);
/// GPT-2's alphabet, in which every byte is a visible character.
std::string bytesAsLetters(std::string_view bytes);
/// The text itself if it has other characters.
std::string lettersAsBytes(const std::string& letters);
/// "<0x0A>", and back; negative for any other token.
std::string byteToken(unsigned char byte);
int byteOfToken(std::string_view token);

[[noreturn]] void refuseStep(std::string_view kind, const Json& step);

} // namespace tensorscope::tokenizing
