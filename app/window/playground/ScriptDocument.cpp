#include "app/window/playground/ScriptDocument.h"

#include "app/desktop/Strings.h"
#include "app/script/Course.h"
#include "app/script/Formulas.h"
#include "core/formats/Files.h"

#include <QFileInfo>

namespace tensorscope {

namespace {

constexpr std::array slotNames{"formulas", "script", "python", "lesson"};

constexpr auto firstFormulas = "w = 0.5\nx = 1.5\nb = 0.5\nz = w * x + b\ny = tanh(z)\nL = (y - 1) ^ 2\n";
constexpr auto firstScript = R"(const scale = slider("scale", 1);
const x = tensor([[1, 2], [3, 4]]);
const w = randn([2, 3]).requiresGrad();
const h = x.matmul(w).mul(scale).tanh();
const loss = h.sum();
console.log(loss.backward().wrt(w));
)";
constexpr auto firstPython = R"(import torch

x = torch.tensor([1.0, 2.0])
W = torch.randn(3, 2, requires_grad=True)
h = torch.tanh(W @ x)
loss = ((h - 1) ** 2).sum()
loss.backward()
print(W.grad)
)";

} // namespace

ScriptDocument::ScriptDocument(Jobs& jobs) : m_jobs(jobs), m_drafts(jobs)
{
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, [this](const QString& file) {
        for (const auto slot : {OfFormulas, OfScript, OfPython, OfLesson}) {
            if (m_pages[slot].file == file)
                follow(slot);
        }
    });
}

bool ScriptDocument::opens(const QString& file)
{
    return isScriptOrLesson(file);
}

Lesson ScriptDocument::read(Slot slot, const QString& file)
{
    if (slot == OfLesson)
        return readLesson(file.isEmpty() ? firstLessonIn(builtInCourse) : file);
    constexpr std::array examples{firstFormulas, firstScript, firstPython};
    return {.code = file.isEmpty() ? examples.at(slot) : readScriptText(file), .language = static_cast<Language>(slot)};
}

void ScriptDocument::fill(Slot slot, const QString& file, const Lesson& original)
{
    m_pages[slot] = {file, original, {}, true};
    m_pages[slot].isForeign = !file.isEmpty() && !m_trusted.contains(original.code);
    m_pages[slot].text = m_drafts.restore(keyOf(slot), original.code).value_or(original.code);
    watchFiles();
}

void ScriptDocument::watchFiles()
{
    // A file that is replaced, rather than written into, drops out of the watch.
    if (!m_watcher.files().isEmpty())
        m_watcher.removePaths(m_watcher.files());
    for (const auto& each : m_pages) {
        if (!each.file.startsWith(':') && QFileInfo::exists(each.file))
            m_watcher.addPath(each.file);
    }
}

void ScriptDocument::follow(Slot slot)
{
    // A file that cannot be read for the moment leaves the text as it is.
    m_jobs.post(
        {Jobs::Lane::Files, &m_watcher, "Reading " + QFileInfo(m_pages[slot].file).fileName(),
            [this](const QString&) { watchFiles(); }},
        [slot, file = m_pages[slot].file](Ticket&) { return read(slot, file); },
        [this, slot, file = m_pages[slot].file](const Lesson& original) {
            const auto& followed = m_pages[slot];
            if (followed.file != file || (slot != OfLesson && followed.original.code == original.code)) {
                watchFiles();
                return;
            }
            if (!followed.isForeign)
                m_trusted.insert(original.code);
            fill(slot, file, original);
            if (isActive() && slot == this->slot())
                Q_EMIT replaced();
            Q_EMIT changed();
        });
}

void ScriptDocument::load(Slot slot, const QString& file, bool isResumed)
{
    const auto finish = [this, slot, file, isResumed](const Lesson& original) {
        fill(slot, file, original);
        m_mode = slot == OfLesson ? Lessons : Playground;
        m_playgroundSlot = slot == OfLesson ? m_playgroundSlot : slot;
        m_pages[slot].isSuspect = isResumed && m_drafts.wereAbandoned() && language() == Language::JavaScript
            && (isModified() || !folder().isEmpty());
        m_drafts.setLastOpen(slotNames[slot], file);
        if (!folder().isEmpty() && opens(file))
            Q_EMIT visited(file);
        Q_EMIT replaced();
        Q_EMIT changed();
    };
    const auto refuse = [this, slot, file, isResumed](const QString& message) {
        // The file may be gone while its changes are not.
        if (slot != OfLesson && file != m_pages[slot].file) {
            m_drafts.move(file, slotNames[slot],
                QString("%1 could not be opened, but your unsaved changes to it were kept.")
                    .arg(QFileInfo(file).fileName()));
            Q_EMIT changed();
        }
        if (isResumed && !file.isEmpty())
            load(slot, {}, true);
        else
            Q_EMIT m_jobs.problem(message);
    };
    m_jobs.replace(
        {Jobs::Lane::Files, this, "Opening " + QFileInfo(file).fileName(), refuse},
        [slot, file](Ticket&) { return read(slot, file); }, finish);
}

void ScriptDocument::show(Slot slot)
{
    if (!m_pages[slot].isLoaded) {
        load(slot, m_drafts.lastOpen(slotNames[slot]), true);
        return;
    }
    if (isActive() && slot == this->slot())
        return;
    m_jobs.drop(this);
    m_mode = slot == OfLesson ? Lessons : Playground;
    m_playgroundSlot = slot == OfLesson ? m_playgroundSlot : slot;
    Q_EMIT replaced();
    Q_EMIT changed();
}

void ScriptDocument::setMode(Mode mode)
{
    if (mode != Model) {
        show(mode == Lessons ? OfLesson : m_playgroundSlot);
    } else if (m_jobs.drop(this); std::exchange(m_mode, mode) != mode) {
        Q_EMIT replaced();
        Q_EMIT changed();
    }
}

void ScriptDocument::open(const QString& file)
{
    const QFileInfo info(file);
    if (isLessonOrCourse(file))
        load(OfLesson, info.isDir() ? firstLessonIn(file) : info.absoluteFilePath());
    else
        load(static_cast<Slot>(languageOfFile(file)), info.absoluteFilePath());
}

QString ScriptDocument::keyOf(Slot slot) const
{
    const auto& file = m_pages[slot].file;
    return !file.isEmpty() ? file : slot == OfLesson ? firstLessonIn(builtInCourse) : slotNames[slot];
}

QString ScriptDocument::asideNotice() const
{
    return isActive() ? m_drafts.aside(draftKey()).value_or(Draft()).asideBecause : QString();
}

void ScriptDocument::restoreAside()
{
    const auto aside = m_drafts.aside(draftKey());
    if (!aside)
        return;
    m_drafts.forgetAside(draftKey());
    if (aside->text != text()) {
        m_drafts.setAside(draftKey(), "The unsaved version that was here before was set aside.");
        rewrite(aside->text, false);
    }
    Q_EMIT changed();
}

void ScriptDocument::discardAside()
{
    m_drafts.forgetAside(draftKey());
    Q_EMIT changed();
}

void ScriptDocument::moveToPython()
{
    const auto python = withPythonImports(text());
    const bool isForeign = page().isForeign;
    fill(OfPython, {}, read(OfPython, {}));
    auto& moved = m_pages[OfPython];
    if (moved.text != python)
        m_drafts.setAside(keyOf(OfPython), "The unsaved Python that was here before was set aside.");
    moved.text = python;
    moved.isForeign = isForeign;
    m_drafts.keep(keyOf(OfPython), python, moved.original.code);
    m_drafts.setLastOpen(slotNames[OfPython], {});
    show(OfPython);
}

void ScriptDocument::trust()
{
    m_pages[slot()].isForeign = false;
    m_trusted.insert(page().original.code);
}

void ScriptDocument::rewrite(const QString& text, bool continues)
{
    edit(text);
    Q_EMIT rewritten(continues);
}

void ScriptDocument::edit(const QString& text)
{
    if (!isActive() || std::exchange(m_pages[slot()].text, text) == text)
        return;
    m_pages[slot()].isSuspect = false;
    m_drafts.keep(draftKey(), text, page().original.code);
    Q_EMIT changed();
    Q_EMIT edited();
}

void ScriptDocument::revert()
{
    m_jobs.replace(
        {Jobs::Lane::Files, this, "Reading " + name()},
        [slot = slot(), file = page().file](Ticket&) { return read(slot, file); },
        [this](const Lesson& original) {
            m_pages[slot()] = {page().file, original, original.code, true, false, page().isForeign};
            m_drafts.keep(draftKey(), original.code, original.code);
            Q_EMIT replaced();
            Q_EMIT changed();
        });
}

void ScriptDocument::save(const QString& file)
{
    auto target = file.isEmpty() ? page().file : QFileInfo(file).absoluteFilePath();
    if (!isActive() || (file.isEmpty() && !hasFile()))
        return;
    const auto suffix = QFileInfo(target).suffix().toLower();
    if (suffix != extension() && (suffix != "mjs" || language() != Language::JavaScript)) {
        target += '.' + extension();
        // The dialog asked about another name.
        if (QFileInfo::exists(target)) {
            Q_EMIT m_jobs.problem(target + " exists; choose it by its whole name to replace it.");
            return;
        }
    }
    // An earlier save may still be on its way, so the file may also hold what that writes.
    auto& known = m_pages[slot()].beingSaved;
    const auto expected = target == page().file ? QStringList{page().original.code} + known : QStringList();
    known.push_back(text());
    m_jobs.post(
        Jobs::saving(&m_jobs, QFileInfo(target).fileName()),
        [target, expected, text = text()](Ticket&) {
            if (!expected.isEmpty() && QFileInfo::exists(target) && !expected.contains(readScriptText(target)))
                return false;
            writeFile(toPath(target), text.toStdString());
            return true;
        },
        [this, target, saved = slot(), from = page().file, text = text()](bool isWritten) {
            m_pages[saved].beingSaved.removeOne(text);
            if (isWritten) {
                noteSaved(saved, from, target, text);
                return;
            }
            Q_EMIT m_jobs.problem(QFileInfo(target).fileName() + " was not saved, as another program has changed it.");
            follow(saved);
        });
}

void ScriptDocument::noteSaved(Slot slot, const QString& from, const QString& target, const QString& text)
{
    if (opens(target))
        Q_EMIT visited(target);
    auto& written = m_pages[slot];
    if (slot == OfLesson || written.file != from)
        return;
    m_drafts.keep(keyOf(slot), {}, {});
    m_drafts.setAside(
        target, "You saved another text under this name, so your earlier unsaved changes were set aside.");
    written.file = target;
    written.original.code = text;
    if (!written.isForeign)
        m_trusted.insert(text);
    // More may have been typed meanwhile.
    m_drafts.keep(target, written.text, text);
    m_drafts.setLastOpen(slotNames[slot], target);
    watchFiles();
    Q_EMIT changed();
    if (from != target)
        Q_EMIT edited();
}

QString ScriptDocument::name() const
{
    if (m_mode == Lessons && !lesson().title.isEmpty())
        return lesson().title;
    constexpr std::array untitled{"Untitled formulas", "Untitled script", "Untitled Python"};
    return page().file.isEmpty() ? untitled.at(notation()) : QFileInfo(page().file).fileName();
}

QString ScriptDocument::extension() const
{
    return std::array{"formula", "js", "py"}.at(notation());
}

QString ScriptDocument::folder() const
{
    return page().file.isEmpty() || page().file.startsWith(':') ? QString() : QFileInfo(page().file).absolutePath();
}

} // namespace tensorscope
