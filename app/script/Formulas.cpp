#include "app/script/Formulas.h"

#include "app/script/FormulaFunctions.h"
#include "app/script/FormulaParser.h"

#include <QRegularExpression>

#include <algorithm>

namespace tensorscope {

namespace {

/// Whether what follows two slashes could be a divisor, as in Python's `x // 2`, rather than words.
bool readsAsDivisor(QStringView comment, const QStringList& known)
{
    const auto tokens = codeTokensOf(comment.sliced(2), Language::Formula);
    const auto isValue = [](const Token& token) { return token.kind != Token::Kind::Sign; };
    for (std::size_t i = 0; i < tokens.size() && !tokens[i].is(u";"); ++i) {
        const auto& token = tokens[i];
        const bool goesOn = i + 1 < tokens.size() && (tokens[i + 1].is(u"(") || tokens[i + 1].is(u"."));
        const bool isCode = known.contains(token.text) || (i > 0 && tokens[i - 1].is(u"."))
            || (goesOn && (token.is(u"torch") || token.is(u"math") || formulaFunctionNamed(token.text) != nullptr));
        const bool isProse =
            token.kind == Token::Kind::Text || (token.kind == Token::Kind::Word && token.text.size() > 2 && !isCode);
        if (isProse || token.is(u"=") || (i > 0 && isValue(token) && tokens[i - 1].kind == Token::Kind::Word))
            return false;
    }
    return !tokens.empty() && (isValue(tokens[0]) || QStringList{"(", "[", "-"}.contains(plainSign(tokens[0].text)));
}

void refuseFloorDivision(const std::vector<Token>& tokens)
{
    QStringList names;
    for (std::size_t i = 1; i < tokens.size(); ++i) {
        const auto& before = tokens[i - 1];
        if (before.kind == Token::Kind::Word && before.text.size() > 2 && !names.contains(before.text))
            names.push_back(before.text.toString());
        const bool endsValue =
            before.kind != Token::Kind::Sign || QStringList{")", "]", "'", "²", "ᵀ"}.contains(before.text);
        if (tokens[i].text.startsWith(u"//") && before.line == tokens[i].line && endsValue
            && readsAsDivisor(tokens[i].text, names))
            throw LineError(before.line, "“//” does not divide: write floor(a / b). For a comment here, use #.");
    }
}

/// Why a statement can only be Python; empty if it may be a formula.
QString whyPython(std::span<const Token> statement)
{
    // Each is sought in the statement's tokens, with a space after every one.
    static const std::pair<QRegularExpression, const char*> signs[]{
        {QRegularExpression(R"(^(import|from) \w)"), "need no import"},
        {QRegularExpression(R"(^(for|while) .* : |[^ ] for \w.* in )"), "have no loops"},
        {QRegularExpression(R"(^(if|elif|with|class) .* : |^(try|else) : $)"), "have no blocks"},
        {QRegularExpression(R"(^def \w+ \( (?!.* : return ))"), "have only functions of one line"},
        {QRegularExpression(R"(^print \( |^assert \w)"), "show every value without being asked"},
        {QRegularExpression(R"(\. (backward|grad|requires_grad_?|autograd) )"), "differentiate their last line"},
        {QRegularExpression(R"(\bnn \. [A-Z]\w|\. optim \. )"), "have no modules or optimisers"},
        {QRegularExpression(R"(^\w+ (\[ .* \] = |[-+*/] = ))"), "never change a value"}};
    QString text;
    for (const auto& token : statement)
        text += (token.kind == Token::Kind::Text ? QString('"') : token.text.toString()) + ' ';
    const auto* found = std::ranges::find_if(signs, [&](const auto& sign) { return text.contains(sign.first); });
    return found != std::end(signs) ? found->second : QString();
}

/// Whether a token on a new line belongs to the statement before it.
bool continuesStatement(const Token& first, const Token& before, const Token& next, int brackets, int parentheses)
{
    return brackets > 0 || (parentheses > 0 && (before.is(u",") || before.is(u"(") || next.is(u")")))
        || (first.is(u"def") && before.is(u":") && next.is(u"return"));
}

} // namespace

std::vector<std::span<const Token>> statementsOf(const std::vector<Token>& tokens)
{
    std::vector<std::span<const Token>> statements;
    for (auto first = tokens.begin(); first != tokens.end();) {
        auto last = first;
        for (int brackets = 0, parentheses = 0; last != tokens.end() && !last->is(u";"); ++last) {
            if (last != first && last->line != std::prev(last)->line
                && !continuesStatement(*first, *std::prev(last), *last, brackets, parentheses))
                break;
            brackets += last->is(u"[") ? 1 : last->is(u"]") ? -1 : 0;
            parentheses += last->is(u"(") ? 1 : last->is(u")") ? -1 : 0;
        }
        if (last != first)
            statements.emplace_back(first, last);
        first = last != tokens.end() && last->is(u";") ? last + 1 : last;
    }
    return statements;
}

std::optional<std::span<const Token>> plainNumbersIn(std::span<const Token> value)
{
    const auto call = value.subspan(value.size() > 2 && value[1].is(u".") ? 2 : 0);
    if (call.size() > 3 && (call[0].is(u"tensor") || call[0].is(u"array")) && call[1].is(u"(")) {
        const auto closers = closersOf({call.begin(), call.end()});
        if (closers[1] != call.size() - 1)
            return std::nullopt;
        auto end = std::size_t{2};
        while (end < closers[1] && !call[end].is(u","))
            end = closers[end] + 1;
        value = call.subspan(2, std::min(end, closers[1]) - 2);
    }
    const auto isComputed = [](const Token& token) {
        return (token.kind == Token::Kind::Word && !QStringList{"pi", "π", "e", "max", "min"}.contains(token.text))
            || token.kind == Token::Kind::Text
            || QStringList{".", ":", "<", ">", "<=", ">=", "==", "!=", "%"}.contains(plainSign(token.text));
    };
    return value.empty() || std::ranges::any_of(value, isComputed) ? std::nullopt : std::optional(value);
}

QString scriptOfFormulas(const QString& text)
{
    const auto tokens = codeTokensOf(text, Language::Formula);
    const auto statements = statementsOf(tokens);
    for (const auto statement : statements) {
        if (const auto reason = whyPython(statement); !reason.isEmpty())
            throw PythonInFormulas(statement.front().line, QString("This is Python. Formulas %1.").arg(reason));
    }
    refuseFloorDivision(tokensOf(text, Language::Formula));
    FormulaNames names;
    names.usesNumPy = std::ranges::adjacent_find(tokens, [](const Token& word, const Token& dot) {
        return (word.is(u"np") || word.is(u"numpy")) && dot.is(u".");
    }) != tokens.end();
    QString script;
    int line = 1;
    for (const auto statement : statements) {
        script += QString(statement.front().line - line, '\n');
        line = statement.front().line;
        script += scriptOfStatement(text, statement, names);
    }
    return script + " __formula.finish();";
}

QString withPythonImports(const QString& text)
{
    constexpr std::pair<const char*, const char*> imports[]{{"math", "import math"}, {"np", "import numpy as np"},
        {"torch", "import torch"}, {"F", "import torch.nn.functional as F"}, {"nn", "from torch import nn"}};
    QString lacking;
    for (const auto& [name, line] : imports) {
        const QRegularExpression use(QString(R"((?<![\w.])%1\.\w)").arg(name));
        const QRegularExpression binding(
            QString(R"(^\s*import %1\b(?!\S* as)|\bimport\b.*[ ,]%1\b(?!\.)|^%1 *=)").arg(name),
            QRegularExpression::MultilineOption);
        if (text.contains(use) && !text.contains(binding))
            lacking += QString(line) + '\n';
    }
    return lacking + text;
}

} // namespace tensorscope
