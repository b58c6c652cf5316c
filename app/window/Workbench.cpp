#include "app/window/Workbench.h"

#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "core/formats/Opening.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/session/Loading.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>

namespace tensorscope {

Workbench::Workbench()
{
    connect(&m_jobs, &Jobs::problem, this, &Workbench::setProblem);
    connect(&m_document, &Document::replaced, this, [this] {
        if (const auto& file = m_document.opening().file; !file.startsWith(':') && QFileInfo::exists(file))
            m_preferences.remember(file);
    });
    connect(&m_document, &Document::requested, this, [this] { setProblem({}); });
    connect(m_playground.document(), &ScriptDocument::replaced, this, [this] { setProblem({}); });
    connect(m_playground.document(), &ScriptDocument::visited, &m_preferences, &Preferences::remember);
    connect(&m_workspace, &WorkspaceState::saved, &m_preferences, &Preferences::remember);
    connect(&m_exports, &Exports::saved, &m_revisions, &Revisions::announce);
    connect(&m_handouts, &Handouts::saved, &m_revisions, &Revisions::announce);
    connect(&m_revisions, &Revisions::editing, this, [this] {
        constexpr int longestWait = 400;
        setProblem({});
        m_comparison.repeatAfterEdit();
        m_playground.trace()->setSettling(true, longestWait);
    });
    connect(&m_debugger, &Debugger::changed, this, [this] {
        const auto& now = m_debugger.snapshot();
        const bool gpuWorks = now && now->record.failures.empty() && now->setup.backend->info().kind != DeviceKind::Cpu
            && !now->setup.backend->isLost();
        if (gpuWorks && DeviceList::suggestsCpu(m_problem))
            setProblem({});
    });
    const auto followBudget = [this] { m_debugger.setMemoryBudget(m_preferences.memoryBudgetBytes()); };
    connect(&m_preferences, &Preferences::budgetChanged, this, followBudget);
    followBudget();
}

void Workbench::setProblem(const QString& message)
{
    m_problem = message;
    Q_EMIT problemChanged();
}

void Workbench::open(const QString& file)
{
    if (ScriptDocument::opens(file) || (isPythonFile(toPath(file)) && m_playground.document()->isActive()))
        m_playground.document()->open(file);
    else
        m_document.openFile(file);
}

void Workbench::take(const QString& file)
{
    const auto extension = QFileInfo(file).suffix().toLower();
    const bool isInput =
        QStringList{"npy", "npz", "pb"}.contains(extension) || isPictureFile(file) || isSoundFile(toPath(file));
    const auto holdsWeights = [&] {
        const auto* format = formatAt(toPath(file));
        return format != nullptr && format->holds == Format::Holds::Weights;
    };
    if (file.isEmpty())
        setProblem("Only files on this computer can be dropped here.");
    else if (ScriptDocument::opens(file) || m_playground.document()->isActive())
        open(file);
    else if (m_revisions.hasGraph() && !isInput && holdsWeights())
        m_revisions.loadWeights(file);
    else if (m_document.isOpen() && isInput)
        m_inputs.chooseFile(noValue, file);
    else if (m_document.isOpen() && tokenInputOf(m_document.graph()) != noValue
        && QStringList{"tokenizer.json", "vocab.txt", "vocab.json"}.contains(QFileInfo(file).fileName()))
        m_document.useTokenizer(file);
    else if (m_document.isOpen() && QStringList{"txt", "csv", "json"}.contains(extension)
        && !holdsTfjsModel(toPath(file)))
        m_classes.loadNames(file);
    else
        m_document.openFile(file);
}

void Workbench::chooseDevice(const QString& id)
{
    m_preferences.keepDevice(id);
    m_devices.choose(id);
}

QString Workbench::modelPatterns()
{
    QStringList patterns;
    for (const auto* format : formats()) {
        for (const auto extension : format->extensions)
            patterns << '*' + toQt(extension) << '*' + toQt(extension).toUpper();
    }
    patterns.removeDuplicates();
    return patterns.join(' ');
}

void Workbench::copy(const QString& text)
{
    QGuiApplication::clipboard()->setText(text);
}

} // namespace tensorscope
