#include "app/script/Rewriting.h"

#include "app/script/JoinedText.h"
#include "app/script/Tokens.h"

#include <QStringList>

#include <algorithm>
#include <map>

namespace tensorscope {

namespace {

class Rewriter {
public:
    Rewriter(const QString& source, std::vector<Assignment>& assignments)
        : m_source(source), m_tokens(codeTokensOf(source, Language::JavaScript)), m_closers(closersOf(m_tokens)),
          m_assignments(assignments)
    {
        if (source.startsWith("#!"))
            m_copied = source.contains('\n') ? source.indexOf('\n') : source.size();
    }

    QString result()
    {
        for (std::size_t i = 0; i < m_tokens.size(); ++i) {
            if (at(i).is(u"constructor") && at(i + 1).is(u"("))
                mendConstructor(i);
            if (const auto edit = m_edits.find(i); edit != m_edits.end())
                replace(i, i, edit->second);
            else if (at(i).kind == Token::Kind::Keyword && at(i).is(u"import"))
                i = rewriteImport(i);
            else if (at(i).kind == Token::Kind::Keyword && at(i).is(u"export"))
                i = rewriteExport(i);
            else if (at(i).kind == Token::Kind::Word && at(i + 1).is(u"="))
                rewriteAssignment(i);
            else if (at(i).is(u"+=") && (at(i + 1).kind == Token::Kind::Word || at(i + 1).is(u"this")))
                replace(i, i, "+= __named.addend =");
        }
        return m_result + m_source.mid(m_copied) + '\n' + m_exports;
    }

private:
    Token at(std::size_t index) const { return index < m_tokens.size() ? m_tokens[index] : Token(); }

    void replace(std::size_t first, std::size_t last, const QString& text)
    {
        const auto gone = m_source.mid(at(first).start, at(last).end() - at(first).start);
        m_result += m_source.mid(m_copied, at(first).start - m_copied) + text + QString(gone.count('\n'), '\n');
        m_copied = at(last).end();
    }

    /// The bracket that closes the one at a place, or the end.
    std::size_t closerOf(std::size_t i) const { return i < m_closers.size() ? m_closers[i] : i; }

    /// In Qt 6.4, an arrow function in a derived class's constructor finds no `this`. So it gets a variable.
    void mendConstructor(std::size_t name)
    {
        const auto body = closerOf(name + 1) + 1;
        bool hasThis = false;
        for (auto i = body + 1, end = closerOf(body); at(body).is(u"{") && i < end; ++i) {
            if (at(i).is(u"super") && at(i + 1).is(u"(")) {
                m_edits[body] = "{ let __this;";
                m_edits[i = closerOf(i + 1)] = "), __this = this";
                hasThis = true;
            } else if (hasThis && at(i).kind == Token::Kind::Keyword && at(i).is(u"this")) {
                m_edits[i] = "__this";
            } else if ((at(i).kind == Token::Kind::Word || at(i).is(u"function")) && at(i + 1).is(u"(")) {
                // A function or a method has a `this` of its own.
                if (const auto next = closerOf(i + 1) + 1; at(next).is(u"{"))
                    i = closerOf(next);
            }
        }
    }

    void rewriteAssignment(std::size_t name)
    {
        // A function or a class takes its own name from the assignment, and is no tensor.
        if (const auto value = at(name + 2); value.is(u"function") || value.is(u"class") || value.is(u"{"))
            return;
        // A second name for a tensor leaves it its first.
        if (const auto next = at(name + 3); at(name + 2).kind == Token::Kind::Word && (next.is(u";") || next.is(u",")))
            return;
        replace(name + 1, name + 1, QString("= __named.n%1 =").arg(m_assignments.size()));
        m_assignments.push_back({at(name).text.toString(), at(name).line});
    }

    /// Reads `{a, b as c}` as pairs of names, and moves past it.
    std::vector<std::pair<QString, QString>> namesAt(std::size_t& i) const
    {
        std::vector<std::pair<QString, QString>> names;
        for (++i; at(i).kind == Token::Kind::Word || at(i).is(u"default"); i += at(i).is(u",") ? 1 : 0) {
            const auto second = at(i + 1).is(u"as") ? i + 2 : i;
            names.emplace_back(at(i).text.toString(), at(second).text.toString());
            i = second + 1;
        }
        i += at(i).is(u"}") ? 1 : m_tokens.size();
        return names;
    }

    std::size_t rewriteImport(std::size_t first)
    {
        std::vector<std::pair<QString, QString>> names;
        auto i = first + 1;
        if (at(i).kind == Token::Kind::Word) {
            names.emplace_back("default", at(i).text.toString());
            i += at(i + 1).is(u",") ? 2 : 1;
        }
        if (at(i).is(u"*") && at(i + 1).is(u"as")) {
            names.emplace_back("*", at(i + 2).text.toString());
            i += 3;
        } else if (at(i).is(u"{")) {
            std::ranges::copy(namesAt(i), std::back_inserter(names));
        }
        i += at(i).is(u"from") ? 1 : 0;
        if (at(i).kind != Token::Kind::Text)
            return first;
        auto text = QString("__import(%1);").arg(at(i).text);
        for (const auto& [theirs, ours] : names)
            text += QString(" const %1 = __import(%2, %3);").arg(ours, at(i).text, quoted(theirs));
        replace(first, i, text);
        return i;
    }

    std::size_t rewriteExport(std::size_t first)
    {
        const auto offer = [&](const QString& ours, const QString& theirs) {
            m_exports += QString("; __exports[%1] = %2").arg(quoted(theirs), ours);
        };
        auto i = first + 1;
        if (at(i).is(u"{")) {
            const auto names = namesAt(i);
            if (i > m_tokens.size() || at(i).is(u"from"))
                return first;
            for (const auto& [ours, theirs] : names)
                offer(ours, theirs);
            replace(first, i - 1, {});
            return i - 1;
        }
        const bool isDefault = at(i).is(u"default");
        i += isDefault ? 1 : 0;
        const auto name = at(i + 1).is(u"*") ? at(i + 2) : at(i + 1);
        const bool declares = name.kind == Token::Kind::Word
            && QStringList{"const", "let", "var", "function", "class"}.contains(at(i).text);
        if (declares)
            offer(name.text.toString(), isDefault ? "default" : name.text.toString());
        if (declares || isDefault)
            replace(first, i - 1, declares ? "" : "__exports.default =");
        return i - 1;
    }

    const QString& m_source;
    std::vector<Token> m_tokens;
    std::vector<std::size_t> m_closers;
    std::vector<Assignment>& m_assignments;
    std::map<std::size_t, QString> m_edits; ///< by token
    QString m_result;
    qsizetype m_copied = 0;
    QString m_exports;
};

} // namespace

QString rewritten(const QString& source, std::vector<Assignment>& assignments)
{
    const auto marked = withJoinedTextMarked(source);
    return Rewriter(marked, assignments).result();
}

} // namespace tensorscope
