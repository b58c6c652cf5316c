#pragma once

#include "app/window/work/Jobs.h"

#include <QJsonObject>
#include <QLockFile>

namespace tensorscope {

/// Unsaved texts, written to disk at each change so that they outlive the process. Each running window has a file of
/// its own, and takes over the first that no other holds.
class Drafts : public QObject {
    Q_OBJECT

public:
    explicit Drafts(Jobs& jobs) : m_jobs(jobs) {}
    ~Drafts() override;

    /// A key is a file's path, or a word for a text that has none.
    std::optional<QString> text(const QString& key);
    /// With no text, forgets it.
    void keep(const QString& key, const std::optional<QString>& text);
    /// What was open under a heading such as "script".
    QString lastOpen(const QString& slot);
    void setLastOpen(const QString& slot, const QString& file);
    /// Whether the window that left these drafts did not close by itself.
    bool wereAbandoned();

private:
    void load();
    void store(bool isClosing);

    Jobs& m_jobs;
    std::unique_ptr<QLockFile> m_lock;
    QString m_file;
    QJsonObject m_texts;
    QJsonObject m_open;
    bool m_abandoned = false;
    bool m_complained = false;
};

} // namespace tensorscope
