#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace tensorscope {

using TokenId = std::int64_t;
using TokenIds = std::vector<TokenId>;

/// Turns text into tokens and back, as Hugging Face's tokenizers library does. Any thread may use it.
class Tokenizer {
public:
    static constexpr std::size_t longestText = std::size_t{16} << 20U;

    /// From the contents of a tokenizer.json. Beside its own keys it may have `chat_template` and `special_tokens`,
    /// and a BPE model may have SentencePiece's `scores` in place of merges. Fails for a step that it does not know.
    explicit Tokenizer(const nlohmann::json& description);

    /// Special tokens in the text are always found. With `addsSpecial`, it gets those that the model expects around it.
    TokenIds encode(std::string_view text, bool addsSpecial = true) const;
    /// The text as one user's turn, ready for the answer. Fails if there is no chat template, or it cannot be followed.
    TokenIds encodeChat(std::string_view text) const;
    bool hasChatTemplate() const;
    /// Fails unless the text is one token.
    TokenId onlyTokenOf(std::string_view text) const;

    /// With special tokens, and with U+FFFD for what is no whole character.
    std::string decode(std::span<const TokenId> ids) const;
    /// A token as it reads inside a text, with its space; bytes of no whole character as "<0xE2>". An id that it does
    /// not have reads "<1234>".
    std::string textOf(TokenId id) const;
    /// The greatest id, plus one.
    std::int64_t size() const;
    /// That of "eos_token", "pad_token" and so on; -1 if it has none.
    TokenId specialToken(const std::string& role) const;

private:
    struct Parts;

    std::shared_ptr<const Parts> m_parts;
};

/// Where a model's tokenizer comes from. It is read when it is first needed, on any thread.
class TokenizerSource {
public:
    /// `name` is the file's, for messages.
    TokenizerSource(std::string name, std::function<nlohmann::json()> describe)
        : m_name(std::move(name)), m_describe(std::move(describe))
    {
    }

    const std::string& name() const { return m_name; }
    /// Both fail with the file named.
    const Tokenizer& get() const;
    /// As a tokenizer.json that needs no other file.
    std::string json() const;
    /// Null where get() fails, for those who can do without words.
    const Tokenizer* ifReadable() const;

private:
    std::string m_name;
    std::function<nlohmann::json()> m_describe;
    mutable std::mutex m_mutex;
    mutable std::unique_ptr<const Tokenizer> m_tokenizer;
    mutable std::string m_failure;
};

/// A token's text in a form that can stand as a label: a leading space is left out, and other white space and control
/// characters are made visible.
std::string tokenLabel(std::string_view text);

} // namespace tensorscope
