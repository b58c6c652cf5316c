#include "core/autodiff/Formula.h"

#include "core/tensor/Overloaded.h"

#include <algorithm>
#include <array>
#include <regex>

namespace tensorscope {
namespace {

std::vector<std::string> splitAt(std::string_view text, char separator)
{
    std::vector<std::string> parts;
    for (std::size_t start = 0; start < text.size();) {
        const auto end = std::min(text.find(separator, start), text.size());
        const auto part = text.substr(start, end - start);
        parts.emplace_back(part.substr(std::min(part.find_first_not_of(' '), part.size())));
        start = end + 1;
    }
    return parts;
}

std::string numbered(std::string text, std::size_t number)
{
    for (auto at = text.find('#'); at != std::string::npos; at = text.find('#'))
        text.replace(at, 1, '{' + std::to_string(number) + '}');
    return text;
}

std::string pick(std::string_view names, auto choice)
{
    return splitAt(names, ' ').at(static_cast<std::size_t>(choice));
}

std::string kernelName(const Kernel& kernel)
{
    using namespace primitive;
    constexpr std::string_view reductions = "Sum Mean Prod Max Min";
    return std::visit(
        Overloaded{
            [](const Unary& p) {
                return pick("Neg Abs Sign Relu Not IsNaN IsInf Floor Ceil Round Reciprocal Sqrt Exp Log Erf Sigmoid "
                            "Softplus Gelu Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh",
                    p.op);
            },
            [](const Binary& p) {
                return pick(
                    "Add Sub Mul Div Mod Mod Pow Max Min And Or Xor BitShift BitShift Equal Less LessOrEqual", p.op);
            },
            [](const Ternary& p) { return pick("Where MultiplyAdd Clip Gate", p.op); },
            [](const Scatter& p) { return "Scatter" + pick("Elements Add Mul Max Min", p.op); },
            [&](const Reduce& p) { return "Reduce" + pick(reductions, p.op); },
            [&](const Scan& p) { return "Cum" + pick(reductions, p.op); },
            [](const ArgReduce& p) { return pick("ArgMin ArgMax", p.largest); },
            [](const Softmax& p) { return pick("Softmax LogSoftmax", p.logarithm); },
            [](const Normalize& p) { return pick("NormalizeRms Normalize", p.centred); },
            [](const Pool& p) { return pick("SumPool MaxPool ArgMax", p.op); },
            [](const Copy&) -> std::string { return "Cast"; },
            [](const Concat&) -> std::string { return "Concat"; },
            [](const Pad&) -> std::string { return "Pad"; },
            [](const Gather&) -> std::string { return "Gather"; },
            [](const Sort&) -> std::string { return "Sort"; },
            [](const MatMul&) -> std::string { return "MatMul"; },
            [](const Conv&) -> std::string { return "Conv"; },
            [](const ConvTranspose&) -> std::string { return "ConvTranspose"; },
            [](const ConvWeightGradient&) -> std::string { return "ConvWeightGradient"; },
            [](const PoolGradient&) -> std::string { return "PoolGradient"; },
        },
        kernel);
}

} // namespace

bool Formula::saves(std::string_view symbol) const
{
    static const std::regex notValues(R"(\\[a-zA-Z]+|@.|\^T)");
    return std::ranges::any_of(backward, [&](const std::string& rule) {
        // A layer may have thousands of rules, so the quick search comes first.
        return rule.find(symbol) != std::string::npos
            && std::regex_replace(rule, notValues, "").find(symbol) != std::string::npos;
    });
}

Formula FormulaRow::forInputs(std::size_t count) const
{
    Formula formula{
        std::string(title), splitAt(symbols, ' '), std::string(forward), splitAt(backward, ';'), std::string(words)};
    const bool variadic = symbols == "x_#";
    const auto named = variadic ? 0 : formula.symbols.size();
    formula.symbols.resize(count);
    formula.backward.resize(count);
    for (auto slot = named; slot < count; ++slot) {
        formula.symbols[slot] = numbered("x_#", slot + 1);
        formula.backward[slot] = variadic ? numbered(std::string(backward), slot + 1) : "";
    }
    return formula;
}

std::string nameOf(const Primitive& primitive)
{
    const auto* kernel = std::get_if<Kernel>(&primitive);
    return kernel != nullptr ? kernelName(*kernel) : pick("Reshape Transpose Expand Slice Transfer", primitive.index());
}

std::string plainText(std::string_view notation)
{
    using std::regex;
    static const std::array<std::pair<regex, const char*>, 8> rewrites{{{regex(R"(\\sqrt\{([^{}]*)\})"), "√($1)"},
        {regex(R"(([_^])\{([^{}])\})"), "$1$2"}, {regex(R"(([_^])\{([^{}]*)\})"), "$1($2)"},
        {regex(R"(\\frac\{([^{}]*)\}\{([^{}]*)\})"), "($1)/($2)"}, {regex(R"(@\[([^\]]*)\])"), "∂$1/∂"},
        {regex("@"), "∂L/∂"}, {regex(R"(_(\d+))"), "$1"}, {regex(R"([\\{}])"), ""}}};
    std::string text(notation);
    for (const auto& [pattern, replacement] : rewrites)
        text = std::regex_replace(text, pattern, replacement);
    return text;
}

} // namespace tensorscope
