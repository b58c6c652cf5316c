#include "core/text/Unicode.h"
#include "core/text/steps/Steps.h"

#include <queue>

namespace tensorscope::tokenizing {
namespace {

/// False, and appends nothing, unless each byte has a token.
bool appendAsBytes(std::string_view text, const Vocabulary& vocabulary, TokenIds& ids)
{
    TokenIds bytes;
    for (const unsigned char byte : text)
        bytes.push_back(vocabulary.find(byteToken(byte)));
    if (std::ranges::count(bytes, -1) > 0)
        return false;
    ids.insert(ids.end(), bytes.begin(), bytes.end());
    return true;
}

TokenId expectUnknown(TokenId unknown, std::string_view text)
{
    if (unknown < 0)
        fail("the tokenizer has no token for “{:.40}”, and none for what is unknown", text);
    return unknown;
}

/// Joins neighbours, the best pair first and of equals the leftmost.
class BytePairs {
public:
    BytePairs(const Json& model, const Vocabulary& vocabulary)
        : m_vocabulary(vocabulary), m_prefix(memberOr(model, "continuing_subword_prefix", "")),
          m_suffix(memberOr(model, "end_of_word_suffix", "")),
          m_scores(memberOr(model, "scores", std::vector<double>())),
          m_unknown(memberOf(model, "unk_token").is_null() ? -1 : vocabulary.find(model.at("unk_token"))),
          m_fusesUnknown(memberOr(model, "fuse_unk", false)), m_fallsBack(memberOr(model, "byte_fallback", false)),
          m_takesWholeWords(memberOr(model, "ignore_merges", false))
    {
        if (memberOr(model, "dropout", 0.0) != 0)
            throw Unsupported("its dropout of merges is not supported");
        if (!m_scores.empty() && m_scores.size() != vocabulary.tokens.size())
            fail("it has {} tokens, but {} scores", vocabulary.tokens.size(), m_scores.size());
        for (double rank = 0; const auto& merge : memberOf(model, "merges")) {
            const auto line = merge.is_string() ? merge.get<std::string>() : "";
            const auto cut = line.find(' ', 1);
            const auto left = merge.is_string() ? line.substr(0, cut) : merge.at(0).get<std::string>();
            const auto right = merge.is_string() ? line.substr(cut + 1) : merge.at(1).get<std::string>();
            const std::array ids{vocabulary.find(left), vocabulary.find(right),
                vocabulary.find(left + right.substr(std::min(m_prefix.size(), right.size())))};
            if (std::ranges::count(ids, -1) > 0)
                fail("its merge of “{:.40}” and “{:.40}” is not in its vocabulary", left, right);
            m_merges[keyOf(ids[0], ids[1])] = {rank++, ids[2]};
        }
    }

    void operator()(const std::string& word, TokenIds& ids) const
    {
        if (const auto whole = m_takesWholeWords ? m_vocabulary.find(word) : -1; whole >= 0)
            return ids.push_back(whole);
        auto symbols = lettersOf(word);
        join(symbols);
        std::ranges::copy_if(symbols, std::back_inserter(ids), [](TokenId id) { return id >= 0; });
    }

private:
    struct Merge {
        double rank = 0;
        TokenId result = -1;
    };

    static std::int64_t keyOf(TokenId left, TokenId right) { return left * Vocabulary::mostTokens + right; }

    Merge mergeOf(TokenId left, TokenId right) const
    {
        if (!m_scores.empty()) {
            const auto id = m_vocabulary.find(m_vocabulary.tokens[left] + m_vocabulary.tokens[right]);
            return {id < 0 ? 0 : -m_scores[id], id};
        }
        const auto found = m_merges.find(keyOf(left, right));
        return found == m_merges.end() ? Merge() : found->second;
    }

    TokenIds lettersOf(const std::string& word) const
    {
        TokenIds symbols;
        const auto letters = charactersOf(word);
        bool followsUnknown = false;
        for (std::size_t i = 0; i < letters.size(); ++i) {
            const auto letter =
                (i > 0 ? m_prefix : "") + std::string(letters[i]) + (i + 1 == letters.size() ? m_suffix : "");
            const auto id = m_vocabulary.find(letter);
            const bool isUnknown = id < 0 && !(m_fallsBack && appendAsBytes(letter, m_vocabulary, symbols));
            if (id >= 0 || (isUnknown && m_unknown >= 0 && !(m_fusesUnknown && followsUnknown)))
                symbols.push_back(id >= 0 ? id : m_unknown);
            followsUnknown = isUnknown;
        }
        return symbols;
    }

    /// Leaves -1 for a symbol that has become part of the one before.
    void join(TokenIds& symbols) const
    {
        const auto count = std::ssize(symbols);
        std::vector<std::int64_t> previous(count);
        std::vector<std::int64_t> next(count);
        using Candidate = std::tuple<double, std::int64_t, TokenId>;
        std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> waiting;
        const auto mergeAt = [&](std::int64_t i) {
            return i >= 0 && symbols[i] >= 0 && next[i] < count ? mergeOf(symbols[i], symbols[next[i]]) : Merge();
        };
        const auto consider = [&](std::int64_t i) {
            if (const auto merge = mergeAt(i); merge.result >= 0)
                waiting.emplace(merge.rank, i, merge.result);
        };
        for (std::int64_t i = 0; i < count; ++i) {
            previous[i] = i - 1;
            next[i] = i + 1;
            consider(i);
        }
        while (!waiting.empty()) {
            const auto [rank, i, result] = waiting.top();
            waiting.pop();
            if (mergeAt(i).result != result)
                continue;
            symbols[i] = result;
            symbols[next[i]] = -1;
            next[i] = next[next[i]];
            if (next[i] < count)
                previous[next[i]] = i;
            consider(previous[i]);
            consider(i);
        }
    }

    const Vocabulary& m_vocabulary;
    std::string m_prefix;
    std::string m_suffix;
    std::vector<double> m_scores;
    std::unordered_map<std::int64_t, Merge> m_merges;
    TokenId m_unknown;
    bool m_fusesUnknown;
    bool m_fallsBack;
    bool m_takesWholeWords;
};

/// Finds the tokens that a text begins with, in a time that goes by their lengths and not by the text's.
class SortedTokens {
public:
    SortedTokens() = default;
    explicit SortedTokens(const Vocabulary& vocabulary) : m_entries(vocabulary.ids.begin(), vocabulary.ids.end())
    {
        std::ranges::sort(m_entries);
    }

    /// `visit` gets each token that is `prefix` and then a start of the text, with that start's length; shortest first.
    template <typename Visit>
    void forEachStart(std::string_view prefix, std::string_view text, const Visit& visit) const
    {
        std::span rest(m_entries);
        for (std::size_t at = 0; at < prefix.size() + text.size() && !rest.empty(); ++at) {
            const auto wanted = at < prefix.size() ? byteAt(prefix, at) : byteAt(text, at - prefix.size());
            rest = std::ranges::equal_range(
                rest, wanted, {}, [at](const Entry& entry) { return byteAt(entry.first, at); });
            if (at >= prefix.size() && !rest.empty() && rest.front().first.size() == at + 1)
                visit(rest.front().second, at + 1 - prefix.size());
        }
    }

private:
    using Entry = std::pair<std::string_view, TokenId>;

    static int byteAt(std::string_view text, std::size_t at)
    {
        return at < text.size() ? static_cast<unsigned char>(text[at]) : -1;
    }

    std::vector<Entry> m_entries;
};

/// Takes the longest token that fits, again and again.
WordEncoder wordPieces(const Json& model, const Vocabulary& vocabulary)
{
    return [tokens = SortedTokens(vocabulary), unknown = vocabulary.find(memberOr(model, "unk_token", "[UNK]")),
               prefix = memberOr(model, "continuing_subword_prefix", "##"),
               most = memberOr(model, "max_input_chars_per_word", std::size_t{100})](
               const std::string& word, TokenIds& ids) {
        const auto before = ids.size();
        const bool isTooLong = word.size() > most && charactersOf(word).size() > most;
        for (std::string_view rest = word; !rest.empty();) {
            std::pair<TokenId, std::size_t> longest{-1, 0};
            tokens.forEachStart(rest.size() < word.size() ? std::string_view(prefix) : "", rest,
                [&](TokenId id, std::size_t length) { longest = {id, length}; });
            if (isTooLong || longest.first < 0) {
                ids.resize(before);
                return ids.push_back(expectUnknown(unknown, word));
            }
            ids.push_back(longest.first);
            rest.remove_prefix(longest.second);
        }
    };
}

/// Finds the tokens whose scores add up to the most.
class Unigrams {
public:
    Unigrams(const Json& model, Vocabulary& vocabulary)
        : m_vocabulary(vocabulary), m_unknown(memberOr(model, "unk_id", TokenId{-1})),
          m_fallsBack(memberOr(model, "byte_fallback", false))
    {
        for (const auto& entry : model.at("vocab")) {
            vocabulary.add(entry.at(0), std::ssize(m_scores));
            m_scores.push_back(entry.at(1));
            m_scoreOfUnknown = std::min(m_scoreOfUnknown, m_scores.back() - 10);
        }
        if (m_unknown >= std::ssize(m_scores))
            fail("its unk_id of {} is not in its vocabulary", m_unknown);
        m_tokens = SortedTokens(vocabulary);
    }

    void operator()(const std::string& word, TokenIds& ids) const
    {
        const auto best = bestPaths(word);
        std::vector<std::pair<TokenId, std::string_view>> path;
        for (auto end = word.size(); end > 0;) {
            auto start = best[end].start;
            while (best[end].id == m_unknown && start > 0 && best[start].id == m_unknown)
                start = best[start].start;
            path.emplace_back(best[end].id, std::string_view(word).substr(start, end - start));
            end = start;
        }
        for (const auto& [id, text] : std::views::reverse(path)) {
            if (id != m_unknown || !m_fallsBack || !appendAsBytes(text, m_vocabulary, ids))
                ids.push_back(expectUnknown(id, text));
        }
    }

private:
    /// The last token on the best way to a place.
    struct Path {
        double score = 0;
        std::size_t start = std::string::npos;
        TokenId id = -1;
    };

    std::vector<Path> bestPaths(const std::string& word) const
    {
        std::vector<Path> best(word.size() + 1);
        for (std::size_t start = 0; const auto letter : charactersOf(word)) {
            const auto offer = [&](TokenId id, std::size_t length, double own) {
                const auto score = best[start].score + own;
                if (auto& known = best[start + length]; known.start == std::string::npos || score > known.score)
                    known = {score, start, id};
            };
            bool isKnown = false;
            m_tokens.forEachStart({}, std::string_view(word).substr(start), [&](TokenId id, std::size_t length) {
                isKnown = isKnown || length == letter.size();
                offer(id, length, m_scores[id]);
            });
            if (!isKnown)
                offer(m_unknown, letter.size(), m_scoreOfUnknown);
            start += letter.size();
        }
        return best;
    }

    const Vocabulary& m_vocabulary;
    std::vector<double> m_scores;
    double m_scoreOfUnknown = 0;
    SortedTokens m_tokens;
    TokenId m_unknown;
    bool m_fallsBack;
};

} // namespace

void Vocabulary::add(const std::string& token, TokenId id)
{
    if (id < 0 || id >= mostTokens)
        fail("its token “{:.40}” has the id {}, and the limit is {}", token, id, mostTokens - 1);
    if (token.size() > longestToken)
        fail("its token “{:.40}” has {} bytes, and the limit is {}", token, token.size(), longestToken);
    tokens.resize(std::max(std::ssize(tokens), id + 1));
    tokens[id] = token;
    ids[token] = id;
}

TokenId Vocabulary::find(const std::string& token) const
{
    const auto found = ids.find(token);
    return found == ids.end() ? -1 : found->second;
}

WordEncoder wordEncoderOf(const Json& model, Vocabulary& vocabulary)
{
    // Old files do not say.
    const auto type = memberOr(model, "type",
        model.contains("merges")                         ? "BPE"
            : model.at("vocab").is_array()               ? "Unigram"
            : model.contains("max_input_chars_per_word") ? "WordPiece"
                                                         : "WordLevel");
    if (type == "Unigram")
        return Unigrams(model, vocabulary);
    const auto& listed = model.at("vocab");
    for (TokenId position = 0; const auto& entry : listed.items()) {
        if (listed.is_array())
            vocabulary.add(entry.value(), position++);
        else
            vocabulary.add(entry.key(), valueOf<TokenId>(entry.value()));
    }
    if (type == "BPE")
        return BytePairs(model, vocabulary);
    if (type == "WordPiece")
        return wordPieces(model, vocabulary);
    if (type != "WordLevel")
        refuseStep("model", model);
    return [&vocabulary, unknown = vocabulary.find(memberOr(model, "unk_token", "<unk>"))](
               const std::string& word, TokenIds& ids) {
        const auto id = vocabulary.find(word);
        ids.push_back(id >= 0 ? id : expectUnknown(unknown, word));
    };
}

} // namespace tensorscope::tokenizing
