#pragma once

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

    Attempt attempt(const QString& lesson, const QString& question) const;
    void keep(const QString& lesson, const QString& question, const Attempt& attempt);
    /// Whether all of a lesson's questions have been settled.
    bool isDone(const QString& lesson) const;
    void markDone(const QString& lesson);
    void forget(const QString& lesson);

Q_SIGNALS:
    void progressed();

private:
    QSettings m_store;
};

} // namespace tensorscope
