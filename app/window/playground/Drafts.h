#pragma once

#include "app/window/work/Jobs.h"

#include <QDateTime>
#include <QLockFile>
#include <QSet>
#include <map>

namespace tensorscope {

/// A text that is in no file.
struct Draft {
    QString key; ///< a file's path, or a word for a text that has none
    QString text;
    QString base; ///< the digest of the text that it is a change of; empty if that is not known
    QDateTime time;
    /// Why it has been set aside, in a sentence; empty for the one that is restored when its key is opened.
    QString asideBecause;
};

/// Unsaved texts, written to disk at each change so that they outlive the process. Each running window has a file of
/// its own, and takes over the drafts of all that have ended. A draft that cannot simply be restored is set aside, and
/// stays until the person has decided.
class Drafts : public QObject {
    Q_OBJECT

public:
    explicit Drafts(Jobs& jobs) : m_jobs(jobs) {}
    ~Drafts() override;

    /// The draft to show in place of a key's original text, which is its file's if it has one.
    std::optional<QString> restore(const QString& key, const QString& original);
    /// Forgets the draft if the text is the original.
    void keep(const QString& key, const QString& text, const QString& original);
    /// Sets a key's draft aside, if it has one.
    void setAside(const QString& key, const QString& because);
    /// Sets aside another text.
    void addAside(const QString& key, const QString& text, const QString& because);
    /// The latest that was set aside.
    std::optional<Draft> aside(const QString& key) const;
    void forgetAside(const QString& key);
    /// Hands all of a key's drafts to another, set aside.
    void move(const QString& from, const QString& to, const QString& because);

    /// What was open under a heading such as "script".
    QString lastOpen(const QString& slot);
    void setLastOpen(const QString& slot, const QString& file);
    /// Whether a window that left these drafts did not close by itself.
    bool wereAbandoned() const { return m_abandoned; }

private:
    std::vector<Draft>::iterator current(const QString& key);
    /// Takes over the files that no running window holds. The first becomes this window's.
    void gather();
    /// Whether the file could be read, and so may be replaced.
    bool adopt(const QString& file);
    void store(bool isClosing);

    Jobs& m_jobs;
    std::unique_ptr<QLockFile> m_lock;
    QString m_file;
    /// Other windows' files, which are removed once this one has their drafts.
    std::vector<std::pair<QString, std::shared_ptr<QLockFile>>> m_adopted;
    std::vector<Draft> m_drafts;
    QSet<QString> m_shown; ///< the keys that this window has opened
    std::map<QString, QString> m_open;
    bool m_abandoned = false;
    bool m_complained = false;
};

} // namespace tensorscope
