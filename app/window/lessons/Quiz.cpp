#include "app/window/lessons/Quiz.h"

#include <algorithm>

namespace tensorscope {

Quiz::Quiz(ScriptDocument& scriptDocument, ScriptRunner& runner, KeptAnswers& answers)
    : m_scriptDocument(scriptDocument), m_runner(runner), m_answers(answers)
{
    connect(&scriptDocument, &ScriptDocument::replaced, this, &Quiz::lessonChanged);
    connect(&runner, &ScriptRunner::lastRunChanged, this, &Quiz::refresh);
}

void Quiz::refresh()
{
    const auto& scriptRun = m_runner.lastRun();
    // While the code is broken, the questions stay as they were.
    if (scriptRun && !scriptRun->outcome.error.isEmpty())
        return;
    const bool isNew = std::exchange(m_entries, {}).empty();
    m_lesson = m_scriptDocument.lesson();
    for (std::size_t i = 0; scriptRun && i < std::min(m_lesson.questions.size(), scriptRun->questions.size()); ++i) {
        const auto& posed = scriptRun->questions[i];
        auto& entry = m_entries.emplace_back(Entry{posed, m_answers.attempt(m_lesson, i, posed.ask)});
        if (entry.attempt.wasRight && m_judge(entry.attempt.typed, posed).verdict == Judgement::Verdict::Right)
            entry.verdict = Right;
        else if (entry.attempt.shown == posed.right.text)
            entry.verdict = Shown;
    }
    const auto open = std::ranges::find_if_not(m_entries, &Entry::isSettled);
    if (isNew || m_current >= count())
        m_current = open != m_entries.end() ? static_cast<int>(open - m_entries.begin()) : 0;
    Q_EMIT changed();
}

void Quiz::attempt(const std::function<void(Entry&)>& change)
{
    if (m_current >= count() || m_entries[m_current].posed.right.failed)
        return;
    auto& entry = m_entries[m_current];
    change(entry);
    m_answers.keep(m_lesson, m_current, entry.posed.ask, entry.attempt);
    if (std::ranges::all_of(m_entries, &Entry::isSettled))
        m_answers.markDone(m_lesson);
    Q_EMIT changed();
}

void Quiz::answer(const QString& text)
{
    attempt([&](Entry& entry) {
        const auto [verdict, message] = m_judge(text, entry.posed);
        entry.verdict = static_cast<Verdict>(verdict);
        entry.message = message;
        entry.attempt = {text, entry.verdict == Right, {}, entry.attempt.hints};
    });
}

void Quiz::reopen()
{
    if (m_current >= count() || m_entries[m_current].verdict == Open)
        return;
    m_entries[m_current].verdict = Open;
    m_entries[m_current].message.clear();
    Q_EMIT changed();
}

void Quiz::takeHint()
{
    attempt([](Entry& entry) { ++entry.attempt.hints; });
}

void Quiz::reveal()
{
    attempt([](Entry& entry) {
        entry.verdict = Shown;
        entry.message.clear();
        entry.attempt.shown = entry.posed.right.text;
    });
}

void Quiz::forget()
{
    m_answers.forget(m_lesson);
    for (auto& entry : m_entries)
        entry = {entry.posed};
    m_current = 0;
    Q_EMIT changed();
}

void Quiz::setCurrent(int index)
{
    if (index < 0 || index >= count() || index > m_current + (isSettled() ? 1 : 0))
        return;
    m_current = index;
    Q_EMIT changed();
}

QuizQuestion Quiz::question() const
{
    if (m_current >= count())
        return {};
    const auto& [posed, attempt, verdict, message] = m_entries[m_current];
    QuizQuestion shown{posed.ask, posed.choices, attempt.typed, static_cast<int>(verdict), message};
    if (posed.right.failed) {
        shown.message = tr("It cannot be checked against this code: %1").arg(posed.right.text);
    } else if (verdict == Right || verdict == Shown) {
        shown.note = posed.why;
        if (verdict == Shown && posed.choices.isEmpty())
            shown.note.prepend(tr("It is **%1**.").arg(posed.right.text.simplified()) + ' ');
        else if (verdict == Shown)
            shown.typed = posed.right.text;
    } else {
        shown.note = posed.hints.mid(0, std::max(attempt.hints, 0)).join("\n\n");
        shown.hasHint = attempt.hints < posed.hints.size();
    }
    return shown;
}

} // namespace tensorscope
