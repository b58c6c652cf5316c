#include "app/script/FormulaParser.h"

#include "app/script/FormulaFunctions.h"
#include "app/script/Formulas.h"

#include <QRegularExpression>

#include <algorithm>

namespace tensorscope {

namespace {

/// The JavaScript for a name that stands after `torch.` and its kin, or alone if no line defines it; else empty.
QString constantNamed(const QString& name)
{
    static const std::map<QString, QString> constants{{"pi", "(+\"3.141592653589793\")"},
        {"π", "(+\"3.141592653589793\")"}, {"inf", "(1 / 0)"}, {"True", "true"}, {"False", "false"}, {"None", "null"}};
    return constants.contains(name) ? constants.at(name) : QString();
}

constexpr auto eulersNumber = "(+\"2.718281828459045\")";

/// Reads one statement by recursive descent. The operators bind as Python's do.
class LineParser {
public:
    LineParser(const QString& text, std::span<const Token> tokens, FormulaNames& names)
        : m_text(text), m_tokens(tokens), m_names(names)
    {
    }

    QString statement()
    {
        const bool assigns = std::ranges::any_of(m_tokens, [](const Token& token) { return token.is(u"="); });
        QString code;
        if (wordAt(0) == "def" && !wordAt(1).isEmpty())
            code = function(1, 3, {")", ":", "return"});
        else if (!wordAt(0).isEmpty() && signAt(1) == "=" && wordAt(2) == "lambda" && !wordAt(3).isEmpty())
            code = function(0, 3, {":"});
        else if (!wordAt(0).isEmpty() && signAt(1) == "("
            && signAt(closersOf({m_tokens.begin(), m_tokens.end()})[1] + 1) == "=")
            code = function(0, 2, {")", "="});
        else if (!wordAt(0).isEmpty() && signAt(1) == "," && assigns)
            code = unpacking();
        else if (!wordAt(0).isEmpty() && (signAt(1) == "=" || signAt(1) == ":"))
            code = definition();
        else
            code = "__formula.result(" + whole() + ");";
        return m_declarations + code;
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

    QString wordAt(std::size_t i) const
    {
        return i < m_tokens.size() && m_tokens[i].kind == Token::Kind::Word ? m_tokens[i].text.toString() : QString();
    }

    bool take(const QString& piece) { return (signAt(m_at) == piece || wordAt(m_at) == piece) && ++m_at > 0; }

    QString unexpected() const
    {
        if (m_at >= m_tokens.size())
            return QString("Something is missing after “%1”.").arg(m_tokens.back().text);
        const auto& token = m_tokens[m_at];
        if (token.is(u"if"))
            return "A choice is written where(condition, a, b).";
        if (token.is(u"and") || token.is(u"or") || (m_at > 0 && m_tokens[m_at - 1].is(u"not")))
            return "Conditions are joined as in (a > 0) & (b > 0), with | for “or” and ~ for “not”.";
        if (token.kind == Token::Kind::Word || token.kind == Token::Kind::Number || token.is(u"("))
            return QString("An operator is missing before “%1”; a product is written with *.").arg(token.text);
        return QString("“%1” does not belong here.").arg(token.text);
    }

    void close(const QString& bracket)
    {
        if (!take(bracket))
            refuse(m_at < m_tokens.size() ? unexpected() : QString("A “%1” is missing.").arg(bracket));
    }

    void expectEnd() const
    {
        if (m_at < m_tokens.size())
            refuse(signAt(m_at) == "=" ? "Only one name can stand before “=”." : unexpected());
    }

    void expectUnused(const QString& name) const
    {
        if (m_names.values.contains(name) || m_names.functions.contains(name))
            refuse(
                QString("%1 has been used already. Define it first, or give this value a name of its own.").arg(name));
    }

    QString defined(const QString& name, const QString& value, bool isPlain)
    {
        expectUnused(name);
        m_names.values.push_back(name);
        return QString("const %1 = __formula.define(%2, %3, %4);")
            .arg(variable(name), quoted(name), value, isPlain ? "true" : "false");
    }

    /// All that is left of the statement.
    QString whole()
    {
        const auto value = comparison();
        expectEnd();
        return value;
    }

    QString definition()
    {
        m_at = 2;
        const auto value = signAt(1) == ":" ? declaredShape(wordAt(0)) : whole();
        return defined(wordAt(0), value, signAt(1) == ":" || plainNumbersIn(m_tokens.subspan(2)));
    }

    /// The "3x2" of `W: 3x2`.
    QString declaredShape(const QString& name)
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
        return QString("__formula.usual(%1, [%2])").arg(quoted(name), sizes.join(", "));
    }

    /// `values, indices = x.max(dim=1)`.
    QString unpacking()
    {
        QStringList targets;
        for (; !wordAt(m_at).isEmpty() && (signAt(m_at + 1) == "," || signAt(m_at + 1) == "="); m_at += 2) {
            targets.push_back(wordAt(m_at));
            if (signAt(m_at + 1) == "=")
                break;
        }
        if (wordAt(m_at).isEmpty() || signAt(m_at + 1) != "=")
            refuse("Only names can stand before “=”.");
        m_at += 2;
        QStringList values{comparison()};
        while (take(","))
            values.push_back(comparison());
        expectEnd();
        auto code = QString("__formula.unpack([%1], %2);").arg(values.join(", "), QString::number(targets.size()));
        for (qsizetype i = 0; i < targets.size(); ++i)
            code += targets[i] == "_" ? "" : defined(targets[i], QString("__formula.parts[%1]()").arg(i), false);
        return code;
    }

    /// `f(x) = …`, `f = lambda x: …` or `def f(x): return …`.
    QString function(std::size_t placeOfName, std::size_t firstParameter, const QStringList& separators)
    {
        const auto name = wordAt(placeOfName);
        QStringList own;
        QStringList parameters;
        QStringList declared;
        for (m_at = firstParameter; own.isEmpty() || take(",");) {
            const auto parameter = wordAt(m_at++);
            if (parameter.isEmpty() || own.contains(parameter))
                refuse("A function is written as in f(x, y) = x * y.");
            const bool isOptional = take("=");
            own.push_back(parameter);
            parameters.push_back(parameter + (isOptional ? "?" : ""));
            declared.push_back(variable(parameter) + (isOptional ? " = " + comparison() : QString()));
        }
        if (!std::ranges::all_of(separators, [this](const QString& each) { return take(each); }))
            refuse("A function is written as in f(x, y) = x * y.");
        m_parameters = own;
        const auto body = whole();
        expectUnused(name);
        m_names.functions[name] = parameters.join(", ");
        return QString("const %1 = (%2) => %3;").arg(variable(name), declared.join(", "), body);
    }

    /// A call of one of `__formula`'s functions, which names its result by the text from a token up to here.
    QString labelled(const char* method, std::size_t first, const QStringList& arguments)
    {
        if (++m_operations > deepestFormula)
            refuse(QString("A line can have at most %1 operators.").arg(deepestFormula));
        auto label = m_text.mid(m_tokens[first].start, m_tokens[m_at - 1].end() - m_tokens[first].start).simplified();
        static const QRegularExpression noise(
            R"(\b(np|numpy|torch|math|nn|functional|F(?=\.\w+\())\.|, ?keepdims?=True)");
        label.remove(noise).replace("**", "^").replace('/', "÷").replace('*', "·").replace('-', "−").replace("−>", "→");
        return QString("__formula.%1(%2, %3)").arg(method, quoted(label), arguments.join(", "));
    }

    QString operation(QStringView sign, std::size_t first, const QStringList& operands)
    {
        return labelled("apply", first, {quoted(sign), '[' + operands.join(", ") + ']'});
    }

    QString comparison()
    {
        const QStringList signs{"<", "<=", ">", ">=", "==", "!="};
        const auto first = m_at;
        auto left = joined(0);
        if (const auto sign = signAt(m_at); signs.contains(sign) && take(sign))
            left = operation(sign, first, {left, joined(0)});
        if (signs.contains(signAt(m_at)))
            refuse("Each comparison needs brackets of its own, as in (0 < x) & (x < 1).");
        return left;
    }

    /// Operands with signs between them that bind no more loosely than those of a level.
    QString joined(qsizetype level)
    {
        static const QList<QStringList> levels{{"|"}, {"&"}, {"+", "-"}};
        const auto operand = [&] { return level + 1 < levels.size() ? joined(level + 1) : product(); };
        const auto first = m_at;
        auto left = operand();
        for (auto sign = signAt(m_at); levels[level].contains(sign) && take(sign); sign = signAt(m_at))
            left = operation(sign, first, {left, operand()});
        return left;
    }

    QString product()
    {
        const auto first = m_at;
        auto left = signedPower();
        for (;;) {
            // "2x" and "3(a + b)" are products, as in a book.
            const bool isImplied = m_tokens[m_at - 1].kind == Token::Kind::Number
                && !QStringList{"if", "and", "or"}.contains(wordAt(m_at))
                && (!wordAt(m_at).isEmpty() || signAt(m_at) == "(");
            if (isImplied && m_tokens[m_at].text.startsWith('_'))
                refuse("A number is written without “_”.");
            // Between vectors these signs have another meaning, which only the shapes can show.
            const bool isBookish = signAt(m_at) == "*" && !m_tokens[m_at].is(u"*");
            const auto sign = isImplied ? "*" : !isBookish ? signAt(m_at) : m_tokens[m_at].is(u"×") ? "×" : "·";
            if (!isImplied && !take("*") && !take("/") && !take("@") && !take("%"))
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
        if (take("-") || take("~")) {
            value = operation(signAt(first) == "~" ? u"~" : u"neg", first, {signedPower()});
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
        if (wordAt(exponent) == "T" && !isKnown("T"))
            refuse("The transpose is written A' or A.T. For a power, define T first.");
        return operation(sign, first, {base, signedPower()});
    }

    QString withSuffixes()
    {
        const auto first = m_at;
        for (auto value = primary();;) {
            if (const auto member = wordAt(m_at + 1); signAt(m_at) == "." && !member.isEmpty()) {
                m_at += 2;
                value = take("(") ? call(member, first, "method", {{{}, value}})
                                  : labelled("member", first, {value, quoted(member)});
            } else if (take("'") || take("ᵀ")) {
                value = labelled("member", first, {value, quoted(u"mT")});
            } else if (take("²")) {
                value = operation(u"^", first, {value, "2"});
            } else if (take("[")) {
                const auto items = listUpTo("]", &LineParser::indexItem);
                value = labelled("index", first, {value, '[' + items.join(", ") + ']'});
            } else {
                return value;
            }
        }
    }

    QStringList listUpTo(const QString& bracket, QString (LineParser::*item)() = &LineParser::comparison)
    {
        QStringList items{(this->*item)()};
        while (take(",") && signAt(m_at) != bracket)
            items.push_back((this->*item)());
        close(bracket);
        return items;
    }

    QString indexItem()
    {
        if (take("..."))
            return "__formula.ellipsis";
        const auto bound = [this] { return QStringList{":", ",", "]"}.contains(signAt(m_at)) ? "null" : comparison(); };
        QStringList bounds{signAt(m_at) == ":" ? "null" : comparison()};
        while (bounds.size() < 3 && take(":"))
            bounds.push_back(bound());
        return bounds.size() == 1 ? bounds.front() : "__formula.range(" + bounds.join(", ") + ')';
    }

    QString primary()
    {
        if (take("(")) {
            const auto items = listUpTo(")");
            return items.size() == 1 && signAt(m_at - 2) != "," ? items.front() : '[' + items.join(", ") + ']';
        }
        if (take("["))
            return '[' + listUpTo("]").join(", ") + ']';
        if (m_at >= m_tokens.size() || m_tokens[m_at].kind == Token::Kind::Sign)
            refuse(unexpected());
        const auto first = m_at;
        const auto text = m_tokens[first].text;
        if (m_tokens[first].kind == Token::Kind::Text && (text.size() < 2 || text.back() != text.front()))
            refuse(unexpected());
        ++m_at;
        if (m_tokens[first].kind != Token::Kind::Word)
            return m_tokens[first].kind == Token::Kind::Text ? quoted(text.sliced(1, text.size() - 2))
                                                             : QString("(+%1)").arg(quoted(text));
        const auto name = text.toString();
        const bool isLibrary = QStringList{"np", "numpy", "torch", "F", "nn", "math"}.contains(name) && !isKnown(name)
            && signAt(m_at) == "." && !wordAt(m_at + 1).isEmpty() && wordAt(m_at + 1) != "T";
        return isLibrary ? ofLibrary(first) : take("(") ? call(name, first, {}, {}) : mention(name);
    }

    /// What follows `np`, `torch` and their kin.
    QString ofLibrary(std::size_t first)
    {
        const QStringList modules{"nn", "functional", "linalg", "special", "random"};
        QStringList path{wordAt(first)};
        do {
            path.push_back(wordAt(m_at + 1));
            m_at += 2;
        } while (modules.contains(path.back()) && signAt(m_at) == "." && !wordAt(m_at + 1).isEmpty());
        const auto& name = path.back();
        const bool isNumPy = path.front() == "np" || path.front() == "numpy";
        if (signAt(m_at) == "(" && formulaFunctionNamed(name) != nullptr && take("("))
            return call(name, first, path.contains("linalg") ? "linalg" : isNumPy ? "numpy" : "torch", {});
        if (const auto constant = constantNamed(name == "newaxis" ? "None" : name); !constant.isEmpty() || name == "e")
            return name == "e" ? eulersNumber : constant;
        if (QStringList{"bool", "double", "float", "float32", "float64", "int", "int32", "int64", "long"}.contains(
                name))
            return quoted(name);
        throw PythonInFormulas(m_tokens.front().line, QString("Formulas have no %1.").arg(path.join('.')));
    }

    /// Reads on from the opening bracket. `style` says how the function was named: by a library, or as a method.
    QString call(const QString& name, std::size_t first, const QString& style, QList<Argument> arguments)
    {
        const bool isOwn = style.isEmpty() && m_names.functions.contains(name) && !m_parameters.contains(name);
        const auto* function = formulaFunctionNamed(name);
        if (!isOwn && function == nullptr && !style.isEmpty())
            throw PythonInFormulas(m_tokens.front().line, QString("Formulas have no method %1.").arg(name));
        if (!isOwn && function == nullptr)
            refuse(QString("There is no function %1. For a product, write %1 * (…).").arg(name));
        for (bool goesOn = signAt(m_at) != ")"; goesOn; goesOn = take(",") && signAt(m_at) != ")") {
            const auto keyword = signAt(m_at + 1) == "=" ? wordAt(m_at) : QString();
            m_at += keyword.isEmpty() ? 0 : 2;
            const bool isType = QStringList{"bool", "float", "int"}.contains(wordAt(m_at)) && !isKnown(wordAt(m_at))
                && signAt(m_at + 1) != "(";
            arguments.push_back({keyword, isType ? quoted(wordAt(m_at++)) : comparison()});
        }
        close(")");
        // As in PyTorch, x.where(condition, b) has x in the second place.
        if (style == "method" && name == "where" && arguments.size() > 1)
            arguments.swapItemsAt(0, 1);
        QStringList values;
        try {
            for (const auto& [parameter, value] :
                boundArguments(name, isOwn ? m_names.functions.at(name) : function->parameters, arguments))
                values.push_back(isOwn ? value : quoted(parameter) + ": " + value);
        } catch (const Error& error) {
            refuse(QString::fromUtf8(error.what()));
        }
        if (isOwn)
            return labelled("named", first, {variable(name) + '(' + values.join(", ") + ')'});
        return labelled("call", first,
            {quoted(function->name()), '{' + values.join(", ") + '}', quoted(style),
                hintsAtNumPy(style, arguments) ? "true" : "false"});
    }

    /// Whether the words around a call that names no library are NumPy's.
    bool hintsAtNumPy(const QString& style, const QList<Argument>& arguments) const
    {
        const auto has = [&](const char* word) { return std::ranges::count(arguments, word, &Argument::keyword) > 0; };
        return style != "torch" && !has("dim") && !has("keepdim")
            && (style == "numpy" || has("axis") || has("keepdims") || m_names.usesNumPy);
    }

    bool isKnown(const QString& name) const { return m_parameters.contains(name) || m_names.values.contains(name); }

    QString mention(const QString& name)
    {
        if (isKnown(name))
            return variable(name);
        if (const auto constant = constantNamed(name); !constant.isEmpty())
            return constant;
        if (name == "e" && signAt(m_at) == "^")
            return eulersNumber;
        // Nobody means a variable by these, whereas mean, std and size are names for one.
        static const auto verbs =
            QString("abs cos exp floor gelu ln log relu sigmoid sin softmax softplus sqrt tan tanh").split(' ');
        if (verbs.contains(name) || m_names.functions.contains(name)
            || (formulaFunctionNamed(name) != nullptr && name.size() > 1 && !wordAt(m_at).isEmpty()))
            refuse(QString("%1 is a function, and needs brackets: %1(x).").arg(name));
        if (QStringList{"inf", "infinity", "nan"}.contains(name, Qt::CaseInsensitive))
            refuse(QString("A formula has no constant %1. Write a number or inf, or define it first.").arg(name));
        m_names.values.push_back(name);
        m_declarations += QString("const %1 = __formula.free(%2); ").arg(variable(name), quoted(name));
        return variable(name);
    }

    const QString& m_text;
    std::span<const Token> m_tokens;
    FormulaNames& m_names;
    QStringList m_parameters; ///< of the function that is being defined
    std::size_t m_at = 0;
    int m_depth = 0;
    int m_operations = 0;
    QString m_declarations;
};

} // namespace

QString plainSign(QStringView sign)
{
    static const std::map<QStringView, QStringView> plain{{u"−", u"-"}, {u"–", u"-"}, {u"×", u"*"}, {u"·", u"*"},
        {u"⋅", u"*"}, {u"÷", u"/"}, {u"**", u"^"}, {u"≤", u"<="}, {u"≥", u">="}, {u"≠", u"!="}};
    return (plain.contains(sign) ? plain.at(sign) : sign).toString();
}

QString scriptOfStatement(const QString& text, std::span<const Token> tokens, FormulaNames& names)
{
    return LineParser(text, tokens, names).statement();
}

} // namespace tensorscope
