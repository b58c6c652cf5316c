#include "app/window/backward/TargetChoice.h"

#include "app/desktop/Strings.h"
#include "app/report/NamedCard.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

TargetChoice::TargetChoice(const Collaborators& collaborators, ClassList& classes, Inspector& inspector)
    : Collaborators(collaborators), m_classes(classes), m_inspector(inspector)
{
    connect(&m_debugger, &Debugger::changed, this, &TargetChoice::changed);
    connect(&classes, &ClassList::changed, this, &TargetChoice::changed);
}

void TargetChoice::chooseClass(int index)
{
    if (m_classes.isClassifier())
        m_debugger.differentiate({.ofClass = index, .labels = m_classes.labels()});
}

void TargetChoice::chooseLabel(const QString& label)
{
    if (m_classes.isClassifier())
        m_debugger.differentiate({.label = label.trimmed().toStdString(), .labels = m_classes.labels()});
}

void TargetChoice::chooseCells(const QString& text)
{
    m_debugger.differentiate({.cells = text.trimmed().toStdString()});
}

void TargetChoice::chooseInspected()
{
    const auto& probe = *m_inspector.probe();
    if (!probe.isReady())
        return;
    const auto index = probe.cell() >= 0 ? toQt(probe.view()->indexText(probe.cell())) : probe.planeText();
    m_debugger.differentiate({.cells = index.mid(1, index.size() - 2).toStdString(), .tensor = m_inspector.value()});
}

void TargetChoice::chooseTargetFile(const QString& file)
{
    m_debugger.differentiate({.expected = toPath(file), .tensor = m_inspector.value()});
}

void TargetChoice::chooseSeedFile(const QString& file)
{
    m_debugger.differentiate({.seeds = {toPath(file)}, .tensor = m_inspector.value()});
}

QString TargetChoice::text() const
{
    const auto* backprop = m_debugger.backprop();
    if (backprop == nullptr)
        return {};
    const auto name =
        chosenClass() >= 0 && m_classes.isNamed() ? " (" + m_classes.nameOf(chosenClass()) + ')' : QString();
    const auto letter = letterOf(*backprop->objective, *m_debugger.snapshot()->setup.analysis);
    return toQt((backprop->objective->text == letter ? "" : letter + " = ") + backprop->objective->text) + name + " = "
        + toQt(numberText(backprop->objectiveValue));
}

int TargetChoice::chosenClass() const
{
    const auto* backprop = m_debugger.backprop();
    return backprop != nullptr ? static_cast<int>(backprop->objective->ofClass.value_or(-1)) : -1;
}

} // namespace tensorscope
