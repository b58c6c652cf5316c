#pragma once

#include "core/text/jinja/Values.h"

#include <functional>

namespace tensorscope::jinja {

/// A template's variables while it is rendered.
struct State {
    std::vector<Value> scopes; ///< the innermost last
    std::size_t workLeft = 0; ///< roughly in bytes that are made
    std::string output;

    /// Null if no scope has it.
    Value* find(const std::string& name);
    /// Fails once the template has done too much.
    void spend(std::size_t amount);
};

using Expression = std::function<Value(State&)>;

/// Reads what stands inside a tag.
class TagParser {
public:
    /// Reads up to the tag's end, and moves `source` to there.
    explicit TagParser(std::string_view& source);

    /// Takes the next word or sign if it is this one.
    bool take(std::string_view word);
    void expect(std::string_view word);
    void expectEnd() const;
    std::string name();
    /// In a loop's head, an `if` is not part of it.
    Expression expression(bool mayChoose = true);

private:
    struct Token {
        std::string word; ///< empty for a literal
        Value literal;
    };
    using ArgumentList = std::function<Arguments(State&)>;

    bool isNext(std::string_view word, std::size_t ahead = 0) const;
    Expression logical(bool isOr);
    Expression negation();
    Expression comparison();
    Expression operation(std::size_t level);
    Expression filteredTerm();
    Expression term();
    Expression subscript(const Expression& subject);
    Expression atom();
    ArgumentList arguments();

    std::vector<Token> m_tokens;
    std::size_t m_next = 0;
    int m_depth = 0;
};

} // namespace tensorscope::jinja
