#include "app/window/playground/ControlList.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

QHash<int, QByteArray> ControlList::roleNames() const
{
    return {{Name, "name"}, {Values, "values"}, {Columns, "columns"}, {IsGrid, "isGrid"}, {Minimum, "minimum"},
        {Maximum, "maximum"}, {Step, "step"}, {IsTensor, "isTensor"}, {Learns, "learns"}};
}

QVariant ControlList::data(const QModelIndex& index, int role) const
{
    if (!checkIndex(index, CheckIndexOption::IndexIsValid))
        return {};
    const auto& control = m_shown[index.row()];
    const auto values = control.value.values<double>();
    switch (role) {
    case Name:
        return control.name;
    case Values:
        return QVariantList(values.begin(), values.end());
    case Columns:
        return control.value.shape().empty() ? 1 : static_cast<int>(control.value.shape().back());
    case IsGrid:
        return !control.value.shape().empty();
    case Minimum:
        return control.minimum;
    case Maximum:
        return control.maximum;
    case Step:
        return control.step;
    case IsTensor:
        return control.isTensor;
    case Learns:
        return learns(control);
    default:
        return {};
    }
}

void ControlList::show(std::vector<Control> controls)
{
    // The run may have begun before the latest move.
    for (auto& control : controls) {
        const auto setting = std::ranges::find(m_settings, control.name, &Control::name);
        control.value =
            setting != m_settings.end() && setting->initial == control.initial ? setting->value : control.initial;
    }
    const auto formOf = [](const Control& control) { return std::pair(control.name, control.value.shape()); };
    // Rows that stay keep their delegates, one of which is being dragged.
    const auto same =
        static_cast<int>(std::ranges::mismatch(m_shown, controls, {}, formOf, formOf).in1 - m_shown.begin());
    if (same < rowCount()) {
        beginRemoveRows({}, same, rowCount() - 1);
        m_shown.resize(same);
        endRemoveRows();
    }
    const bool grows = same < std::ssize(controls);
    if (grows)
        beginInsertRows({}, same, static_cast<int>(controls.size()) - 1);
    m_shown = std::move(controls);
    if (grows)
        endInsertRows();
    if (same > 0)
        Q_EMIT dataChanged(index(0), index(same - 1));
    Q_EMIT changed();
}

bool ControlList::learns(const Control& control) const
{
    if (const auto chosen = m_learning.find(control.name); chosen != m_learning.end())
        return control.isTensor && chosen->second;
    // By custom these are data, unless there is nothing else to learn.
    const auto isWeight = [](const Control& each) {
        return each.isTensor && !QStringList{"x", "X", "y", "Y", "t", "target"}.contains(each.name);
    };
    return isWeight(control) || (control.isTensor && std::ranges::none_of(m_shown, isWeight));
}

void ControlList::switchTo(const QString& key)
{
    m_others[std::exchange(m_key, key)] = {m_settings, m_learning};
    std::tie(m_settings, m_learning) = m_others[key];
    show({});
}

void ControlList::set(int row, const std::vector<double>& values)
{
    auto& control = m_shown[row];
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        return;
    control.value = Data::of(values, control.value.shape());
    std::erase_if(m_settings, [&](const Control& setting) { return setting.name == control.name; });
    m_settings.push_back(control);
    Q_EMIT dataChanged(index(row), index(row), {Values});
    Q_EMIT changed();
}

void ControlList::setValue(int row, int cell, double value)
{
    if (row < 0 || row >= rowCount() || cell < 0 || cell >= m_shown[row].value.size()
        || m_shown[row].value.at(cell) == value)
        return;
    auto values = m_shown[row].value.toDoubles();
    values[cell] = value;
    set(row, values);
    Q_EMIT movedOne();
}

void ControlList::setLearns(int row, bool learns)
{
    if (row < 0 || row >= rowCount())
        return;
    m_learning[m_shown[row].name] = learns;
    Q_EMIT dataChanged(index(row), index(row), {Learns});
    Q_EMIT changed();
}

void ControlList::reset()
{
    m_settings.clear();
    show(m_shown);
    Q_EMIT movedOne();
}

QStringList ControlList::learners() const
{
    QStringList names;
    for (const auto& control : m_shown) {
        if (learns(control))
            names.push_back(control.name);
    }
    return names;
}

bool ControlList::isMoved() const
{
    return std::ranges::any_of(m_shown, [](const Control& control) { return control.value != control.initial; });
}

void ControlList::descend(const std::map<QString, std::vector<double>>& gradients, double rate)
{
    for (int row = 0; row < rowCount(); ++row) {
        auto values = m_shown[row].value.toDoubles();
        const auto gradient = gradients.find(m_shown[row].name);
        if (gradient == gradients.end() || gradient->second.size() != values.size())
            continue;
        std::ranges::transform(
            values, gradient->second, values.begin(), [&](double value, double slope) { return value - rate * slope; });
        set(row, values);
    }
    Q_EMIT movedOne();
}

} // namespace tensorscope
