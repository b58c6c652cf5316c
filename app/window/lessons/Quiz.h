#pragma once

#include "app/script/Judge.h"
#include "app/window/lessons/KeptAnswers.h"
#include "app/window/playground/ScriptRunner.h"

namespace tensorscope {

/// Its texts are Markdown, apart from `typed` and `message`.
struct QuizQuestion {
    VALUE_TYPE(QuizQuestion, quizQuestion);
    VALUE_FIELD(QString, ask);
    VALUE_FIELD(QStringList, choices);
    VALUE_FIELD(QString, typed); ///< the latest answer; of a choice, its letter
    VALUE_FIELD(int, verdict); ///< a Quiz::Verdict
    VALUE_FIELD(QString, message); ///< says what is amiss
    VALUE_FIELD(QString, note); ///< the hints that have been taken, or once it is settled, why
    VALUE_FIELD(bool, hasHint); ///< whether there is another to take
};

/// A lesson's text and questions, one at a time, and how they have been answered. A verdict lapses when the right
/// answer changes.
class Quiz : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The playground has the quiz")
    Q_PROPERTY(QString before READ before NOTIFY lessonChanged)
    Q_PROPERTY(QString after READ after NOTIFY lessonChanged)
    Q_PROPERTY(int count READ count NOTIFY changed)
    Q_PROPERTY(int current READ current WRITE setCurrent NOTIFY changed)
    /// Whether one may go on, which is not before this one is settled: the next may give its answer away.
    Q_PROPERTY(bool settled READ isSettled NOTIFY changed)
    Q_PROPERTY(tensorscope::QuizQuestion question READ question NOTIFY changed)

public:
    enum Verdict : std::uint8_t { Open, Unreadable, Wrong, Right, Shown };
    Q_ENUM(Verdict)

    Quiz(ScriptDocument& scriptDocument, ScriptRunner& runner, KeptAnswers& answers);

    Q_INVOKABLE void answer(const QString& text);
    /// Takes back the verdict on an answer that is being changed.
    Q_INVOKABLE void reopen();
    Q_INVOKABLE void takeHint();
    Q_INVOKABLE void reveal();
    /// Forgets this lesson's answers.
    Q_INVOKABLE void forget();

    QString before() const { return m_scriptDocument.lesson().before; }
    QString after() const { return m_scriptDocument.lesson().after; }
    int count() const { return static_cast<int>(m_entries.size()); }
    int current() const { return m_current; }
    void setCurrent(int index);
    bool isSettled() const { return m_current < count() && m_entries[m_current].isSettled(); }
    QuizQuestion question() const;

Q_SIGNALS:
    void lessonChanged();
    void changed();

private:
    struct Entry {
        bool isSettled() const { return verdict == Right || verdict == Shown || posed.right.failed; }

        PosedQuestion posed;
        Attempt attempt;
        Verdict verdict = Open;
        QString message;
    };

    void refresh();
    /// Changes the current question, if there is one that can be answered, and keeps the attempt.
    void attempt(const std::function<void(Entry&)>& change);

    ScriptDocument& m_scriptDocument;
    ScriptRunner& m_runner;
    KeptAnswers& m_answers;
    Judge m_judge;
    Lesson m_lesson; ///< whose questions these are
    std::vector<Entry> m_entries;
    int m_current = 0;
};

} // namespace tensorscope
