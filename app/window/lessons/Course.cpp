#include "app/window/lessons/Course.h"

#include "app/script/Course.h"

#include <QFileInfo>

#include <algorithm>

namespace tensorscope {

Course::Course(Jobs& jobs, ScriptDocument& scriptDocument, KeptAnswers& answers)
    : m_jobs(jobs), m_scriptDocument(scriptDocument), m_answers(answers), m_entries(entriesIn(builtInCourse))
{
    connect(&scriptDocument, &ScriptDocument::replaced, this, &Course::follow);
    connect(&answers, &KeptAnswers::progressed, this, &Course::changed);
}

std::vector<Course::Entry> Course::entriesIn(const QString& folder)
{
    std::vector<Entry> entries;
    for (const auto& file : lessonsIn(folder)) {
        auto& entry = entries.emplace_back(Entry{file});
        try {
            entry.lesson = readLesson(file);
        } catch (const Error&) {
            // It stays in the list under its file's name, and says what is wrong when it is opened.
            continue;
        }
    }
    return entries;
}

void Course::follow()
{
    if (m_scriptDocument.mode() != ScriptDocument::Lessons)
        return;
    m_file = m_scriptDocument.draftKey();
    Q_EMIT changed();
    m_jobs.replace(
        {Jobs::Lane::Files, this, "Reading the course"}, [folder = folder()](Ticket&) { return entriesIn(folder); },
        [this](const std::vector<Entry>& entries) {
            m_entries = entries;
            Q_EMIT changed();
        });
}

void Course::open(int index)
{
    if (index >= 0 && index < std::ssize(m_entries))
        m_scriptDocument.open(m_entries[index].file);
}

void Course::openFolder(const QString& folder)
{
    if (const auto first = firstLessonIn(folder); !first.isEmpty())
        m_scriptDocument.open(first);
    else
        Q_EMIT m_jobs.problem(
            tr("%1 has no lesson, which is a .md file with a block marked formula or js.").arg(folder));
}

void Course::openBuiltIn()
{
    openFolder(builtInCourse);
}

QStringList Course::titles() const
{
    QStringList list;
    for (const auto& [file, lesson] : m_entries)
        list.push_back(QString("%1. %2")
                .arg(list.size() + 1)
                .arg(lesson.title.isEmpty() ? QFileInfo(file).fileName() : lesson.title));
    return list;
}

QStringList Course::notes() const
{
    QStringList list;
    for (const auto& entry : m_entries)
        list.push_back(m_answers.isDone(entry.lesson) ? tr("done") : QString());
    return list;
}

int Course::index() const
{
    const auto found = std::ranges::find(m_entries, m_file, &Entry::file);
    return found != m_entries.end() ? static_cast<int>(found - m_entries.begin()) : -1;
}

QString Course::folder() const
{
    return isBuiltIn() ? builtInCourse : QFileInfo(m_file).absolutePath();
}

} // namespace tensorscope
