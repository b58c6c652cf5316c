#pragma once

#include "app/window/playground/ScriptRunner.h"

namespace tensorscope {

/// A lesson's text and questions, and how they have been answered. A verdict lapses when the right answer changes.
/// Texts are HTML that has only paragraphs, lists, emphasis and code: a lesson cannot load anything.
class Quiz : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The playground has the quiz")
    Q_PROPERTY(QString before READ before NOTIFY lessonChanged)
    Q_PROPERTY(QString after READ after NOTIFY lessonChanged)
    Q_PROPERTY(QVariantList questions READ questions NOTIFY changed)

public:
    enum Verdict : std::uint8_t { Open, Unreadable, Wrong, Right, Shown };
    Q_ENUM(Verdict)

    Quiz(Sheet& sheet, ScriptRunner& runner);

    Q_INVOKABLE void answer(int question, const QString& text);
    Q_INVOKABLE void reveal(int question);

    QString before() const;
    QString after() const;
    /// {ask, verdict, note}, where the note says why, or what is amiss.
    QVariantList questions() const;

Q_SIGNALS:
    void lessonChanged();
    void changed();

private:
    void refresh();

    Sheet& m_sheet;
    ScriptRunner& m_runner;
    std::vector<std::pair<PosedQuestion, Verdict>> m_questions;
};

} // namespace tensorscope
