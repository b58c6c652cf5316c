#pragma once

#include <QString>

#include <vector>

namespace tensorscope {

enum class Language : std::uint8_t { Formula, JavaScript, Python };

/// A piece of a script's text.
struct Token {
    /// Text is a string, a regular expression, or the literal part of a template.
    enum class Kind : std::uint8_t { Word, Keyword, Number, Text, Comment, Sign };

    Kind kind = Kind::Sign;
    QStringView text;
    qsizetype start = 0;
    int line = 1;

    qsizetype end() const { return start + text.size(); }
    bool is(QStringView word) const { return kind != Kind::Text && text == word; }
};

/// Splits any text, however broken. The tokens refer to it.
std::vector<Token> tokensOf(QStringView text, Language language);

/// The same without the comments.
std::vector<Token> codeTokensOf(QStringView text, Language language);

/// By token: the place of the last token of the bracket or the template that it opens, or else its own. What is never
/// closed runs past the end.
std::vector<std::size_t> closersOf(const std::vector<Token>& tokens);

/// Whether JavaScript keeps a word for itself.
bool isKeyword(QStringView word);

/// A string literal of JavaScript.
QString quoted(QStringView text);

} // namespace tensorscope
