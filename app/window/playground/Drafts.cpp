#include "app/window/playground/Drafts.h"

#include "app/session/Strings.h"
#include "core/formats/Files.h"

#include <QDir>
#include <QJsonDocument>
#include <QStandardPaths>

namespace tensorscope {

Drafts::~Drafts()
{
    if (m_lock)
        store(true);
}

void Drafts::load()
{
    constexpr int mostWindows = 100;
    if (m_lock)
        return;
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/tensorscope");
    folder.mkpath(".");
    for (int slot = 1; slot <= mostWindows; ++slot) {
        m_file = folder.filePath(QString("drafts-%1.json").arg(slot));
        m_lock = std::make_unique<QLockFile>(m_file + ".lock");
        m_lock->setStaleLockTime(0);
        if (m_lock->tryLock() || m_lock->error() != QLockFile::LockFailedError)
            break;
    }
    if (QFile file(m_file); file.open(QIODevice::ReadOnly)) {
        const auto stored = QJsonDocument::fromJson(file.readAll()).object();
        m_texts = stored["texts"].toObject();
        m_open = stored["open"].toObject();
        m_abandoned = !stored["closed"].toBool(true);
    }
}

void Drafts::store(bool isClosing)
{
    const QJsonObject stored{{"version", 1}, {"closed", isClosing}, {"texts", m_texts}, {"open", m_open}};
    const auto write = [file = toPath(m_file), stored] {
        writeFile(file, QJsonDocument(stored).toJson().toStdString());
    };
    const auto complain = [this](const QString& message) {
        if (!std::exchange(m_complained, true))
            Q_EMIT m_jobs.problem("Unsaved text cannot be kept safe: " + message);
    };
    m_jobs.drop(this);
    m_jobs.post({Jobs::Lane::Drafts, this, "Keeping the text", complain}, [write](Ticket&) { write(); });
    if (isClosing)
        m_jobs.await(Jobs::Lane::Drafts);
}

std::optional<QString> Drafts::text(const QString& key)
{
    load();
    return m_texts.contains(key) ? std::optional(m_texts.value(key).toString()) : std::nullopt;
}

void Drafts::keep(const QString& key, const std::optional<QString>& text)
{
    if (this->text(key) == text)
        return;
    if (text)
        m_texts[key] = *text;
    else
        m_texts.remove(key);
    store(false);
}

QString Drafts::lastOpen(const QString& slot)
{
    load();
    return m_open.value(slot).toString();
}

void Drafts::setLastOpen(const QString& slot, const QString& file)
{
    load();
    m_open[slot] = file;
    store(false);
}

bool Drafts::wereAbandoned()
{
    load();
    return m_abandoned;
}

} // namespace tensorscope
