#include "app/window/backward/TargetChoice.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"
#include "core/report/NamedCard.h"

namespace tensorscope {

TargetChoice::TargetChoice(Debugger& debugger, ClassList& classes, Inspector& inspector)
    : m_debugger(debugger), m_classes(classes), m_inspector(inspector)
{
    connect(&debugger, &Debugger::changed, this, &TargetChoice::changed);
    connect(&classes, &ClassList::changed, this, &TargetChoice::changed);
}

void TargetChoice::chooseClass(int index)
{
    if (m_classes.isClassifier())
        m_debugger.differentiate(
            [index, scores = m_classes.output()](Run& run) { return classScore(run, scores, index); });
}

void TargetChoice::chooseLabel(const QString& label)
{
    if (!m_classes.isClassifier())
        return;
    m_debugger.differentiate(
        [name = label.trimmed().toStdString(), labels = m_classes.labels(), scores = m_classes.output()](
            Run& run) { return crossEntropy(run.program().graph(), scores, classNamed(labels, name)); });
}

void TargetChoice::chooseCells(const QString& text)
{
    m_debugger.differentiate(
        [cells = text.trimmed().toStdString()](Run& run) { return objectiveOfCells(run.program().graph(), cells); });
}

void TargetChoice::chooseInspected()
{
    const auto& probe = *m_inspector.probe();
    if (!probe.isReady())
        return;
    const auto index = probe.cell() >= 0 ? toQt(probe.view()->indexText(probe.cell())) : probe.planeText();
    m_debugger.differentiate([value = m_inspector.value(), cells = index.mid(1, index.size() - 2).toStdString()](
                                 Run& run) { return objectiveOfCells(run.program().graph(), value, cells); });
}

void TargetChoice::chooseFile(const QString& file, FromFile make)
{
    m_debugger.differentiate([file, make = std::move(make), inspected = m_inspector.value()](Run& run) {
        const auto data = readArray(file);
        const auto& graph = run.program().graph();
        auto candidates = graph.outputs;
        if (inspected != noValue && !graph.value(inspected).constant)
            candidates.insert(candidates.begin(), inspected);
        for (const auto value : candidates) {
            if (const auto tensor = run.tensor(value); tensor && tensor.size() == data.size())
                return make(graph, value, data);
        }
        fail("{}: it holds {}, which fits neither the selected tensor nor an output", file.toStdString(),
            shapeText(data.shape()));
    });
}

void TargetChoice::chooseTargetFile(const QString& file)
{
    chooseFile(file, meanSquaredError);
}

void TargetChoice::chooseSeedFile(const QString& file)
{
    chooseFile(
        file, [](const Graph& graph, ValueId value, const Data& seed) { return seeded(graph, {{value, seed}}); });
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
