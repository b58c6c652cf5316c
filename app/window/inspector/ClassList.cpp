#include "app/window/inspector/ClassList.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"
#include "core/inspect/Prediction.h"

namespace tensorscope {
namespace {

constexpr std::size_t shownClasses = 5;

} // namespace

ClassList::ClassList(const Collaborators& collaborators) : Collaborators(collaborators)
{
    connect(&m_document, &Document::replaced, this, [this] {
        const auto own = m_document.isOpen() ? labelsOf(*m_document.analysis()->model) : Labels();
        // A revision keeps the names from a file, unless training has given it others.
        if (std::exchange(m_own, own) == own && m_document.opening().source
            && m_document.opening().source == m_source.lock() && m_document.opening().revises)
            return;
        m_source = m_document.opening().source;
        m_jobs.drop(&m_reading);
        m_file.clear();
        m_labels = own;
        Q_EMIT renamed();
    });
    connect(&m_debugger, &Debugger::changed, this, &ClassList::refresh);
}

void ClassList::loadNames(const QString& file)
{
    m_jobs.replace(
        {Jobs::Lane::Files, &m_reading, "Reading class names"}, [file](Ticket&) { return readLabels(toPath(file)); },
        [this, file](const Labels& labels) {
            m_file = file;
            m_labels = labels;
            Q_EMIT renamed();
            refresh();
        });
}

QString ClassList::nameOf(std::int64_t index) const
{
    const bool known = index >= 0 && index < std::ssize(m_labels) && !m_labels[index].empty();
    return known ? toQt(m_labels[index]) : QString("Class %1").arg(index);
}

void ClassList::refresh()
{
    m_jobs.drop(this);
    const auto& analysis = m_document.analysis();
    const auto& snapshot = m_debugger.snapshot();
    const auto outputIn = [&](const RunRecord& record) {
        const auto inputs = m_inputs.prepared() ? m_inputs.prepared() : std::make_shared<const PreparedInputs>();
        return classifierOutputFor(*analysis->model, *inputs, record, m_labels.size());
    };
    m_output = snapshot ? outputIn(snapshot->record) : noValue;
    if (m_output != noValue && snapshot->tensors[m_output]) {
        m_jobs.post(
            {Jobs::Lane::Views, this, "Reading the prediction"},
            [model = analysis->model, output = m_output, scores = snapshot->tensors[m_output]](
                Ticket&) { return realScores(model->graph, output, scores.toData()); },
            [this, madeBy = finalActivationOf(analysis->graph(), m_output).kind](
                const Data& scores) { show(scores, madeBy); });
        return;
    }
    m_output = analysis ? outputIn(analysis->inferred.record) : noValue;
    m_top.clear();
    m_note = "Run to the end to see the likeliest classes.";
    Q_EMIT changed();
}

void ClassList::show(const Data& scores, Activation madeBy)
{
    m_top.clear();
    for (const auto& [index, probability] : topClasses(scores, shownClasses, madeBy)) {
        m_top.push_back(
            {static_cast<int>(index), nameOf(index), probability, QString::number(100 * probability, 'f', 1) + '%'});
    }
    const auto classes = scores.size() / (scores.shape().size() > 1 ? scores.shape()[0] : 1);
    m_note.clear();
    if (m_top.isEmpty())
        m_note = "The scores are not finite, so no class is likeliest.";
    else if (isNamed() && classes != std::ssize(m_labels))
        m_note = toQt(
            fmt::format("{} for {} classes: they may be out of step.", plural(std::ssize(m_labels), "name"), classes));
    Q_EMIT changed();
}

} // namespace tensorscope
