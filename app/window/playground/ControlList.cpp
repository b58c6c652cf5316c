#include "app/window/playground/ControlList.h"

#include "app/script/ControlText.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tensorscope {

namespace {

/// A step's result in no more digits than it takes to keep the step within 0.1%, so that the text stays readable.
double steppedValue(double value, double step)
{
    constexpr int floatDigits = 9;
    for (int digits = 1; digits < floatDigits; ++digits) {
        const auto rounded = QString::number(value + step, 'g', digits).toDouble();
        if (std::abs(rounded - (value + step)) <= 1e-3 * std::abs(step))
            return rounded;
    }
    return value + step;
}

} // namespace

ControlList::ControlList(ScriptDocument& scriptDocument) : m_scriptDocument(scriptDocument)
{
    connect(&scriptDocument, &ScriptDocument::edited, this, &ControlList::changed);
}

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

void ControlList::show(std::vector<Control> controls, const QString& text)
{
    for (auto& control : isMoved() ? std::span(controls) : std::span<Control>()) {
        const auto known = std::ranges::find(m_shown, control.name, &Control::name);
        if (known == m_shown.end() || known->value.shape() != control.value.shape())
            continue;
        // The run may have begun before the latest move.
        if (text != m_scriptDocument.text())
            control.value = known->value;
        // A range that follows the value in the text would run away from a slider that is dragged to its end.
        if (control.hasOwnRange || !std::ranges::all_of(control.value.toDoubles(), [&](double value) {
                return value >= known->minimum && value <= known->maximum;
            }))
            continue;
        control.minimum = known->minimum;
        control.maximum = known->maximum;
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
    if (const auto chosen = memory().learning.find(control.name); chosen != memory().learning.end())
        return control.isTensor && chosen->second;
    // By custom these are data, unless there is nothing else to learn.
    const auto isWeight = [](const Control& each) {
        return each.isTensor && !QStringList{"x", "X", "y", "Y", "t", "target"}.contains(each.name);
    };
    return isWeight(control) || (control.isTensor && std::ranges::none_of(m_shown, isWeight));
}

const ControlList::Memory& ControlList::memory() const
{
    static const Memory none;
    const auto found = m_memories.find(m_scriptDocument.draftKey());
    return found != m_memories.end() ? found->second : none;
}

bool ControlList::set(int row, const std::vector<double>& values)
{
    if (!std::ranges::all_of(values, [](double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }))
        return false;
    m_shown[row].value = Data::of(values, m_shown[row].value.shape());
    Q_EMIT dataChanged(index(row), index(row), {Values});
    return true;
}

void ControlList::write(const QStringList& names)
{
    const auto text = withControlValues(m_scriptDocument.text(), m_scriptDocument.lesson().language, m_shown, names);
    const bool continues = isMoved();
    auto& remembered = m_memories[m_scriptDocument.draftKey()];
    if (!continues)
        remembered.typed = m_scriptDocument.text();
    remembered.written = text;
    m_scriptDocument.rewrite(text, continues);
}

void ControlList::setValue(int row, int cell, double value)
{
    if (row < 0 || row >= rowCount() || cell < 0 || cell >= m_shown[row].value.size()
        || m_shown[row].value.at(cell) == value)
        return;
    auto values = m_shown[row].value.toDoubles();
    values[cell] = value;
    if (set(row, values))
        write({m_shown[row].name});
}

void ControlList::setLearns(int row, bool learns)
{
    if (row < 0 || row >= rowCount())
        return;
    m_memories[m_scriptDocument.draftKey()].learning[m_shown[row].name] = learns;
    Q_EMIT dataChanged(index(row), index(row), {Learns});
    Q_EMIT changed();
}

void ControlList::reset()
{
    if (isMoved())
        m_scriptDocument.rewrite(memory().typed, false);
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
    return memory().written == m_scriptDocument.text() && memory().typed != m_scriptDocument.text();
}

void ControlList::descend(const std::map<QString, std::vector<double>>& gradients, double rate)
{
    QStringList moved;
    for (int row = 0; row < rowCount(); ++row) {
        auto values = m_shown[row].value.toDoubles();
        const auto gradient = gradients.find(m_shown[row].name);
        if (gradient == gradients.end() || gradient->second.size() != values.size())
            continue;
        std::ranges::transform(values, gradient->second, values.begin(),
            [&](double value, double slope) { return steppedValue(value, -rate * slope); });
        if (set(row, values))
            moved.push_back(m_shown[row].name);
    }
    if (!moved.isEmpty())
        write(moved);
}

} // namespace tensorscope
