#include "app/script/ControlText.h"

#include "app/desktop/Strings.h"
#include "app/script/Formulas.h"

#include <fmt/format.h>

#include <QSet>

#include <algorithm>

namespace tensorscope {

namespace {

using TokenSpan = std::span<const Token>;

struct TextEdit {
    qsizetype start;
    qsizetype end;
    QString text;
};

/// They must be in order, and not overlap.
QString edited(QString text, const std::vector<TextEdit>& edits)
{
    for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit)
        text.replace(edit->start, edit->end - edit->start, edit->text);
    return text;
}

/// In the fewest digits that give the same number.
QString cellLiteral(const Control& control, double value)
{
    return toQt(
        control.isTensor ? fmt::format("{}", static_cast<float>(value) + 0.0F) : fmt::format("{}", value + 0.0));
}

QString literalOf(const Control& control)
{
    const auto& shape = control.value.shape();
    QStringList rows;
    QStringList cells;
    for (const auto value : control.value.toDoubles()) {
        cells.push_back(cellLiteral(control, value));
        if (!shape.empty() && cells.size() == shape.back())
            rows.push_back('[' + std::exchange(cells, {}).join(", ") + ']');
    }
    return shape.empty() ? cells.front() : shape.size() == 1 ? rows.front() : '[' + rows.join(", ") + ']';
}

/// Changes the numbers that differ. Nothing unless the tokens are as many plain numbers as the control has, in
/// brackets.
std::optional<std::vector<TextEdit>> editsOfLiteral(TokenSpan tokens, const Control& control)
{
    std::vector<TextEdit> edits;
    std::int64_t cell = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].is(u"[") || tokens[i].is(u"]") || tokens[i].is(u","))
            continue;
        const auto start = tokens[i].start;
        const bool isNegative = tokens[i].is(u"-") || tokens[i].is(u"−");
        i += isNegative ? 1 : 0;
        if (i == tokens.size() || tokens[i].kind != Token::Kind::Number || cell == control.value.size()
            || (i + 1 < tokens.size() && !tokens[i + 1].is(u"]") && !tokens[i + 1].is(u",")))
            return std::nullopt;
        const auto wanted = cellLiteral(control, control.value.at(cell++));
        if (cellLiteral(control, tokens[i].text.toDouble() * (isNegative ? -1 : 1)) != wanted)
            edits.push_back({start, tokens[i].end(), wanted});
    }
    return cell == control.value.size() ? std::optional(edits) : std::nullopt;
}

QString withValueReplaced(const QString& text, TokenSpan value, const Control& control)
{
    return edited(text,
        editsOfLiteral(value, control)
            .value_or(std::vector<TextEdit>{{value.front().start, value.back().end(), literalOf(control)}}));
}

bool definesName(TokenSpan statement, const QString& name)
{
    return statement.size() > 2 && statement[0].is(name) && (statement[1].is(u"=") || statement[1].is(u":"));
}

/// All get their lines at once, and so keep their order and the shapes that they suggested to each other.
QString withFreeVariablesDefined(const QString& text, const std::vector<Control>& controls)
{
    const auto tokens = codeTokensOf(text, Language::Formula);
    std::vector<TextEdit> edits;
    const auto statements = statementsOf(tokens);
    QSet<QString> seen;
    for (const auto statement : statements) {
        if (definesName(statement, statement.front().text.toString()))
            seen.insert(statement.front().text.toString());
    }
    for (const auto statement : statements) {
        for (const auto& control : controls) {
            if (seen.contains(control.name)
                || std::ranges::none_of(statement, [&](const Token& token) { return token.is(control.name); }))
                continue;
            seen.insert(control.name);
            const auto place = statement.front().start;
            edits.push_back({place, place, control.name + " = " + literalOf(control) + '\n'});
        }
    }
    return edited(text, edits);
}

QString withFormulaValue(const QString& text, const Control& control)
{
    const auto tokens = codeTokensOf(text, Language::Formula);
    for (const auto statement : statementsOf(tokens)) {
        if (!definesName(statement, control.name))
            continue;
        if (statement[1].is(u":"))
            return edited(text, {{statement[0].end(), statement.back().end(), " = " + literalOf(control)}});
        // The controls are those of the last run, and the line may have become a computation since.
        if (const auto numbers = plainNumbersIn(statement.subspan(2)))
            return withValueReplaced(text, *numbers, control);
    }
    return text;
}

/// Finds where a script gives a control its value.
class ScriptValues {
public:
    explicit ScriptValues(const QString& text)
        : m_text(text), m_tokens(codeTokensOf(text, Language::JavaScript)), m_closers(closersOf(m_tokens))
    {
    }

    QString with(const Control& control) const
    {
        if (const auto calls = callsOf(u"overrideValue", control.name); !calls.empty() && calls.back().size() == 2)
            return withValueReplaced(m_text, calls.back()[1], control);
        const auto calls = callsOf(control.isTensor ? u"variable" : u"slider", control.name);
        if (const auto edits = calls.size() == 1 ? editsOfCall(calls.front(), control) : std::nullopt)
            return edited(m_text, *edits);
        const auto top = m_text.startsWith("#!") ? m_text.indexOf('\n') + 1 : 0;
        return edited(
            m_text, {{top, top, QString("overrideValue(%1, %2);\n").arg(quoted(control.name), literalOf(control))}});
    }

private:
    /// What stands between the commas of a bracket.
    std::vector<TokenSpan> itemsIn(const Token& bracket) const
    {
        const auto opener = static_cast<std::size_t>(&bracket - m_tokens.data());
        std::vector<TokenSpan> items;
        if (m_closers[opener] == m_tokens.size())
            return items;
        for (auto first = opener + 1, i = first; i <= m_closers[opener]; i = m_closers[i] + 1) {
            if (i < m_closers[opener] && !m_tokens[i].is(u","))
                continue;
            if (i > first)
                items.push_back(TokenSpan(m_tokens).subspan(first, i - first));
            first = i + 1;
        }
        return items;
    }

    /// The arguments of each call whose first is this name, as a literal.
    std::vector<std::vector<TokenSpan>> callsOf(QStringView function, const QString& name) const
    {
        std::vector<std::vector<TokenSpan>> calls;
        for (std::size_t i = 0; i + 2 < m_tokens.size(); ++i) {
            const auto& literal = m_tokens[i + 2];
            if (!m_tokens[i].is(function) || !m_tokens[i + 1].is(u"(") || literal.kind != Token::Kind::Text
                || literal.text.mid(1, literal.text.size() - 2) != name)
                continue;
            if (auto arguments = itemsIn(m_tokens[i + 1]); !arguments.empty() && arguments.front().size() == 1)
                calls.push_back(std::move(arguments));
        }
        return calls;
    }

    std::optional<std::vector<TextEdit>> editsOfCall(
        const std::vector<TokenSpan>& arguments, const Control& control) const
    {
        const auto after = [](const Token& token, const QString& text) {
            return std::vector<TextEdit>{{token.end(), token.end(), text}};
        };
        if (arguments.size() == 1)
            return after(arguments[0].back(), ", " + literalOf(control));
        const auto given = arguments[1];
        if (given.size() > 3 && given[0].is(u"tensor") && given[1].is(u"("))
            return editsOfLiteral(given.subspan(2, given.size() - 3), control);
        if (!given.front().is(u"{"))
            return editsOfLiteral(given, control);
        const auto options = itemsIn(given.front());
        for (const auto option : options) {
            if (option.front().text.contains(u"value"))
                return option.size() > 2 ? editsOfLiteral(option.subspan(2), control) : std::nullopt;
        }
        return after(given.front(), "value: " + literalOf(control) + (options.empty() ? "" : ", "));
    }

    const QString& m_text;
    std::vector<Token> m_tokens;
    std::vector<std::size_t> m_closers;
};

} // namespace

QString withControlValues(
    QString text, Language language, const std::vector<Control>& controls, const QStringList& moved)
{
    if (language == Language::Formula)
        text = withFreeVariablesDefined(text, controls);
    for (const auto& control : controls) {
        if (moved.contains(control.name))
            text = language == Language::Formula ? withFormulaValue(text, control) : ScriptValues(text).with(control);
    }
    return text;
}

} // namespace tensorscope
