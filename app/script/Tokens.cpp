#include "app/script/Tokens.h"

#include <QStringList>

#include <algorithm>

namespace tensorscope {

namespace {

bool continuesWord(QChar c)
{
    return c.isLetter() || c.isDigit() || c == '_' || c == '$';
}

bool isPythonKeyword(QStringView word)
{
    static const auto keywords =
        QString("False None True and as assert async await break class continue def del elif else except finally for "
                "from global if import in is lambda nonlocal not or pass raise return try while with yield")
            .split(' ');
    return keywords.contains(word);
}

class Lexer {
public:
    Lexer(QStringView text, Language language)
        : m_text(text), m_isScript(language == Language::JavaScript), m_isPython(language == Language::Python)
    {
    }

    std::vector<Token> all()
    {
        const auto isSpace = [](QChar c) { return c.isSpace(); };
        for (skipWhile(isSpace); m_at < m_text.size(); skipWhile(isSpace)) {
            const auto start = m_at;
            const auto kind = next();
            m_at = std::min(m_at, m_text.size());
            m_line += static_cast<int>(m_text.sliced(m_counted, start - m_counted).count('\n'));
            m_counted = start;
            m_tokens.push_back({kind, m_text.sliced(start, m_at - start), start, m_line});
            if (kind != Token::Kind::Comment)
                m_last = m_tokens.back();
        }
        return std::move(m_tokens);
    }

private:
    QChar peek(qsizetype ahead = 0) const { return m_at + ahead < m_text.size() ? m_text[m_at + ahead] : QChar(); }

    void skipWhile(auto holds)
    {
        while (m_at < m_text.size() && holds(peek()))
            ++m_at;
    }

    Token::Kind next()
    {
        const auto c = peek();
        if ((c == '/' && peek(1) == '/' && !m_isPython) || (c == '#' && (!m_isScript || m_at == 0))) {
            skipWhile([](QChar each) { return each != '\n'; });
            return Token::Kind::Comment;
        }
        if (c.isDigit() || (c == '.' && peek(1).isDigit()))
            return number();
        // To Unicode, the sign of a transpose is a letter.
        const auto isInWord = [this](QChar each) { return continuesWord(each) && (m_isScript || each != u'ᵀ'); };
        if (isInWord(c)) {
            const auto start = m_at;
            skipWhile(isInWord);
            const auto word = m_text.sliced(start, m_at - start);
            const bool reserved =
                !m_last.is(u".") && (m_isScript ? isKeyword(word) : m_isPython && isPythonKeyword(word));
            return reserved ? Token::Kind::Keyword : Token::Kind::Word;
        }
        return m_isScript ? scriptPiece(c) : mathematicalPiece(c);
    }

    Token::Kind mathematicalPiece(QChar c)
    {
        if (const QString fence(3, c); m_isPython && (c == '"' || c == '\'') && m_text.sliced(m_at).startsWith(fence)) {
            const auto end = m_text.indexOf(fence, m_at + 3);
            m_at = end < 0 ? m_text.size() : end + 3;
            return Token::Kind::Text;
        }
        // In a formula, an apostrophe after a value is its transpose.
        const bool transposes =
            !m_isPython && (endsValue(m_last) || m_last.is(u"'") || m_last.is(u"²") || m_last.is(u"ᵀ"));
        if (c == '"' || (c == '\'' && !transposes))
            return delimited(c);
        return sign({u"**", u"...", u"==", u"!=", u"<=", u">="});
    }

    Token::Kind number()
    {
        const auto digits = [&] { skipWhile([](QChar each) { return each.isDigit(); }); };
        digits();
        m_at += peek() == '.' ? 1 : 0;
        digits();
        if (const auto sign = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
            peek().toLower() == 'e' && peek(1 + sign).isDigit()) {
            m_at += 1 + sign;
            digits();
        }
        if (m_isScript)
            skipWhile(continuesWord);
        return Token::Kind::Number;
    }

    Token::Kind scriptPiece(QChar c)
    {
        if (c == '/' && peek(1) == '*') {
            const auto end = m_text.indexOf(u"*/", m_at + 2);
            m_at = end < 0 ? m_text.size() : end + 2;
            return Token::Kind::Comment;
        }
        if (c == '"' || c == '\'' || (c == '/' && !endsValue(m_last)))
            return delimited(c);
        if (c == '`' || (c == '}' && !m_braces.empty() && m_braces.back()))
            return templatePart(c);
        if (c == '{')
            m_braces.push_back(false);
        else if (c == '}' && !m_braces.empty())
            m_braces.pop_back();
        return sign({u">>>=", u"===", u"!==", u"**=", u"<<=", u">>=", u"...", u"=>", u"==", u"!=", u"<=", u">=", u"+=",
            u"-=", u"*=", u"/=", u"%=", u"&=", u"|=", u"^=", u"++", u"--", u"**"});
    }

    /// After a value a slash divides; elsewhere it begins a regular expression.
    static bool endsValue(const Token& token)
    {
        return token.kind == Token::Kind::Word || token.kind == Token::Kind::Number
            || (token.kind == Token::Kind::Text && !token.text.endsWith(u"${")) || token.is(u")") || token.is(u"]")
            || token.is(u"this") || token.is(u"++") || token.is(u"--");
    }

    Token::Kind delimited(QChar quote)
    {
        bool inClass = false;
        for (++m_at; m_at < m_text.size() && peek() != '\n' && (peek() != quote || inClass); ++m_at) {
            inClass = quote == '/' && (peek() == '[' || (inClass && peek() != ']'));
            m_at += peek() == '\\' ? 1 : 0;
        }
        m_at += peek() == quote ? 1 : 0;
        return Token::Kind::Text;
    }

    Token::Kind templatePart(QChar opening)
    {
        if (opening == '}')
            m_braces.pop_back();
        for (++m_at; m_at < m_text.size() && peek() != '`'; m_at += peek() == '\\' ? 2 : 1) {
            if (peek() == '$' && peek(1) == '{') {
                m_braces.push_back(true);
                ++m_at;
                break;
            }
        }
        ++m_at;
        return Token::Kind::Text;
    }

    Token::Kind sign(std::initializer_list<QStringView> longer)
    {
        const auto* found =
            std::ranges::find_if(longer, [&](QStringView each) { return m_text.sliced(m_at).startsWith(each); });
        m_at += found != longer.end() ? found->size() : peek().isHighSurrogate() ? 2 : 1;
        return Token::Kind::Sign;
    }

    QStringView m_text;
    bool m_isScript;
    bool m_isPython;
    qsizetype m_at = 0;
    qsizetype m_counted = 0;
    int m_line = 1;
    Token m_last;
    std::vector<bool> m_braces; ///< those that are open: whether each is a template's
    std::vector<Token> m_tokens;
};

} // namespace

std::vector<Token> tokensOf(QStringView text, Language language)
{
    return Lexer(text, language).all();
}

std::vector<Token> codeTokensOf(QStringView text, Language language)
{
    auto tokens = tokensOf(text, language);
    std::erase_if(tokens, [](const Token& token) { return token.kind == Token::Kind::Comment; });
    return tokens;
}

std::vector<std::size_t> closersOf(const std::vector<Token>& tokens)
{
    std::vector<std::size_t> closers(tokens.size());
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const auto& token = tokens[i];
        const bool isText = token.kind == Token::Kind::Text;
        const bool opens = token.is(u"(") || token.is(u"[") || token.is(u"{") || (isText && token.text.endsWith(u"${"));
        const bool closes =
            token.is(u")") || token.is(u"]") || token.is(u"}") || (isText && token.text.startsWith('}'));
        closers[i] = opens && !closes ? tokens.size() : i;
        if (opens && !closes) {
            open.push_back(i);
        } else if (closes && !opens && !open.empty()) {
            closers[open.back()] = i;
            open.pop_back();
        }
    }
    return closers;
}

bool isKeyword(QStringView word)
{
    static const auto keywords =
        QString("break case catch class const continue debugger default delete do else enum export extends false "
                "finally for function if import in instanceof let new null return static super switch this throw true "
                "try typeof var void while with yield")
            .split(' ');
    return keywords.contains(word);
}

QString quoted(QStringView text)
{
    QString literal('"');
    for (const auto c : text) {
        if (c == '"' || c == '\\' || !c.isPrint())
            literal += QString("\\u%1").arg(static_cast<int>(c.unicode()), 4, 16, QChar('0'));
        else
            literal += c;
    }
    return literal + '"';
}

} // namespace tensorscope
