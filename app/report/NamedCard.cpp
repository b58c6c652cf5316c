#include "app/report/NamedCard.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"
#include "core/trace/Words.h"

#include <QRegularExpression>

#include <algorithm>

namespace tensorscope {

namespace {

using Symbols = std::map<QString, QString>;

/// Empty if the name would not read well in a formula.
QString notationOf(const Value& value)
{
    constexpr qsizetype longestName = 12;
    if (isLiteral(value)) {
        const auto number = value.constant->load().at(0);
        return toQt(fmt::format(fmt::runtime(number < 0 ? "({})" : "{}"), numberText(number)));
    }
    const auto name = toQt(value.name);
    if (name.contains(QRegularExpression(R"(^\pL\d*$)")))
        return name.size() == 1 ? name : name.front() + ("_{" + name.mid(1) + '}');
    if (name.size() <= longestName && name.contains(QRegularExpression("^[a-zA-Z]+$")))
        return '\\' + name;
    return {};
}

void rename(std::string& notation, const Symbols& symbols)
{
    const auto text = toQt(notation);
    QString result;
    qsizetype copied = 0;
    for (const auto& match : QRegularExpression(R"(\\[a-zA-Z]+|\^T|x_\{\d+\}|x_\d|\pL)").globalMatch(text)) {
        const auto symbol = match.captured().replace(QRegularExpression(R"(^x_(\d)$)"), "x_{\\1}");
        if (const auto found = symbols.find(symbol); found != symbols.end()) {
            result += text.mid(copied, match.capturedStart() - copied) + '{' + found->second + '}';
            copied = match.capturedEnd();
        }
    }
    notation = (result + text.mid(copied)).toStdString();
}

void useGradientSign(Card& card, const std::string& sign)
{
    const auto apply = [&](std::string& notation) { notation = toQt(notation).replace('@', toQt(sign)).toStdString(); };
    card.gradientSign = sign;
    std::ranges::for_each(card.formula.backward, apply);
    for (auto& section : card.sections) {
        for (auto& tile : section.tiles)
            apply(tile.symbol);
    }
}

/// Gives a symbol that stands in several slots, as in x · x, one rule with a term for each. By slot: its terms.
std::vector<int> joinRepeatedRules(Formula& formula)
{
    std::vector<int> terms(formula.backward.size(), 1);
    std::map<std::string, std::size_t> firstOf;
    for (std::size_t slot = 0; slot < formula.backward.size(); ++slot) {
        if (formula.backward[slot].empty())
            continue;
        if (const auto [first, isNew] = firstOf.try_emplace(formula.symbols[slot], slot); !isNew) {
            const auto term = std::exchange(formula.backward[slot], {});
            formula.backward[first->second] += term.starts_with("−") ? " + (" + term + ')' : " + " + term;
            ++terms[first->second];
        }
    }
    return terms;
}

} // namespace

void completeRules(
    Formula& formula, const Analysis& analysis, LayerId id, const RunRecord& run, const BackwardPlan& plan)
{
    const auto& graph = analysis.graph();
    const auto& layer = graph.layer(id);
    const auto operands = layer.operands();
    const bool broadcasts = (traitsOf(layer).kind == OpKind::Elementwise || traitsOf(layer).arithmetic)
        && !formula.forward.starts_with("f(");
    const auto typeIn = [&](ValueId value) -> std::optional<TensorType> {
        if (value == noValue)
            return {};
        const auto& constant = graph.value(value).constant;
        return constant ? TensorType{constant->dtype, constant->shape} : run.values[value].type;
    };
    const auto result = typeIn(layer.outputs.empty() ? noValue : layer.outputs.front());
    bool sums = false;
    bool forks = false;
    for (std::size_t slot = 0; slot < std::min(operands.size(), formula.backward.size()); ++slot) {
        auto& rule = formula.backward[slot];
        const auto type = typeIn(operands[slot]);
        if (type && !isFloating(type->dtype))
            rule.clear();
        if (!type || rule.empty())
            continue;
        if (broadcasts && result && elementCount(type->shape) < elementCount(result->shape)) {
            rule = fmt::format(fmt::runtime(rule.starts_with('@') ? "∑ {}" : "∑ ({})"), rule);
            sums = true;
        }
    }
    const auto terms = joinRepeatedRules(formula);
    for (std::size_t slot = 0; slot < std::min(operands.size(), formula.backward.size()); ++slot) {
        if (!formula.backward[slot].empty() && operands[slot] != noValue && plan.uses[operands[slot]] > terms[slot]) {
            formula.backward[slot] += " + …";
            forks = true;
        }
    }
    formula.words += sums ? " ∑ adds over the axes that were broadcast." : "";
    formula.words += forks ? " The dots stand for its other uses." : "";
}

std::string letterOf(const Objective& objective, const Analysis& analysis)
{
    if (!analysis.presentation.usesOwnNames || objective.text == "L" || analysis.graph().findValue("L") == noValue)
        return "L";
    const auto text = toQt(objective.text);
    return text.size() == 1 && text.front().isLetter() ? objective.text : "ℒ";
}

std::string operatorText(const Analysis& analysis, const Layer& layer)
{
    return analysis.presentation.usesOwnNames ? wordFor(layer) : layer.op;
}

void useScriptsNames(Card& card, const Analysis& analysis, const Objective& objective)
{
    const auto& graph = analysis.graph();
    const auto& layer = graph.layer(card.layer);
    auto& formula = card.formula;
    auto values = layer.operands();
    auto generic = formula.symbols;
    if (card.primitive >= 0)
        return;
    formula.title = wordFor(layer);
    if (layer.outputs.size() != 1)
        return;
    values.push_back(layer.outputs.front());
    generic.emplace_back("y");

    // A value without a fit name gets a letter that the program does not use.
    QString spare = "uvpqrstmn";
    spare.removeIf([&](QChar letter) { return graph.findValue(QString(letter).toStdString()) != noValue; });
    Symbols symbols;
    std::map<ValueId, QString> given;
    QStringList legend;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] == noValue)
            continue;
        const auto& value = graph.value(values[i]);
        // Indices, and a loaded model's weights, keep the rule's own letters.
        if (value.constant && !value.constant->shape.empty()
            && (!isFloating(value.constant->dtype) || value.name.find('.') != std::string::npos))
            continue;
        auto& notation = given.try_emplace(values[i], notationOf(value)).first->second;
        if (notation.isEmpty() && !spare.isEmpty()) {
            notation = spare.front();
            spare.remove(0, 1);
            // Of a module's path, its end is enough.
            const auto name = toQt(value.name);
            legend.push_back(notation + " is "
                + (name.contains(QRegularExpression(R"(^\w+(\.\w+){2,}$)")) ? name.section('.', -1) : name));
        }
        if (!notation.isEmpty())
            symbols[toQt(generic[i])] = notation;
        if (isLiteral(value) && i < formula.backward.size())
            formula.backward[i].clear();
    }
    for (auto* list : {&formula.symbols, &formula.backward}) {
        for (auto& notation : *list)
            rename(notation, symbols);
    }
    const bool isPower = traitsOf(layer).arithmetic == BinaryOp::Power && values.size() == 3;
    if (const auto exponent = isPower ? graph.value(values[1]).constant : std::nullopt;
        exponent && exponent->shape.empty()) {
        const auto lower = exponent->load().at(0) - 1;
        auto& rule = formula.backward.front();
        rule = rule.substr(0, rule.rfind("^{")) + (lower == 1 ? "" : "^{" + numberText(lower) + '}');
    }
    rename(formula.forward, symbols);
    rename(card.result, symbols);
    for (auto& section : card.sections) {
        for (auto& tile : section.tiles)
            rename(tile.symbol, symbols);
    }
    if (const auto letter = letterOf(objective, analysis); letter != "L")
        useGradientSign(card, "@[" + letter + ']');
    if (!legend.isEmpty())
        formula.words += " Here " + legend.join(", and ").toStdString() + '.';
}

} // namespace tensorscope
