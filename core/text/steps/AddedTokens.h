#pragma once

#include "core/text/steps/Steps.h"

#include <map>

namespace tensorscope::tokenizing {

/// Tokens that are found in a text as they stand, before it is split into words.
class AddedTokens {
public:
    /// `entry` is one of a tokenizer.json's `added_tokens`, and `text` is what to look for.
    void add(const std::string& text, const Json& entry);

    /// Calls one function for each token, the leftmost and longest first, and the other for what lies between them.
    void split(const Piece& piece, const std::function<void(TokenId)>& onToken,
        const std::function<void(const Piece&)>& onText) const;

private:
    struct Rule {
        TokenId id = -1;
        bool takesSpaceBefore = false;
        bool takesSpaceAfter = false;
        bool standsAlone = false;
    };

    /// A trie, whose root is the first.
    struct Node {
        std::map<char, std::size_t> next;
        Rule rule;
    };

    /// With its length; 0 if no token begins the text.
    std::pair<Rule, std::size_t> longestAt(std::string_view text) const;

    std::vector<Node> m_nodes{1};
};

} // namespace tensorscope::tokenizing
