#include "app/window/playground/Sheet.h"

#include "app/script/Formulas.h"
#include "app/session/Strings.h"
#include "core/formats/Files.h"

#include <QFileInfo>

namespace tensorscope {

namespace {

constexpr std::array slotNames{"formulas", "script", "lesson"};

constexpr auto firstFormulas = "z = w * x + b\ny = tanh(z)\nL = (y - 1) ^ 2\n";
constexpr auto firstScript = R"(const scale = slider("scale", 1);
const x = tensor([[1, 2], [3, 4]]);
const w = randn([2, 3]).requiresGrad();
const h = x.matmul(w).mul(scale).tanh();
const loss = h.sum();
console.log(loss.backward().wrt(w));
)";

} // namespace

bool Sheet::opens(const QString& file)
{
    return QStringList{"js", "mjs", "formula", "md"}.contains(QFileInfo(file).suffix().toLower());
}

Lesson Sheet::read(Slot slot, const QString& file)
{
    if (slot == OfFormulas)
        return {.code = file.isEmpty() ? firstFormulas : readProgramText(file), .language = Language::Formula};
    if (slot == OfScript)
        return {.code = file.isEmpty() ? firstScript : readProgramText(file), .language = Language::JavaScript};
    try {
        return parseLesson(readProgramText(file.isEmpty() ? builtInLessons().value(0) : file));
    } catch (const LineError& error) {
        fail("{}{}: {}", file.toStdString(), error.line() > 0 ? fmt::format(", line {}", error.line()) : "",
            error.what());
    }
}

void Sheet::load(Slot slot, const QString& file, bool isResumed)
{
    const auto finish = [this, slot, file, isResumed](const Lesson& original) {
        auto& loaded = m_pages[slot] = {file, original, {}, true};
        m_mode = slot == OfLesson ? Lessons : Playground;
        m_playgroundSlot = slot == OfLesson ? m_playgroundSlot : slot;
        const auto draft = m_drafts.text(draftKey());
        loaded.text = draft.value_or(original.code);
        loaded.isSuspect = isResumed && m_drafts.wereAbandoned() && isScript() && (draft || !folder().isEmpty());
        m_drafts.setLastOpen(slotNames[slot], file);
        if (!folder().isEmpty())
            Q_EMIT visited(file);
        Q_EMIT replaced();
        Q_EMIT changed();
    };
    const auto refuse = [this, slot, file, isResumed](const QString& message) {
        // The file may be gone while its changes are not.
        if (const auto draft = m_drafts.text(file); draft && slot != OfLesson && !m_drafts.text(slotNames[slot])) {
            m_drafts.keep(slotNames[slot], draft);
            m_drafts.keep(file, {});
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

void Sheet::show(Slot slot)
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

void Sheet::setMode(Mode mode)
{
    if (mode != Model) {
        show(mode == Lessons ? OfLesson : m_playgroundSlot);
    } else if (m_jobs.drop(this); std::exchange(m_mode, mode) != mode) {
        Q_EMIT replaced();
        Q_EMIT changed();
    }
}

void Sheet::showScript(bool script)
{
    show(script ? OfScript : OfFormulas);
}

void Sheet::open(const QString& file)
{
    const auto suffix = QFileInfo(file).suffix().toLower();
    load(suffix == "md" ? OfLesson : suffix == "formula" ? OfFormulas : OfScript, QFileInfo(file).absoluteFilePath());
}

void Sheet::openLesson(int index)
{
    if (const auto file = builtInLessons().value(index); !file.isEmpty())
        load(OfLesson, file);
}

void Sheet::close()
{
    load(slot(), {});
}

QString Sheet::draftKey() const
{
    return !page().file.isEmpty() ? page().file : slot() == OfLesson ? builtInLessons().value(0) : slotNames[slot()];
}

void Sheet::edit(const QString& text)
{
    if (!isActive() || std::exchange(m_pages[slot()].text, text) == text)
        return;
    m_pages[slot()].isSuspect = false;
    m_drafts.keep(draftKey(), isModified() ? std::optional(text) : std::nullopt);
    Q_EMIT changed();
    Q_EMIT edited();
}

void Sheet::revert()
{
    m_jobs.replace(
        {Jobs::Lane::Files, this, "Reading " + name()},
        [slot = slot(), file = page().file](Ticket&) { return read(slot, file); },
        [this](const Lesson& original) {
            m_pages[slot()] = {page().file, original, original.code, true};
            m_drafts.keep(draftKey(), {});
            Q_EMIT replaced();
            Q_EMIT changed();
        });
}

void Sheet::save(const QString& file)
{
    auto target = file.isEmpty() ? page().file : QFileInfo(file).absoluteFilePath();
    if (!isActive() || (file.isEmpty() && !hasFile()))
        return;
    const auto suffix = QFileInfo(target).suffix().toLower();
    if (isScript() ? suffix != "js" && suffix != "mjs" : suffix != "formula") {
        target += isScript() ? ".js" : ".formula";
        // The dialog asked about another name.
        if (QFileInfo::exists(target)) {
            Q_EMIT m_jobs.problem(target + " exists; choose it by its whole name to replace it.");
            return;
        }
    }
    m_jobs.post(
        Jobs::saving(&m_jobs, QFileInfo(target).fileName()),
        [target, text = text()](Ticket&) {
            writeFile(toPath(target), text.toStdString());
            return text;
        },
        [this, target, saved = slot(), key = draftKey(), from = page().file](const QString& text) {
            Q_EMIT visited(target);
            auto& written = m_pages[saved];
            if (saved == OfLesson || written.file != from)
                return;
            // More may have been typed meanwhile.
            written.file = target;
            written.original.code = text;
            m_drafts.keep(key, {});
            m_drafts.keep(target, written.text != text ? std::optional(written.text) : std::nullopt);
            m_drafts.setLastOpen(slotNames[saved], target);
            Q_EMIT changed();
            if (from != target)
                Q_EMIT edited();
        });
}

QString Sheet::name() const
{
    if (m_mode == Lessons && !lesson().title.isEmpty())
        return lesson().title;
    return !page().file.isEmpty() ? QFileInfo(page().file).fileName()
        : isScript()              ? "Untitled script"
                                  : "Untitled formulas";
}

QString Sheet::folder() const
{
    return page().file.isEmpty() || page().file.startsWith(':') ? QString() : QFileInfo(page().file).absolutePath();
}

QVariantList Sheet::lessons()
{
    QVariantList list;
    for (const auto& file : builtInLessons())
        list.push_back(QVariantMap{{"title", QString("%1. %2").arg(list.size() + 1).arg(read(OfLesson, file).title)}});
    return list;
}

int Sheet::lessonIndex() const
{
    return m_pages[OfLesson].file.isEmpty() ? 0 : static_cast<int>(builtInLessons().indexOf(m_pages[OfLesson].file));
}

} // namespace tensorscope
