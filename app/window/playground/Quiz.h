#pragma once

#include "app/window/playground/ScriptRunner.h"

namespace tensorscope {

struct QuizQuestion {
    VALUE_TYPE(QuizQuestion, quizQuestion);
    VALUE_FIELD(QString, ask);
    VALUE_FIELD(int, verdict); ///< a Quiz::Verdict
    VALUE_FIELD(QString, note); ///< says why, or what is amiss
};

/// A lesson's text and questions, and how they have been answered. A verdict lapses when the right answer changes.
/// Texts are HTML that has only paragraphs, lists, emphasis and code: a lesson cannot load anything.
class Quiz : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The playground has the quiz")
    Q_PROPERTY(QString before READ before NOTIFY lessonChanged)
    Q_PROPERTY(QString after READ after NOTIFY lessonChanged)
    Q_PROPERTY(int count READ count NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::QuizQuestion> questions READ questions NOTIFY changed)

public:
    enum Verdict : std::uint8_t { Open, Unreadable, Wrong, Right, Shown };
    Q_ENUM(Verdict)

    Quiz(ScriptDocument& scriptDocument, ScriptRunner& runner);

    Q_INVOKABLE void answer(int question, const QString& text);
    Q_INVOKABLE void reveal(int question);

    int count() const { return static_cast<int>(m_questions.size()); }
    QString before() const;
    QString after() const;
    /// They end at the first that is not settled, as a later one may give that answer away.
    QList<QuizQuestion> questions() const;

Q_SIGNALS:
    void lessonChanged();
    void changed();

private:
    void refresh();

    ScriptDocument& m_scriptDocument;
    ScriptRunner& m_runner;
    std::vector<std::pair<PosedQuestion, Verdict>> m_questions;
    std::map<QString, Verdict> m_verdicts; ///< by question and right answer, for when they come back
};

} // namespace tensorscope
