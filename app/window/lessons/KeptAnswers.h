#pragma once

#include "app/script/Lesson.h"

#include <QObject>
#include <QSettings>

namespace tensorscope {

/// What a learner has done about one question.
struct Attempt {
    QString typed;
    bool wasRight = false;
    QString shown; ///< the right answer that they asked to see, if they did
    int hints = 0; ///< that they have taken
};

/// Attempts, on disk from one start to the next, and shared by all windows. A lesson is known by its title and a
/// question by its words, so a course can be moved and reordered.
class KeptAnswers : public QObject {
    Q_OBJECT

public:
    KeptAnswers();

    /// `asked` is the question with its values, as other values make it another question.
    Attempt attempt(const Lesson& lesson, std::size_t question, const QString& asked) const;
    void keep(const Lesson& lesson, std::size_t question, const QString& asked, const Attempt& attempt);
    /// Whether all of a lesson's questions have been settled.
    bool isDone(const Lesson& lesson) const;
    void markDone(const Lesson& lesson);
    void forget(const Lesson& lesson);

Q_SIGNALS:
    void progressed();

private:
    QSettings m_store;
};

} // namespace tensorscope
