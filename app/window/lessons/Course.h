#pragma once

#include "app/window/lessons/KeptAnswers.h"
#include "app/window/playground/ScriptDocument.h"

namespace tensorscope {

/// The lessons in the folder of the one that was last open, which at first are the built-in ones.
class Course : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QStringList titles READ titles NOTIFY changed)
    Q_PROPERTY(QStringList notes READ notes NOTIFY changed)
    Q_PROPERTY(int index READ index NOTIFY changed)
    Q_PROPERTY(bool builtIn READ isBuiltIn NOTIFY changed)

public:
    Course(Jobs& jobs, ScriptDocument& scriptDocument, KeptAnswers& answers);

    Q_INVOKABLE void open(int index);
    /// Opens a folder's first lesson, or says that it has none.
    Q_INVOKABLE void openFolder(const QString& folder);
    Q_INVOKABLE void openBuiltIn();

    /// Numbered.
    QStringList titles() const;
    /// Says of each whether it is done.
    QStringList notes() const;
    /// Of the open lesson; -1 if it is not among them.
    int index() const;
    bool isBuiltIn() const { return m_file.isEmpty() || m_file.startsWith(':'); }
    /// Where the open lesson's pictures and links are looked for.
    QString folder() const;

Q_SIGNALS:
    void changed();

private:
    struct Entry {
        QString file;
        Lesson lesson; ///< empty if it cannot be read
    };

    static std::vector<Entry> entriesIn(const QString& folder);
    void follow();

    Jobs& m_jobs;
    ScriptDocument& m_scriptDocument;
    KeptAnswers& m_answers;
    QString m_file;
    std::vector<Entry> m_entries;
};

} // namespace tensorscope
