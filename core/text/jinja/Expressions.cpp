#include "core/text/jinja/Expressions.h"

#include "core/tensor/Error.h"
#include "core/text/Unicode.h"

#include <charconv>

namespace tensorscope::jinja {
namespace {

/// This also bounds how long a chain of operators is.
constexpr std::size_t mostTokensInATag = 1000;
constexpr int deepestExpression = 100;

bool isPartOfAName(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Takes a text in quotes from the start of the source.
std::string takeQuoted(std::string_view& source)
{
    constexpr std::string_view escapes = "ntr\\'\"";
    constexpr std::string_view meanings = "\n\t\r\\'\"";
    std::string text;
    for (std::size_t i = 1; i < source.size(); ++i) {
        if (source[i] == source[0]) {
            source.remove_prefix(i + 1);
            return text;
        }
        if (source[i] != '\\' || ++i == source.size())
            text += source[std::min(i, source.size() - 1)];
        else if (const auto known = escapes.find(source[i]); known != std::string_view::npos)
            text += meanings[known];
        else
            throw Unsupported(fmt::format("the escape \\{} is not supported", source[i]));
    }
    fail("a text has no closing quote");
}

/// Counts what an expression makes against the template's limits. Its copies share its parts.
template <typename Compute>
Expression counted(Compute compute)
{
    return [shared = std::make_shared<const Compute>(std::move(compute))](State& state) {
        Value value = (*shared)(state);
        state.spend(checkedSizeOf(value));
        return value;
    };
}

Expression constant(const Value& value)
{
    return counted([value](State&) { return value; });
}

Expression joining(const std::string& sign, const Expression& a, const Expression& b)
{
    return counted([=](State& state) {
        const auto first = a(state);
        return combined(sign, first, b(state));
    });
}

Expression negated(const Expression& inner)
{
    return counted([inner](State& state) { return Value(!isTrue(inner(state))); });
}

} // namespace

Value* State::find(const std::string& name)
{
    const auto scope =
        std::find_if(scopes.rbegin(), scopes.rend(), [&](const Value& each) { return each.contains(name); });
    return scope == scopes.rend() ? nullptr : &scope->at(name);
}

void State::spend(std::size_t amount)
{
    if (amount > workLeft || output.size() > largestValue)
        fail("it does not come to an end within the limit on a template's work");
    workLeft -= amount;
}

TagParser::TagParser(std::string_view& source)
{
    for (int braces = 0; m_tokens.size() < mostTokensInATag;) {
        source = withoutSpace(source, true, false);
        if (source.empty())
            fail("a tag is not closed");
        if (const auto end = source.substr(source[0] == '-' || source[0] == '+' ? 1 : 0, 2);
            braces == 0 && (end == "%}" || end == "}}"))
            return;
        if (source[0] == '"' || source[0] == '\'') {
            const auto text = takeQuoted(source);
            if (!m_tokens.empty() && m_tokens.back().literal.is_string())
                m_tokens.back().literal.get_ref<std::string&>() += text;
            else
                m_tokens.push_back({"", text});
            continue;
        }
        const auto two = source.substr(0, 2);
        const bool isPair = two == "==" || two == "!=" || two == "<=" || two == ">=" || two == "//";
        const auto sign = isPair ? two : charactersOf(source.substr(0, 4)).front();
        const auto word = source.substr(
            0, std::max<std::size_t>(std::ranges::find_if_not(source, isPartOfAName) - source.begin(), sign.size()));
        std::int32_t number = 0;
        const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), number);
        const bool isNumber = problem == std::errc() && end == word.data() + word.size();
        m_tokens.push_back(isNumber ? Token{"", number} : Token{std::string(word)});
        braces += word == "{" ? 1 : word == "}" ? -1 : 0;
        source.remove_prefix(word.size());
    }
    fail("a tag has more than {} words", mostTokensInATag);
}

bool TagParser::isNext(std::string_view word, std::size_t ahead) const
{
    return m_next + ahead < m_tokens.size() && m_tokens[m_next + ahead].word == word;
}

bool TagParser::take(std::string_view word)
{
    return isNext(word) && ++m_next > 0;
}

void TagParser::expect(std::string_view word)
{
    if (!take(word))
        fail("“{}” is missing in a tag", word);
}

void TagParser::expectEnd() const
{
    if (m_next < m_tokens.size())
        throw Unsupported(fmt::format("“{}” is not supported where it stands", m_tokens[m_next].word));
}

std::string TagParser::name()
{
    if (m_next == m_tokens.size() || m_tokens[m_next].word.empty() || !isPartOfAName(m_tokens[m_next].word[0])) {
        expectEnd();
        fail("a tag ends too early");
    }
    return m_tokens[m_next++].word;
}

Expression TagParser::expression(bool mayChoose)
{
    if (++m_depth > deepestExpression)
        fail("an expression is nested more than {} deep", deepestExpression);
    auto first = logical(true);
    --m_depth;
    if (!mayChoose || !take("if"))
        return first;
    const auto condition = expression(false);
    const auto second = take("else") ? expression() : constant(undefined());
    return counted([=](State& state) { return isTrue(condition(state)) ? first(state) : second(state); });
}

Expression TagParser::logical(bool isOr)
{
    auto first = isOr ? logical(false) : negation();
    if (!take(isOr ? "or" : "and"))
        return first;
    return counted([=, second = logical(isOr)](State& state) {
        const auto value = first(state);
        return isTrue(value) == isOr ? value : second(state);
    });
}

Expression TagParser::negation()
{
    return take("not") ? negated(negation()) : comparison();
}

Expression TagParser::comparison()
{
    auto first = operation(0);
    if (isNext("in", 1) && take("not") && take("in"))
        return negated(joining("in", first, operation(0)));
    for (const auto* sign : {"==", "!=", "<=", ">=", "<", ">", "in"}) {
        if (take(sign))
            return joining(sign, first, operation(0));
    }
    return first;
}

Expression TagParser::operation(std::size_t level)
{
    static const std::vector<std::vector<std::string>> levels{{"+", "-"}, {"~"}, {"*", "/", "//", "%"}};
    if (level == levels.size())
        return filteredTerm();
    for (auto result = operation(level + 1);;) {
        const auto sign = std::ranges::find_if(levels[level], [&](const std::string& each) { return take(each); });
        if (sign == levels[level].end())
            return result;
        result = joining(*sign, result, operation(level + 1));
    }
}

Expression TagParser::filteredTerm()
{
    for (auto result = take("-") ? joining("-", constant(0), term()) : term();;) {
        const bool isTest = take("is");
        if (!isTest && !take("|"))
            return result;
        const bool isNegated = isTest && take("not");
        const auto function = name();
        result = counted([=, given = arguments()](State& state) {
            const auto value = result(state);
            return isTest ? Value(passes(function, value, given(state)) != isNegated)
                          : applied(function, value, given(state));
        });
    }
}

Expression TagParser::term()
{
    for (auto result = atom();;) {
        if (take("[")) {
            result = subscript(result);
        } else if (!take(".")) {
            return result;
        } else if (const auto key = isNext("") ? m_tokens[m_next++].literal : Value(name()); isNext("(")) {
            result =
                counted([=, given = arguments()](State& state) { return applied(key, result(state), given(state)); });
        } else {
            result = counted([=](State& state) { return itemAt(result(state), key); });
        }
    }
}

Expression TagParser::subscript(const Expression& subject)
{
    std::vector<Expression> parts;
    do {
        parts.push_back(isNext(":") || isNext("]") ? constant(nullptr) : expression());
    } while (parts.size() < 3 && take(":"));
    expect("]");
    if (parts.size() == 1)
        return counted([subject, key = parts[0]](State& state) { return itemAt(subject(state), key(state)); });
    parts.resize(3, constant(nullptr));
    return counted(
        [=](State& state) { return sliceOf(subject(state), parts[0](state), parts[1](state), parts[2](state)); });
}

Expression TagParser::atom()
{
    if (isNext(""))
        return constant(m_tokens[m_next++].literal);
    if (isNext("(") || isNext("[") || isNext("{")) {
        const auto opening = m_tokens[m_next++].word;
        const auto* closing = opening == "(" ? ")" : opening == "[" ? "]" : "}";
        std::vector<Expression> items;
        while (!take(closing)) {
            items.push_back(expression());
            if (opening == "(" && items.size() == 1 && take(")"))
                return items.front();
            if (!isNext(closing))
                expect(opening == "{" && items.size() % 2 == 1 ? ":" : ",");
        }
        return counted([items, isDictionary = opening == "{"](State& state) {
            auto result = isDictionary ? Value::object() : Value::array();
            for (std::size_t i = 0; i < items.size(); i += isDictionary ? 2 : 1) {
                if (!isDictionary)
                    result.push_back(items[i](state));
                else if (i + 1 < items.size())
                    result[asText(items[i](state))] = items[i + 1](state);
            }
            return result;
        });
    }
    const auto word = name();
    if (word == "true" || word == "True" || word == "false" || word == "False")
        return constant(word.ends_with("rue"));
    if (word == "none" || word == "None")
        return constant(nullptr);
    if (isNext("("))
        return counted([word, given = arguments()](State& state) { return called(word, given(state)); });
    return counted([word](State& state) {
        const auto* value = state.find(word);
        return value != nullptr ? *value : isFunction(word) ? Value(word) : undefined();
    });
}

TagParser::ArgumentList TagParser::arguments()
{
    std::vector<std::pair<std::string, Expression>> list;
    for (bool isOpen = take("("); isOpen && !take(")");) {
        const auto key = isNext("=", 1) ? name() : "";
        take("=");
        list.emplace_back(key, expression());
        if (!isNext(")"))
            expect(",");
    }
    return [list](State& state) {
        Arguments given;
        for (const auto& [key, value] : list)
            (key.empty() ? given.positional.emplace_back() : given.named[key]) = value(state);
        return given;
    };
}

} // namespace tensorscope::jinja
