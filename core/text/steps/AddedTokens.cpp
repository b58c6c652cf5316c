#include "core/text/steps/AddedTokens.h"

#include "core/text/Unicode.h"

namespace tensorscope::tokenizing {
namespace {

bool touchesAWord(std::string_view before, std::string_view after)
{
    static const Regex word(R"([\w\p{M}])");
    constexpr std::size_t longestCharacter = 4;
    const auto last = charactersOf(before.substr(before.size() - std::min(before.size(), longestCharacter)));
    const auto first = charactersOf(after.substr(0, longestCharacter));
    return (!last.empty() && !word.matchesIn(last.back()).empty())
        || (!first.empty() && !word.matchesIn(first.front()).empty());
}

} // namespace

void AddedTokens::add(const std::string& text, const Json& entry)
{
    constexpr std::size_t mostNodes = 4 << 20;
    if (m_nodes.size() + text.size() > mostNodes)
        fail("its added tokens have more than {} MiB together, which is the limit", mostNodes >> 20U);
    std::size_t node = 0;
    for (const auto byte : text) {
        node = m_nodes[node].next.try_emplace(byte, m_nodes.size()).first->second;
        m_nodes.resize(std::max(m_nodes.size(), node + 1));
    }
    m_nodes[node].rule = {valueOf<TokenId>(entry.at("id")), memberOr(entry, "lstrip", false),
        memberOr(entry, "rstrip", false), memberOr(entry, "single_word", false)};
}

std::pair<AddedTokens::Rule, std::size_t> AddedTokens::longestAt(std::string_view text) const
{
    std::pair<Rule, std::size_t> longest;
    for (std::size_t length = 0, node = 0; length < text.size();) {
        const auto found = m_nodes[node].next.find(text[length++]);
        if (found == m_nodes[node].next.end())
            break;
        node = found->second;
        longest = m_nodes[node].rule.id >= 0 ? std::pair(m_nodes[node].rule, length) : longest;
    }
    return longest;
}

void AddedTokens::split(const Piece& piece, const std::function<void(TokenId)>& onToken,
    const std::function<void(const Piece&)>& onText) const
{
    const std::string_view text = piece.text;
    std::size_t done = 0;
    const auto handOn = [&](std::string_view between) {
        if (!between.empty())
            onText({std::string(between), piece.isFirst && done == 0});
    };
    for (std::size_t at = 0; at < text.size();) {
        const auto [rule, length] = longestAt(text.substr(at));
        if (length == 0 || (rule.standsAlone && touchesAWord(text.substr(0, at), text.substr(at + length)))) {
            at += std::max<std::size_t>(length, 1);
            continue;
        }
        handOn(withoutSpace(text.substr(done, at - done), false, rule.takesSpaceBefore));
        onToken(rule.id);
        at = done = text.size() - withoutSpace(text.substr(at + length), rule.takesSpaceAfter, false).size();
    }
    handOn(text.substr(done));
}

} // namespace tensorscope::tokenizing
