#include "app/script/JoinedText.h"

#include "app/script/Tokens.h"

#include <QStringList>

#include <algorithm>

namespace tensorscope {

namespace {

class JoinFinder {
public:
    explicit JoinFinder(const QString& source)
        : m_tokens(codeTokensOf(source, Language::JavaScript)), m_closers(closersOf(m_tokens))
    {
    }

    /// What to insert at which place, in order.
    std::vector<std::pair<qsizetype, QStringView>> insertions()
    {
        static const QStringList beforeExpression{
            "(", "[", "{", ",", ";", ":", "?", "=", "+=", "=>", "return", "throw"};
        for (std::size_t i = 0; i + 1 < m_tokens.size(); ++i) {
            if (at(i).text.startsWith('`') && (i == 0 || !isTag(at(i - 1))))
                readTemplate(i);
            const bool opensExpression =
                at(i).kind == Token::Kind::Text ? at(i).text.endsWith(u"${") : beforeExpression.contains(at(i).text);
            if (opensExpression)
                readSum(i + 1);
        }
        std::ranges::stable_sort(m_insertions, {}, [](const auto& each) { return each.first; });
        return std::move(m_insertions);
    }

private:
    Token at(std::size_t index) const { return index < m_tokens.size() ? m_tokens[index] : Token(); }
    bool isString(std::size_t i) const { return at(i).kind == Token::Kind::Text && !at(i).text.startsWith('/'); }

    static bool isTag(const Token& token)
    {
        return token.kind == Token::Kind::Word || token.is(u")") || token.is(u"]");
    }

    /// The engine joins a template's parts with `+` too.
    void readTemplate(std::size_t first)
    {
        const auto last = m_closers[first];
        for (auto i = first; first < last && last < m_tokens.size() && i <= last;
            i = i == first ? i + 1 : m_closers[i] + 1) {
            const bool continues = at(i).kind == Token::Kind::Text && at(i).text.startsWith('}');
            if (continues)
                m_insertions.emplace_back(at(i).start, u"))");
            if (i == first || (continues && i < last))
                m_insertions.emplace_back(at(i).end(), u"__named.text((");
        }
    }

    /// The place after a name, a literal or a bracket, with its members, indices and calls; `i` if none begins there.
    std::size_t endOfOperand(std::size_t i) const
    {
        if (i >= m_tokens.size() || (at(i).kind == Token::Kind::Sign && !at(i).is(u"(") && !at(i).is(u"["))
            || (at(i).kind == Token::Kind::Keyword && !at(i).is(u"this")))
            return i;
        for (i = m_closers[i] + 1; at(i).is(u".") || at(i).is(u"(") || at(i).is(u"[");)
            i = at(i).is(u".") ? i + 2 : m_closers[i] + 1;
        return i;
    }

    /// Whether an operand that ends here is a whole term of its sum.
    bool endsTerm(std::size_t i) const
    {
        static const QStringList tighter{"*", "/", "%", "**", "++", "--", "?"};
        return i <= m_tokens.size() && !at(i).text.startsWith('`') && !tighter.contains(at(i).text);
    }

    void readSum(std::size_t first)
    {
        bool isText = false;
        for (auto i = first;;) {
            auto end = endOfOperand(i);
            if (end == i)
                return;
            const bool isLiteral = isString(i) && end == m_closers[i] + 1;
            const bool precedesText = i == first && at(end).is(u"+") && isString(end + 1)
                && endOfOperand(end + 1) == m_closers[end + 1] + 1 && endsTerm(m_closers[end + 1] + 1);
            if (!isLiteral && endsTerm(end) && (isText || precedesText)) {
                m_insertions.emplace_back(at(i).start, u" __named.text(");
                m_insertions.emplace_back(at(end - 1).end(), u")");
            }
            isText = isText || (isLiteral && endsTerm(end));
            while (at(end).is(u"*") || at(end).is(u"/") || at(end).is(u"%") || at(end).is(u"**"))
                end = endOfOperand(end + 1);
            if (!at(end).is(u"+"))
                return;
            i = end + 1;
        }
    }

    std::vector<Token> m_tokens;
    std::vector<std::size_t> m_closers;
    std::vector<std::pair<qsizetype, QStringView>> m_insertions;
};

} // namespace

QString withJoinedTextMarked(const QString& source)
{
    QString marked;
    qsizetype copied = 0;
    for (const auto& [place, text] : JoinFinder(source).insertions()) {
        marked.append(QStringView(source).sliced(copied, place - copied)).append(text);
        copied = place;
    }
    return marked + source.sliced(copied);
}

} // namespace tensorscope
