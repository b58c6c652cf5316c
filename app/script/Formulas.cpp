#include "app/script/Formulas.h"

#include <QStringList>

#include <algorithm>

namespace tensorscope {

namespace {

// clang-format off
constexpr FormulaFunction functionTable[]{
    {u"abs", u"x", u"The magnitude."},
    {u"cos", u"x", u"The cosine."},
    {u"crossentropy", u"scores, class", u"Minus the logarithm of the softmax's share for a class, counted from 0."},
    {u"detach", u"x", u"The same value, through which no gradient passes."},
    {u"dot", u"a, b", u"The sum of the products of two vectors."},
    {u"exp", u"x", u"e to the power of x."},
    {u"floor", u"x", u"Rounded down."},
    {u"gelu", u"x", u"x times the normal distribution function of x."},
    {u"ln", u"x", u"The natural logarithm."},
    {u"log", u"x", u"The natural logarithm."},
    {u"max", u"a, b?", u"The greater of two, or the greatest element of one."},
    {u"mean", u"x, axis?", u"The mean of all elements, or along an axis."},
    {u"min", u"a, b?", u"The lesser of two, or the least element of one."},
    {u"norm", u"x", u"The Euclidean length."},
    {u"relu", u"x", u"x where it is positive, else 0."},
    {u"sigmoid", u"x", u"1 / (1 + exp(-x))."},
    {u"sin", u"x", u"The sine."},
    {u"softmax", u"x", u"Shares that add up to 1 along the last axis."},
    {u"softplus", u"x", u"log(1 + exp(x))."},
    {u"sqrt", u"x", u"The square root."},
    {u"sum", u"x, axis?", u"The sum of all elements, or along an axis."},
    {u"tan", u"x", u"The tangent."},
    {u"tanh", u"x", u"The hyperbolic tangent."},
    {u"transpose", u"A", u"Rows become columns; also written A' or A.T."},
};
// clang-format on

/// A sign as the keyboard has it.
QString plainSign(QStringView sign)
{
    const auto index = QStringList{"−", "–", "×", "·", "⋅", "÷", "**"}.indexOf(sign);
    return index < 0 ? sign.toString() : QString("--***/^"[index]);
}

/// Reads one line by recursive descent.
class LineParser {
public:
    LineParser(const QString& text, std::span<const Token> tokens, QStringList& known)
        : m_text(text), m_tokens(tokens), m_known(known)
    {
    }

    QString statement()
    {
        const bool isNamed = m_tokens.front().kind == Token::Kind::Word && (signAt(1) == "=" || signAt(1) == ":");
        const auto name = isNamed ? m_tokens.front().text.toString() : QString();
        m_at = isNamed ? 2 : 0;
        const auto value = isNamed && signAt(1) == ":" ? declaredShape() : sum();
        if (m_at < m_tokens.size())
            refuse(signAt(m_at) == "=" ? "Only one name can stand before “=”." : unexpected());
        if (!isNamed)
            return m_declarations + "__formula.result(" + value + ");";
        if (m_known.contains(name))
            refuse(
                QString("%1 has been used already. Define it first, or give this value a name of its own.").arg(name));
        m_known.push_back(name);
        return m_declarations
            + QString("const %1 = __formula.define(%2, %3);").arg(variable(name), quoted(name), value);
    }

private:
    [[noreturn]] void refuse(const QString& message) const { throw LineError(m_tokens.front().line, message); }

    static QString variable(const QString& name)
    {
        return isKeyword(name) || name.startsWith("__") ? name + '$' : name;
    }

    QString signAt(std::size_t i) const
    {
        return i < m_tokens.size() && m_tokens[i].kind == Token::Kind::Sign ? plainSign(m_tokens[i].text) : QString();
    }

    bool take(const QString& sign) { return signAt(m_at) == sign && ++m_at > 0; }

    QString unexpected() const
    {
        if (m_at >= m_tokens.size())
            return QString("Something is missing after “%1”.").arg(m_tokens.back().text);
        const auto& token = m_tokens[m_at];
        if (token.kind != Token::Kind::Sign || token.is(u"("))
            return QString("An operator is missing before “%1”; a product is written with *.").arg(token.text);
        return QString("“%1” does not belong here.").arg(token.text);
    }

    void close(const QString& bracket)
    {
        if (!take(bracket))
            refuse(m_at < m_tokens.size() ? unexpected() : QString("A “%1” is missing.").arg(bracket));
    }

    /// A call that names its result by the text from a token up to here.
    QString operation(QStringView name, std::size_t first, const QStringList& operands)
    {
        if (++m_operations > deepestFormula)
            refuse(QString("A line can have at most %1 operators.").arg(deepestFormula));
        auto label = m_text.mid(m_tokens[first].start, m_tokens[m_at - 1].end() - m_tokens[first].start);
        label.replace("**", "^").replace('/', "÷").replace('*', "·").replace('-', "−");
        return QString("__formula.apply(%1, %2, [%3])").arg(quoted(name), quoted(label), operands.join(", "));
    }

    QString sum()
    {
        const auto first = m_at;
        auto left = product();
        for (auto sign = signAt(m_at); take("+") || take("-"); sign = signAt(m_at))
            left = operation(sign, first, {left, product()});
        return left;
    }

    QString product()
    {
        const auto first = m_at;
        auto left = signedPower();
        for (;;) {
            // "2x" and "3(a + b)" are products, as in a book.
            const bool isImplied = m_at < m_tokens.size() && m_tokens[m_at - 1].kind == Token::Kind::Number
                && (m_tokens[m_at].kind == Token::Kind::Word || signAt(m_at) == "(");
            if (isImplied && m_tokens[m_at].text.startsWith('_'))
                refuse("A number is written without “_”.");
            // Between vectors these signs have another meaning, which only the shapes can show.
            const bool isBookish = signAt(m_at) == "*" && !m_tokens[m_at].is(u"*");
            const auto sign = isImplied ? "*" : !isBookish ? signAt(m_at) : m_tokens[m_at].is(u"×") ? "×" : "·";
            if (!isImplied && !take("*") && !take("/") && !take("@"))
                return left;
            left = operation(sign, first, {left, signedPower()});
        }
    }

    QString signedPower()
    {
        if (++m_depth > deepestFormula)
            refuse(QString("Brackets and signs can nest at most %1 deep.").arg(deepestFormula));
        const auto first = m_at;
        QString value;
        if (take("-")) {
            value = operation(u"neg", first, {signedPower()});
        } else if (take("+")) {
            value = signedPower();
        } else {
            value = withSuffixes();
            value = signAt(m_at) == "^" ? power(first, value) : value;
        }
        --m_depth;
        return value;
    }

    QString power(std::size_t first, const QString& base)
    {
        const auto sign = m_tokens[m_at++].text;
        const auto exponent = m_at + (signAt(m_at) == "(" && signAt(m_at + 2) == ")" ? 1 : 0);
        if (exponent < m_tokens.size() && m_tokens[exponent].is(u"T") && !m_known.contains("T"))
            refuse("The transpose is written A' or A.T. For a power, define T first.");
        return operation(sign, first, {base, signedPower()});
    }

    QString withSuffixes()
    {
        const auto first = m_at;
        for (auto value = primary();;) {
            if (signAt(m_at) == "." && m_at + 1 < m_tokens.size() && m_tokens[m_at + 1].is(u"T")) {
                m_at += 2;
                value = operation(u"transpose", first, {value});
            } else if (take("'") || take("ᵀ")) {
                value = operation(u"transpose", first, {value});
            } else if (take("²")) {
                value = operation(u"^", first, {value, "2"});
            } else if (take("[")) {
                value = operation(u"at", first, QStringList{value} + listUpTo("]"));
            } else {
                return value;
            }
        }
    }

    QStringList listUpTo(const QString& bracket)
    {
        QStringList items{sum()};
        while (take(","))
            items.push_back(sum());
        close(bracket);
        return items;
    }

    QString primary()
    {
        if (take("(")) {
            const auto inner = sum();
            close(")");
            return inner;
        }
        if (take("["))
            return '[' + listUpTo("]").join(", ") + ']';
        if (m_at >= m_tokens.size() || m_tokens[m_at].kind == Token::Kind::Sign)
            refuse(unexpected());
        const auto& token = m_tokens[m_at++];
        if (token.kind == Token::Kind::Number)
            return QString("(+%1)").arg(quoted(token.text));
        return signAt(m_at) == "(" ? call(token.text) : mention(token.text.toString());
    }

    QString call(QStringView name)
    {
        const auto first = m_at++ - 1;
        const auto* function = std::ranges::find(functionTable, name, &FormulaFunction::name);
        if (function == std::end(functionTable))
            refuse(QString("There is no function %1. For a product, write %1 * (…).").arg(name));
        const auto arguments = listUpTo(")");
        const auto most = function->parameters.count(',') + 1;
        if (arguments.size() > most || arguments.size() < most - function->parameters.count('?'))
            refuse(QString("It is written %1(%2).").arg(name, function->parameters));
        return operation(name, first, arguments);
    }

    QString mention(const QString& name)
    {
        if (m_known.contains(name))
            return variable(name);
        if (name == "pi" || name == "π")
            return "3.141592653589793";
        if (name == "e" && signAt(m_at) == "^")
            return "2.718281828459045";
        if (std::ranges::count(functionTable, name, &FormulaFunction::name) > 0)
            refuse(QString("%1 is a function, and needs brackets: %1(x).").arg(name));
        if (QStringList{"inf", "infinity", "nan"}.contains(name, Qt::CaseInsensitive))
            refuse(QString("A formula has no constant %1. Write a finite number, or define it first.").arg(name));
        m_known.push_back(name);
        m_declarations += QString("const %1 = __formula.free(%2); ").arg(variable(name), quoted(name));
        return variable(name);
    }

    /// The "3x2" of `W: 3x2`.
    QString declaredShape()
    {
        QString text;
        for (; m_at < m_tokens.size(); ++m_at)
            text += m_tokens[m_at].text;
        QStringList sizes;
        for (const auto& size : text.replace("×", "x").replace('*', 'x').split('x')) {
            if (size.toInt() < 1)
                refuse("A shape is written as in W: 3x2.");
            sizes.push_back(QString::number(size.toInt()));
        }
        return QString("{shape: [%1]}").arg(sizes.join(", "));
    }

    const QString& m_text;
    std::span<const Token> m_tokens;
    QStringList& m_known;
    std::size_t m_at = 0;
    int m_depth = 0;
    int m_operations = 0;
    QString m_declarations;
};

/// Whether what follows two slashes could be a divisor, as in Python's `x // 2`, rather than words.
bool readsAsDivisor(QStringView comment, const QStringList& known)
{
    const auto tokens = codeTokensOf(comment.sliced(2), Language::Formula);
    const auto isValue = [](const Token& token) { return token.kind != Token::Kind::Sign; };
    for (std::size_t i = 0; i < tokens.size() && !tokens[i].is(u";"); ++i) {
        const auto& token = tokens[i];
        const bool isProse = token.kind == Token::Kind::Word && token.text.size() > 2 && !known.contains(token.text)
            && std::ranges::count(functionTable, token.text, &FormulaFunction::name) == 0;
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

} // namespace

std::span<const FormulaFunction> formulaFunctions()
{
    return functionTable;
}

std::vector<std::span<const Token>> statementsOf(const std::vector<Token>& tokens)
{
    std::vector<std::span<const Token>> statements;
    for (auto first = tokens.begin(); first != tokens.end();) {
        auto last = first;
        for (int open = 0; last != tokens.end() && !last->is(u";")
            && (last == first || open > 0 || last->line == std::prev(last)->line);
            ++last)
            open += last->is(u"[") ? 1 : last->is(u"]") ? -1 : 0;
        if (last != first)
            statements.emplace_back(first, last);
        first = last != tokens.end() && last->is(u";") ? last + 1 : last;
    }
    return statements;
}

QString scriptOfFormulas(const QString& text)
{
    refuseFloorDivision(tokensOf(text, Language::Formula));
    const auto tokens = codeTokensOf(text, Language::Formula);
    QString script;
    QStringList known;
    int line = 1;
    for (const auto statement : statementsOf(tokens)) {
        script += QString(statement.front().line - line, '\n');
        line = statement.front().line;
        script += LineParser(text, statement, known).statement();
    }
    return script + " __formula.finish();";
}

} // namespace tensorscope
