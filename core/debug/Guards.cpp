#include "core/debug/Guards.h"

#include "core/graph/Spelling.h"

#include <cmath>
#include <sstream>

namespace tensorscope {
namespace {

constexpr std::size_t longestGuard = 2000;

std::optional<double> applied(std::string_view name, const std::vector<double>& x)
{
    if (name == "max" || name == "min")
        return name == "max" ? std::ranges::max(x) : std::ranges::min(x);
    const std::map<std::string_view, double> results{{"", x[0]}, {"float", x[0]}, {"abs", std::abs(x[0])},
        {"floor", std::floor(x[0])}, {"ceil", std::ceil(x[0])}, {"trunc", std::trunc(x[0])}, {"int", std::trunc(x[0])},
        {"round", std::nearbyint(x[0])}, {"sqrt", std::sqrt(x[0])}};
    return x.size() == 1 && results.contains(name) ? std::optional(results.at(name)) : std::nullopt;
}

double combined(std::string_view sign, double a, double b)
{
    const std::map<std::string_view, bool> truths{{"or", a != 0 || b != 0}, {"and", a != 0 && b != 0}, {"==", a == b},
        {"!=", a != b}, {"<=", a <= b}, {">=", a >= b}, {"<", a < b}, {">", a > b}};
    const std::map<std::string_view, double> numbers{{"+", a + b}, {"-", a - b}, {"*", a * b}, {"/", a / b},
        {"//", std::floor(a / b)}, {"%", a - b * std::floor(a / b)}, {"**", std::pow(a, b)}};
    return truths.contains(sign) ? static_cast<double>(truths.at(sign)) : numbers.at(sign);
}

/// Python's arithmetic, on numbers and sizes such as "x.size()[0]".
class GuardReader {
public:
    GuardReader(std::string_view text, const Graph& graph, const InputShapes& shapes)
        : m_rest(text), m_graph(graph), m_shapes(shapes)
    {
    }

    /// Nothing if it is more than that.
    std::optional<bool> holds()
    {
        const auto value = m_rest.size() <= longestGuard ? expression(0) : NAN;
        return m_isUnderstood && m_rest.empty() && !std::isnan(value) ? std::optional(value != 0) : std::nullopt;
    }

private:
    bool take(std::string_view sign)
    {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(' '), m_rest.size()));
        const bool isNext = m_rest.starts_with(sign);
        m_rest.remove_prefix(isNext ? sign.size() : 0);
        return isNext;
    }

    double expression(std::size_t level)
    {
        static const std::vector<std::vector<std::string_view>> levels{
            {"or"}, {"and"}, {"==", "!=", "<=", ">=", "<", ">"}, {"+", "-"}, {"*", "//", "/", "%"}};
        if (level == levels.size())
            return power();
        if (level == 2 && take("not "))
            return static_cast<double>(expression(level) == 0);
        for (auto result = expression(level + 1);;) {
            const auto sign = std::ranges::find_if(levels[level], [&](std::string_view each) { return take(each); });
            if (sign == levels[level].end())
                return result;
            result = combined(*sign, result, expression(level + 1));
        }
    }

    double power()
    {
        if (take("-"))
            return -power();
        const auto base = known(atom());
        return take("**") ? combined("**", base, power()) : base;
    }

    std::optional<double> atom()
    {
        const auto word = m_rest.substr(0, m_rest.find_first_of(" ()[],+-*/%<>=!"));
        m_rest.remove_prefix(word.size());
        if (word.ends_with(".size") && take("()[")) {
            const auto shape = m_shapes.find(m_graph.findValue(word.substr(0, word.rfind('.'))));
            const auto axis = expression(0);
            if (!take("]") || shape == m_shapes.end()
                || !(axis >= 0 && axis < static_cast<double>(shape->second.size())))
                return {};
            return static_cast<double>(shape->second[static_cast<std::size_t>(axis)]);
        }
        if (!take("("))
            return spelledNumber<double>(word);
        std::vector arguments{expression(0)};
        while (take(","))
            arguments.push_back(expression(0));
        // Such as "math.floor" and "torch.sym_max".
        return take(")") ? applied(word.substr(word.find_last_of("._") + 1), arguments) : std::nullopt;
    }

    double known(std::optional<double> value)
    {
        m_isUnderstood = m_isUnderstood && value;
        return value.value_or(NAN);
    }

    std::string_view m_rest;
    const Graph& m_graph;
    const InputShapes& m_shapes;
    bool m_isUnderstood = true;
};

} // namespace

void checkGuards(const Model& model, const InputShapes& shapes)
{
    const auto guards = model.metadata.find(guardsKey);
    // The example's shapes meet them all.
    if (guards == model.metadata.end() || shapes == completeShapes(model.graph, {}))
        return;
    std::istringstream lines(guards->second);
    for (std::string guard; std::getline(lines, guard);) {
        const auto holds = GuardReader(guard, model.graph, shapes).holds();
        if (holds != true) {
            fail("{}: it was exported only for sizes with {:.200}, {}; choose other sizes, or export it again",
                model.name, guard, holds ? "which these are not" : "and that cannot be checked");
        }
    }
}

} // namespace tensorscope
