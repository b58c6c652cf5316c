#include "app/session/NamedCard.h"

#include "app/session/Figures.h"
#include "app/session/Strings.h"

#include <QRegularExpression>

#include <algorithm>

namespace tensorscope {

namespace {

using Symbols = std::map<QString, QString>;

/// Empty if the name would not read well in a formula.
QString notationOf(const Value& value)
{
    constexpr qsizetype longestName = 12;
    if (value.constant && value.constant->shape.empty()) {
        const auto number = value.constant->load().at(0);
        return toQt(fmt::format(fmt::runtime(number < 0 ? "({})" : "{}"), numberText(number)));
    }
    const auto name = toQt(value.name);
    if (name.contains(QRegularExpression(R"(^\pL\d*$)")))
        return name.size() == 1 ? name : name.front() + ("_{" + name.mid(1) + '}');
    if (name.size() <= longestName && name.contains(QRegularExpression("^[a-z][a-zA-Z]+$")))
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

} // namespace

void useProgramsNames(Card& card, const Graph& graph)
{
    const auto& layer = graph.layer(card.layer);
    auto& formula = card.formula;
    auto values = layer.operands();
    auto generic = formula.symbols;
    if (card.primitive >= 0 || layer.outputs.size() != 1)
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
        if (value.constant && !isFloating(value.constant->dtype) && !value.constant->shape.empty())
            continue;
        auto& notation = given.try_emplace(values[i], notationOf(value)).first->second;
        if (notation.isEmpty() && !spare.isEmpty()) {
            notation = spare.front();
            spare.remove(0, 1);
            legend.push_back(notation + " is " + toQt(value.name));
        }
        if (!notation.isEmpty())
            symbols[toQt(generic[i])] = notation;
        if (value.constant && value.constant->shape.empty() && i < formula.backward.size())
            formula.backward[i].clear();
    }
    for (auto* list : {&formula.symbols, &formula.backward}) {
        for (auto& notation : *list)
            rename(notation, symbols);
    }
    if (const auto& exponent = graph.value(values[values.size() - 2]).constant;
        layer.op == "Pow" && exponent && exponent->shape.empty()) {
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
    if (!legend.isEmpty())
        formula.words += " Here " + legend.join(", and ").toStdString() + '.';
}

} // namespace tensorscope
