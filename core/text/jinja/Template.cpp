#include "core/text/jinja/Template.h"

#include "core/tensor/Error.h"
#include "core/text/Json.h"
#include "core/text/Unicode.h"
#include "core/text/jinja/Expressions.h"

namespace tensorscope::jinja {
namespace {

constexpr int deepestBlock = 100;
constexpr std::size_t longestTemplate = std::size_t{1} << 20U;

/// How a statement ends.
enum class Flow : std::uint8_t { Onward, Break, Continue };
using Statement = std::function<Flow(State&)>;

Statement printing(const Expression& value)
{
    return [value](State& state) {
        const auto text = asText(value(state));
        state.output += text;
        state.spend(sizeof(Value) + text.size());
        return Flow::Onward;
    };
}

Value loopAt(const Value& items, std::size_t i)
{
    const auto count = items.size();
    return {{"index", i + 1}, {"index0", i}, {"revindex", count - i}, {"revindex0", count - i - 1}, {"first", i == 0},
        {"last", i + 1 == count}, {"length", count}, {"previtem", i > 0 ? items[i - 1] : undefined()},
        {"nextitem", i + 1 < count ? items[i + 1] : undefined()}};
}

class TemplateParser {
public:
    explicit TemplateParser(std::string_view source)
        : m_source(source.substr(0, source.size() - (source.ends_with('\n') ? 1 : 0))), m_start(source.data())
    {
    }

    /// The statements up to one of these tags, whose name is then m_ending and whose rest is m_tag.
    Statement block(std::initializer_list<std::string_view> endings, int depth)
    {
        if (depth > deepestBlock)
            fail("its tags are nested more than {} deep", deepestBlock);
        std::vector<Statement> statements;
        for (m_ending.clear(); m_ending.empty();) {
            const auto [text, kind] = textUpToATag();
            statements.push_back(printing([text = std::string(text)](State&) { return text; }));
            if (kind == 0 && endings.size() > 0)
                fail("{} is missing", *std::rbegin(endings));
            if (kind == 0)
                break;
            if (kind == '#')
                skipComment();
            else if (auto statement = tag(kind, endings, depth))
                statements.push_back(std::move(statement));
        }
        return [all = std::make_shared<const std::vector<Statement>>(std::move(statements))](State& state) {
            auto flow = Flow::Onward;
            for (auto each = all->begin(); each != all->end() && flow == Flow::Onward; ++each)
                flow = (*each)(state);
            return flow;
        };
    }

private:
    /// With the second character of the tag, which is 0 at the end. The indent before a statement is left out.
    std::pair<std::string_view, char> textUpToATag()
    {
        auto at = m_source.find('{');
        while (at != std::string_view::npos && m_source.substr(at + 1, 1).find_first_of("{%#") != 0)
            at = m_source.find('{', at + 1);
        if (at == std::string_view::npos)
            return {std::exchange(m_source, {}), 0};
        auto text = m_source.substr(0, at);
        const auto kind = m_source[at + 1];
        const auto sign = m_source.substr(at + 2, 1);
        const auto bare = text.substr(0, text.find_last_not_of(" \t") + 1);
        const bool beginsALine = bare.data() + bare.size() == m_start || *(bare.data() + bare.size() - 1) == '\n';
        text = sign == "-" ? withoutSpace(text, false, true) : kind != '{' && sign != "+" && beginsALine ? bare : text;
        m_source.remove_prefix(at + (sign == "-" || sign == "+" ? 3 : 2));
        return {text, kind};
    }

    /// The newline after a statement is left out.
    void closeTag(char kind)
    {
        const auto sign = m_source.front();
        m_source.remove_prefix(sign == '-' || sign == '+' ? 3 : 2);
        if (sign == '-')
            m_source = withoutSpace(m_source, true, false);
        else if (kind != '{' && sign != '+' && m_source.starts_with('\n'))
            m_source.remove_prefix(1);
    }

    void skipComment()
    {
        const auto end = m_source.find("#}");
        if (end == std::string_view::npos)
            fail("a comment is not closed");
        m_source.remove_prefix(end > 0 && m_source[end - 1] == '-' ? end - 1 : end);
        closeTag('#');
    }

    Expression lastExpression()
    {
        auto value = m_tag->expression();
        m_tag->expectEnd();
        return value;
    }

    /// Empty for one of the endings.
    Statement tag(char kind, std::initializer_list<std::string_view> endings, int depth)
    {
        m_tag.emplace(m_source);
        closeTag(kind);
        if (kind == '{')
            return printing(lastExpression());
        const auto word = m_tag->name();
        Statement statement;
        if (word == "if")
            statement = choice(depth + 1);
        else if (word == "for")
            statement = loop(depth + 1);
        else if (word == "set")
            statement = assignment();
        else if (word == "generation")
            statement = block({"endgeneration"}, depth + 1);
        else if (word == "break" || word == "continue")
            statement = [flow = word == "break" ? Flow::Break : Flow::Continue](State&) { return flow; };
        else if (word == "macro" && block({"endmacro"}, depth + 1)) // Only a call of it is refused.
            statement = [](State&) { return Flow::Onward; };
        else if (std::ranges::count(endings, word) == 0)
            throw Unsupported(fmt::format("the tag {} is not supported", word));
        m_ending = statement ? "" : word;
        return statement;
    }

    Statement choice(int depth)
    {
        const auto condition = lastExpression();
        const auto chosen = block({"elif", "else", "endif"}, depth);
        const auto other = m_ending == "elif" ? choice(depth + 1)
            : m_ending == "else"              ? block({"endif"}, depth)
                                              : Statement();
        return [=](State& state) {
            return isTrue(condition(state)) ? chosen(state) : other ? other(state) : Flow::Onward;
        };
    }

    Statement loop(int depth)
    {
        std::vector names{m_tag->name()};
        while (m_tag->take(","))
            names.push_back(m_tag->name());
        m_tag->expect("in");
        const auto list = m_tag->expression(false);
        const auto condition = m_tag->take("if") ? m_tag->expression() : Expression();
        m_tag->expectEnd();
        const auto body = block({"endfor"}, depth);
        const auto scopeOf = [names](const Value& item) {
            auto scope = Value::object();
            for (std::size_t i = 0; i < names.size(); ++i)
                scope[names[i]] = names.size() == 1 ? item : itemAt(item, i);
            return scope;
        };
        return [=](State& state) {
            constexpr std::size_t workOfATurn = 1000;
            auto items = Value::array();
            const auto all = itemsOf(list(state));
            state.scopes.emplace_back();
            for (const auto& item : all) {
                state.scopes.back() = scopeOf(item);
                state.spend(workOfATurn);
                if (!condition || isTrue(condition(state)))
                    items.push_back(item);
            }
            for (std::size_t i = 0; i < items.size(); ++i) {
                state.scopes.back() = scopeOf(items[i]);
                state.scopes.back()["loop"] = loopAt(items, i);
                if (body(state) == Flow::Break)
                    break;
            }
            state.scopes.pop_back();
            return Flow::Onward;
        };
    }

    Statement assignment()
    {
        const auto name = m_tag->name();
        const auto field = m_tag->take(".") ? m_tag->name() : "";
        if (!m_tag->take("="))
            throw Unsupported("set without one name and “=” is not supported");
        return [=, expression = lastExpression()](State& state) {
            auto value = expression(state);
            auto* owner = field.empty() ? &state.scopes.back() : state.find(name);
            if (owner == nullptr || !owner->is_object())
                fail("{} is no namespace", name);
            (*owner)[field.empty() ? name : field] = std::move(value);
            return Flow::Onward;
        };
    }

    std::string_view m_source;
    const char* m_start;
    std::optional<TagParser> m_tag;
    std::string m_ending;
};

} // namespace

std::string render(std::string_view source, const Value& variables)
{
    if (source.size() > longestTemplate)
        fail("it is longer than 1 MiB, which is the limit");
    constexpr std::size_t leastWork = std::size_t{16} << 20U;
    constexpr std::size_t workForAByte = 256;
    const auto lines = withPlainLineEnds(source);
    State state{{variables}, leastWork + workForAByte * checkedSizeOf(variables)};
    readingJson([&] { TemplateParser(lines).block({}, 0)(state); });
    return state.output;
}

} // namespace tensorscope::jinja
