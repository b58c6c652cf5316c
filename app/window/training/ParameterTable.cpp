#include "app/window/training/ParameterTable.h"

#include "core/inspect/Figures.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

enum ParameterRole : std::uint16_t { ParameterName = Qt::UserRole, IsLearnt, IsFrozen, ParameterCells, ChangePortion };

/// 0 for a statistic, and for a weight that was all zeros.
double relativeChange(const ChangeSummary& change)
{
    return change.tensors.gradient && change.norm > 0 ? change.changeNorm / change.norm : 0;
}

} // namespace

ParameterTable::ParameterTable(const Collaborators& collaborators, Revisions& revisions)
    : Collaborators(collaborators), m_revisions(revisions), m_probe(m_jobs, m_document.scratch())
{
    connect(&revisions, &Revisions::restarted, this, [this](bool isOtherModel) {
        if (isOtherModel) {
            m_jobs.drop(this);
            beginResetModel();
            m_parameters.clear();
            m_patterns.clear();
            m_current = 0;
            endResetModel();
            list();
        }
        showChanges({});
    });
}

void ParameterTable::setWanted(bool wanted)
{
    m_wanted = wanted;
    list();
    refresh();
}

void ParameterTable::list()
{
    if (!m_wanted || !m_parameters.empty() || !m_revisions.hasGraph())
        return;
    m_jobs.replace(
        {Jobs::Lane::Views, this, "Listing the parameters"},
        [model = m_revisions.model()](Ticket&) {
            auto copy = *model;
            untangleWeights(copy);
            return parametersOf(copy);
        },
        [this](const std::vector<Parameter>& parameters) {
            beginResetModel();
            m_parameters = parameters;
            endResetModel();
            refresh();
        });
}

int ParameterTable::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_parameters.size());
}

QHash<int, QByteArray> ParameterTable::roleNames() const
{
    return {{ParameterName, "name"}, {IsLearnt, "learnt"}, {IsFrozen, "frozen"}, {ParameterCells, "cells"},
        {ChangePortion, "portion"}};
}

QVariant ParameterTable::data(const QModelIndex& index, int role) const
{
    const auto& parameter = m_parameters.at(index.row());
    const auto found = m_changes.find(parameter.value);
    const auto* change = found == m_changes.end() ? nullptr : &found->second;
    const auto figure = [](bool isKnown, double value) { return isKnown ? toQt(numberText(value, 2)) : QString(); };
    switch (role) {
    case ParameterName:
        return toQt(parameter.name);
    case IsLearnt:
        return parameter.role == Parameter::Role::Weight;
    case IsFrozen:
        return parameter.frozen;
    case ParameterCells:
        if (change == nullptr)
            return QStringList{toQt(shapeText(parameter.shape)), "", "", ""};
        return QStringList{toQt(shapeText(parameter.shape)),
            figure(bool(change->tensors.gradient), change->gradientNorm), figure(true, change->changeNorm),
            figure(relativeChange(*change) > 0, relativeChange(*change))};
    case ChangePortion:
        return change != nullptr && m_greatestShare > 0 ? relativeChange(*change) / m_greatestShare : 0.0;
    default:
        return {};
    }
}

QString ParameterTable::patterns() const
{
    return toQt(fmt::format("{}", fmt::join(m_patterns, ", ")));
}

void ParameterTable::setPatterns(const QString& text)
{
    std::vector<std::string> patterns;
    for (const auto& each : text.split(',')) {
        if (!each.trimmed().isEmpty())
            patterns.push_back(each.trimmed().toStdString());
    }
    refreeze(patterns);
}

void ParameterTable::toggleFrozen(int row)
{
    if (row < 0 || row >= rowCount() || m_parameters[row].role != Parameter::Role::Weight)
        return;
    const auto& name = m_parameters[row].name;
    auto patterns = m_patterns;
    std::erase_if(patterns, [&](const std::string& each) { return each == name || each == '!' + name; });
    auto others = m_parameters;
    freeze(others, patterns);
    if (others[row].frozen == m_parameters[row].frozen)
        patterns.push_back(others[row].frozen ? '!' + name : name);
    refreeze(patterns);
}

void ParameterTable::refreeze(const std::vector<std::string>& patterns)
{
    try {
        freeze(m_parameters, patterns);
        m_patterns = patterns;
    } catch (const Error& error) {
        Q_EMIT m_jobs.problem(toQt(error.what()));
    }
    refresh();
}

QString ParameterTable::summary() const
{
    double all = 0;
    double learning = 0;
    for (const auto& each : m_parameters) {
        const auto count = each.role == Parameter::Role::Weight ? static_cast<double>(elementCount(each.shape)) : 0;
        all += count;
        learning += each.frozen ? 0 : count;
    }
    return toQt(learning == all ? fmt::format("all {} learn", countText(all))
                                : fmt::format("{} of {} learn", countText(learning), countText(all)));
}

void ParameterTable::setCurrent(int row)
{
    if (row < 0 || row >= rowCount())
        return;
    m_current = row;
    refresh();
    if (!m_revisions.isAvailable())
        return;
    const auto& analysis = *m_document.analysis();
    if (const auto id = analysis.graph().findValue(m_parameters[row].name); id != noValue) {
        for (const auto layer : analysis.graph().value(id).consumers) {
            if (const auto entry = analysis.outline->entryOf(layer); entry != noEntry)
                return m_selection.select(entry);
        }
    }
}

void ParameterTable::showChanges(std::map<ValueId, ChangeSummary> changes)
{
    m_changes = std::move(changes);
    m_greatestShare = 0;
    for (const auto& entry : m_changes)
        m_greatestShare = std::max(m_greatestShare, relativeChange(entry.second));
    refresh();
}

void ParameterTable::refresh()
{
    const auto found = m_current < rowCount() ? m_changes.find(m_parameters[m_current].value) : m_changes.end();
    if (!m_wanted || m_changes.empty())
        m_probe.clear("Take a step to see how it changes each weight.");
    else if (found == m_changes.end())
        m_probe.clear("The last step left it as it was.");
    else
        m_probe.look({.read = [change = found->second.tensors] { return change.after - change.before; },
            .known = m_document.analysis()->axes.of(found->first)});
    if (rowCount() > 0)
        Q_EMIT dataChanged(index(0), index(rowCount() - 1));
    Q_EMIT changed();
}

} // namespace tensorscope
