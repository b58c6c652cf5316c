#include "app/media/Latex.h"

#include "app/media/FormulaParts.h"
#include "app/media/LatexSymbols.h"

#include <QScopedValueRollback>

#include <algorithm>
#include <map>

namespace tensorscope {

namespace {

struct UnknownLatex : std::exception {};

class LatexReader {
public:
    explicit LatexReader(QStringView latex) : m_rest(latex) {}

    Typeset whole(double size, bool isDisplayed)
    {
        const auto rows = rowsOf({size, size, isDisplayed});
        if (!m_rest.isEmpty())
            throw UnknownLatex();
        if (rows.size() == 1 && rows[0].size() == 1)
            return padded(rows[0][0], size);
        return tabulated(rows, rows[0].size() > 1 ? Columns::Aligned : Columns::Centred, size);
    }

private:
    using Role = LatexSymbol::Role;
    enum class Face : std::uint8_t { Italic, Roman, Bold, BoldItalic, Blackboard, Calligraphic };

    struct Style {
        Style shrunk(double share) const { return {std::max(share * size, 0.62 * fullSize), fullSize, false, face}; }
        Style ofScript() const { return shrunk(0.72); }
        bool isScript() const { return size < 0.75 * fullSize; }

        double size = 0;
        double fullSize = 0;
        bool isDisplayed = false;
        Face face = Face::Italic;
    };

    struct Atom {
        Typeset box;
        Role role = Role::Ordinary;
        bool hasLimits = false; ///< whether its scripts go above and below
    };

    /// The next command with its backslash, or character; empty at the end.
    QStringView peek()
    {
        while (!m_rest.isEmpty() && m_rest.front().isSpace())
            m_rest = m_rest.sliced(1);
        if (m_rest.size() < 2 || (m_rest.front() != '\\' && !m_rest.front().isHighSurrogate()))
            return m_rest.left(1);
        qsizetype length = 2;
        while (m_rest[1].isLetter() && length < m_rest.size() && m_rest[length].isLetter())
            ++length;
        return m_rest.first(length);
    }

    QString take()
    {
        const auto token = peek();
        if (token.isEmpty())
            throw UnknownLatex();
        m_rest = m_rest.sliced(token.size());
        return token.toString();
    }

    bool takes(QStringView wanted) { return peek() == wanted && !take().isEmpty(); }

    void expect(QStringView wanted)
    {
        if (!takes(wanted))
            throw UnknownLatex();
    }

    /// What stands between braces, as it is.
    QString verbatim()
    {
        expect(u"{");
        QString text;
        while (!m_rest.startsWith('}')) {
            const bool isEscaped = m_rest.startsWith('\\');
            if (m_rest.size() < 2 || m_rest.startsWith('{') || (isEscaped && m_rest[1].isLetter()))
                throw UnknownLatex();
            text += m_rest[isEscaped ? 1 : 0];
            m_rest = m_rest.sliced(isEscaped ? 2 : 1);
        }
        expect(u"}");
        return text;
    }

    std::vector<std::vector<Typeset>> rowsOf(const Style& style)
    {
        std::vector<std::vector<Typeset>> rows{{row(style)}};
        for (;;) {
            if (takes(u"&"))
                rows.back().push_back(row(style));
            else if (!takes(u"\\\\") || peek().isEmpty() || peek() == u"\\end")
                return rows;
            else
                rows.push_back({row(style)});
        }
    }

    static double spaceBetween(std::optional<Role> before, const Atom& next, const Style& style)
    {
        const auto isNamed = [](Role role) { return role >= Role::Function; };
        if (next.role == Role::Relation || before == Role::Relation)
            return style.isScript() || before == next.role ? 0 : 0.28;
        if (next.role == Role::Binary || before == Role::Binary)
            return style.isScript() ? 0 : 0.22;
        if (!before || before == Role::Opening)
            return 0;
        return before == Role::Punctuation || isNamed(next.role) || (isNamed(*before) && next.role != Role::Opening)
            ? 0.17
            : 0;
    }

    /// Up to whatever ends a group, a cell or a bracket.
    Typeset row(Style style, QStringView closing = u"}")
    {
        Typeset result;
        std::optional<Role> before;
        for (auto next = peek(); !next.isEmpty() && next != closing && next != u"}" && next != u"&" && next != u"\\\\"
            && next != u"\\right" && next != u"\\end";
            next = peek()) {
            if (next == u"\\displaystyle" || next == u"\\textstyle") {
                style.isDisplayed = take() == "\\displaystyle";
                continue;
            }
            auto each = scripted(style);
            // A sign with nothing to its left is that of a number.
            if (each.role == Role::Binary && before != Role::Ordinary)
                each.role = Role::Ordinary;
            result.add(each.box, {result.width + spaceBetween(before, each, style) * style.size, 0});
            before = each.role;
        }
        return result;
    }

    Atom scripted(const Style& style)
    {
        auto base = peek() == u"^" || peek() == u"_" ? Atom() : atom(style);
        Typeset raised;
        Typeset lowered;
        for (;;) {
            if (takes(u"^"))
                raised.add(atom(style.ofScript()).box, {raised.width, 0});
            else if (takes(u"_"))
                lowered.add(atom(style.ofScript()).box, {lowered.width, 0});
            else if (takes(u"'"))
                base.box.add(inkOf("′", style.size), {base.box.width, 0});
            else if (peek() == u"\\limits" || peek() == u"\\nolimits")
                base.hasLimits = take() == "\\limits";
            else
                break;
        }
        if (raised.width + lowered.width > 0)
            base.box = base.hasLimits ? withLimits(base.box, raised, lowered, style.size)
                                      : withScripts(base.box, raised, lowered, style.size);
        return base;
    }

    static Atom atomOf(const LatexSymbol& symbol, const Style& style)
    {
        const auto& [text, role, isLetter] = symbol;
        if (role == Role::Large) {
            const auto sign = inkOf(text, (style.isDisplayed ? 1.35 : 1) * style.size);
            Typeset centred;
            centred.add(sign, {0, (sign.ascent - sign.descent) / 2 - mathAxis * style.size});
            return {centred, role, style.isDisplayed && text != "∫"};
        }
        const bool isCapital = text.size() == 1 && text[0] >= 'A' && text[0] <= 'Z';
        if (isCapital && (style.face == Face::Blackboard || style.face == Face::Calligraphic))
            return {
                inkOf((style.face == Face::Blackboard ? blackboardLetter : calligraphicLetter)(text[0]), style.size)};
        return {inkOf(text, style.size, isLetter && style.face != Face::Roman && style.face != Face::Bold,
                    style.face == Face::Bold || style.face == Face::BoldItalic),
            role, role == Role::Limited && style.isDisplayed};
    }

    Atom atom(const Style& style)
    {
        constexpr int deepest = 50;
        const QScopedValueRollback nesting(m_depth, m_depth + 1);
        const auto token = take();
        if (m_depth > deepest || QStringList{"}", "&", "^", "_", "\\"}.contains(token))
            throw UnknownLatex();
        if (token == "{") {
            auto group = row(style);
            expect(u"}");
            return {group};
        }
        if (token == "~")
            return command(" ", style);
        if (token.startsWith('\\'))
            return command(token.mid(1), style);
        return atomOf(token.size() == 1 ? latexSymbolOf(token[0]) : LatexSymbol{token}, style);
    }

    Atom command(const QString& name, Style style)
    {
        static const std::map<QString, double> spaces{
            {",", 0.17}, {":", 0.22}, {";", 0.28}, {" ", 0.3}, {"quad", 1}, {"qquad", 2}, {"!", 0}};
        static const std::map<QString, Face> faces{{"mathrm", Face::Roman}, {"mathsf", Face::Roman},
            {"mathtt", Face::Roman}, {"mathit", Face::Italic}, {"mathbf", Face::Bold}, {"bm", Face::BoldItalic},
            {"boldsymbol", Face::BoldItalic}, {"mathbb", Face::Blackboard}, {"mathcal", Face::Calligraphic}};
        static const std::map<QString, QString> accents{{"hat", "ˆ"}, {"widehat", "ˆ"}, {"tilde", "˜"},
            {"widetilde", "˜"}, {"dot", "˙"}, {"ddot", "¨"}, {"vec", "→"}, {"bar", ""}, {"overline", ""}};
        if (const auto symbol = latexSymbolNamed(name))
            return atomOf(*symbol, style);
        if (spaces.contains(name))
            return {{.width = spaces.at(name) * style.size}};
        if (accents.contains(name))
            return {accented(atom(style).box, accents.at(name), style.size)};
        if (faces.contains(name)) {
            style.face = faces.at(name);
            return {atom(style).box};
        }
        if (QStringList{"text", "textrm", "textbf", "textit", "texttt", "mbox"}.contains(name))
            return {inkOf(verbatim(), style.size, name == "textit", name == "textbf")};
        if (name == "operatorname") {
            const bool hasLimits = takes(u"*") && style.isDisplayed;
            style.face = Face::Roman;
            return {atom(style).box, Role::Function, hasLimits};
        }
        return structure(name, style);
    }

    Atom structure(const QString& name, const Style& style)
    {
        if (name == "frac" || name == "dfrac" || name == "tfrac") {
            const auto inner = style.shrunk(name == "dfrac" || (name == "frac" && style.isDisplayed) ? 1 : 0.8);
            const auto above = padded(atom(inner).box, inner.size);
            return {fractionOf(above, padded(atom(inner).box, 0.9 * inner.size), style.size)};
        }
        if (name == "binom") {
            const auto above = atom(style).box;
            return {
                bracketed("(", tabulated({{above}, {atom(style).box}}, Columns::Centred, style.size), ")", style.size)};
        }
        if (name == "sqrt")
            return {root(style)};
        if (name == "underline" || name == "underbrace")
            return {
                underlined(atom(style).box, name == "underbrace", style.size), Role::Ordinary, name == "underbrace"};
        if (name == "overset" || name == "stackrel" || name == "underset") {
            const auto small = atom(style.ofScript()).box;
            auto base = atom(style);
            base.box = name == "underset" ? withLimits(base.box, {}, small, style.size)
                                          : withLimits(base.box, small, {}, style.size);
            return base;
        }
        if (name == "left") {
            const auto opening = delimiter();
            const auto inner = row(style);
            expect(u"\\right");
            return {bracketed(opening, inner, delimiter(), style.size)};
        }
        if (name == "middle" || name.toLower().startsWith("big"))
            return sizedDelimiter(name, style);
        if (name == "begin")
            return {environment(style)};
        throw UnknownLatex();
    }

    Typeset root(const Style& style)
    {
        Typeset result;
        if (takes(u"[")) {
            result.add(row(style.shrunk(0.5), u"]"), {0, -0.45 * style.size});
            expect(u"]");
        }
        auto inner = padded(atom(style).box, style.size);
        inner.ascent += 0.06 * style.size;
        result.add(rootOf(inner, style.size), {std::max(0.0, result.width - 0.3 * style.size), 0});
        return result;
    }

    /// Empty for the dot, which stands for none.
    QString delimiter()
    {
        const auto token = take();
        const auto sign = token.startsWith('\\') ? latexSymbolNamed(token.mid(1)).value_or(LatexSymbol()).text : token;
        if (sign.size() != 1 || !QStringView(u".()[]{}|‖/⟨⟩⌊⌋⌈⌉").contains(sign))
            throw UnknownLatex();
        return sign == "." ? QString() : sign;
    }

    Atom sizedDelimiter(const QString& name, const Style& style)
    {
        static const std::map<QString, double> heights{
            {"middle", 0.9}, {"big", 1.2}, {"Big", 1.7}, {"bigg", 2.2}, {"Bigg", 2.7}};
        const auto found = heights.find(name.endsWith('l') || name.endsWith('r') ? name.chopped(1) : name);
        if (found == heights.end())
            throw UnknownLatex();
        const Typeset strut{.ascent = (mathAxis + found->second / 2) * style.size};
        const auto sign = delimiter();
        return {bracketed(sign, strut, {}, style.size), sign == "(" || sign == "[" ? Role::Opening : Role::Ordinary};
    }

    Typeset environment(Style style)
    {
        struct Kind {
            Columns columns;
            QString opening;
            QString closing;
        };
        static const std::map<QString, Kind> kinds{{"matrix", {Columns::Centred}}, {"array", {Columns::Centred}},
            {"pmatrix", {Columns::Centred, "(", ")"}}, {"bmatrix", {Columns::Centred, "[", "]"}},
            {"Bmatrix", {Columns::Centred, "{", "}"}}, {"vmatrix", {Columns::Centred, "|", "|"}},
            {"cases", {Columns::Left, "{"}}, {"aligned", {Columns::Aligned}}, {"align", {Columns::Aligned}},
            {"split", {Columns::Aligned}}, {"gathered", {Columns::Centred}}, {"equation", {Columns::Centred}}};
        const auto name = verbatim();
        const auto kind = kinds.find(name.endsWith('*') ? name.chopped(1) : name);
        if (kind == kinds.end() || (name == "array" && verbatim().contains('|')))
            throw UnknownLatex();
        const auto& [columns, opening, closing] = kind->second;
        style.isDisplayed = style.isDisplayed && opening.isEmpty();
        const auto rows = rowsOf(style);
        expect(u"\\end");
        if (verbatim() != name)
            throw UnknownLatex();
        return bracketed(opening, tabulated(rows, columns, style.size), closing, style.size);
    }

    QStringView m_rest;
    int m_depth = 0;
};

} // namespace

std::optional<Typeset> typesetLatex(QStringView latex, double size, bool isDisplayed)
{
    constexpr qsizetype longest = 10'000;
    try {
        return latex.size() <= longest ? std::optional(LatexReader(latex).whole(size, isDisplayed)) : std::nullopt;
    } catch (const UnknownLatex&) {
        return std::nullopt;
    }
}

} // namespace tensorscope
