#include "app/window/playground/Drafts.h"

#include "app/desktop/Strings.h"
#include "core/formats/Files.h"
#include "core/session/JsonFields.h"

#include <QCryptographicHash>
#include <QDir>
#include <QStandardPaths>

#include <algorithm>

namespace tensorscope {

namespace {

constexpr int draftsVersion = 2;

QString digestOf(const QString& text)
{
    return QString::fromLatin1(QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha256).toHex());
}

/// Empty unless the object has a text there.
QString textAt(const nlohmann::json& object, const std::string& key)
{
    return object.contains(key) && object[key].is_string() ? toQt(object[key].get<std::string>()) : QString();
}

std::vector<Draft> draftsIn(nlohmann::json& stored, const QDateTime& written)
{
    std::vector<Draft> drafts;
    // Version 1 has texts by key, and neither their bases nor their times.
    for (const auto& each : stored["texts"].items())
        drafts.push_back({.key = toQt(each.key()), .text = textAt(stored["texts"], each.key()), .time = written});
    for (const auto& each : stored["drafts"]) {
        drafts.push_back({textAt(each, "key"), textAt(each, "text"), textAt(each, "base"),
            QDateTime::fromString(textAt(each, "time"), Qt::ISODateWithMs), textAt(each, "aside")});
    }
    return drafts;
}

nlohmann::json jsonOfDraft(const Draft& draft)
{
    return {{"key", draft.key.toStdString()}, {"text", draft.text.toStdString()}, {"base", draft.base.toStdString()},
        {"time", draft.time.toUTC().toString(Qt::ISODateWithMs).toStdString()},
        {"aside", draft.asideBecause.toStdString()}};
}

} // namespace

Drafts::~Drafts()
{
    if (m_lock)
        store(true);
}

std::vector<Draft>::iterator Drafts::current(const QString& key)
{
    return std::ranges::find_if(
        m_drafts, [&](const Draft& each) { return each.key == key && each.asideBecause.isEmpty(); });
}

void Drafts::gather()
{
    constexpr int mostWindows = 100;
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/tensorscope");
    folder.mkpath(".");
    const auto known = m_adopted.size();
    for (int slot = 1; slot <= mostWindows; ++slot) {
        const auto file = folder.filePath(QString("drafts-%1.json").arg(slot));
        if (m_lock && (file == m_file || !QFile::exists(file)))
            continue;
        auto lock = std::make_unique<QLockFile>(file + ".lock");
        lock->setStaleLockTime(0);
        // Where no lock can be made nothing can be written either, which store() reports.
        const bool isFree = lock->tryLock() || (!m_lock && lock->error() != QLockFile::LockFailedError);
        if (!isFree || (QFile::exists(file) && !adopt(file)))
            continue;
        if (m_lock) {
            m_adopted.emplace_back(file, std::move(lock));
        } else {
            m_lock = std::move(lock);
            m_file = file;
        }
    }
    if (m_adopted.size() > known)
        store(false);
}

bool Drafts::adopt(const QString& file)
{
    QFile source(file);
    auto stored =
        nlohmann::json::parse(source.open(QIODevice::ReadOnly) ? source.readAll().toStdString() : "", nullptr, false);
    if (!stored.contains("version") || !stored["version"].is_number() || stored["version"] < 1
        || stored["version"] > draftsVersion)
        return false;
    for (auto& draft : draftsIn(stored, QFileInfo(file).lastModified())) {
        if (std::ranges::any_of(
                m_drafts, [&](const Draft& each) { return each.key == draft.key && each.text == draft.text; }))
            continue;
        // The later of two is restored, but what this window already shows stays.
        const auto rival = current(draft.key);
        const bool isShown = m_shown.contains(draft.key);
        if (draft.asideBecause.isEmpty() && (isShown || rival != m_drafts.end())) {
            auto& loser = isShown || draft.time <= rival->time ? draft : *rival;
            loser.asideBecause = "Another window left a different version of this text, which was set aside.";
        }
        m_drafts.push_back(std::move(draft));
    }
    for (const auto& slot : stored["open"].items()) {
        if (auto& open = m_open[toQt(slot.key())]; open.isEmpty())
            open = textAt(stored["open"], slot.key());
    }
    m_abandoned = m_abandoned || stored["closed"] == false;
    return true;
}

void Drafts::store(bool isClosing)
{
    nlohmann::json stored{{"version", draftsVersion}, {"closed", isClosing}, {"drafts", nlohmann::json::array()},
        {"open", nlohmann::json::object()}};
    std::ranges::transform(m_drafts, std::back_inserter(stored["drafts"]), jsonOfDraft);
    for (const auto& [slot, file] : m_open)
        stored["open"][slot.toStdString()] = file.toStdString();
    const auto write = [file = toPath(m_file), stored, adopted = m_adopted](Ticket&) {
        writeFile(file, jsonText(stored, 4));
        for (const auto& each : adopted)
            QFile::remove(each.first);
    };
    const auto complain = [this](const QString& message) {
        if (!std::exchange(m_complained, true))
            Q_EMIT m_jobs.problem("Unsaved text cannot be kept safe: " + message);
    };
    m_jobs.drop(this);
    m_jobs.post({Jobs::Lane::Drafts, this, "Keeping the text", complain}, write);
    if (isClosing)
        m_jobs.await(Jobs::Lane::Drafts);
}

std::optional<QString> Drafts::restore(const QString& key, const QString& original)
{
    m_shown.remove(key);
    gather();
    m_shown.insert(key);
    const auto draft = current(key);
    if (draft == m_drafts.end())
        return std::nullopt;
    auto text = draft->text;
    const QFileInfo file(key);
    const auto name = key.startsWith(':') ? QString("The lesson") : file.fileName();
    if (text == original) {
        keep(key, text, original);
        return std::nullopt;
    }
    if (draft->base == digestOf(original) || !file.isAbsolute())
        return text;
    // Without a base only the times can tell, and they can mislead, so the file's text is kept as well.
    if (draft->base.isEmpty() && !key.startsWith(':') && file.lastModified() <= draft->time) {
        keep(key, text, original);
        addAside(key, original, QString("Your unsaved changes are shown. The text in %1 was set aside.").arg(name));
        return text;
    }
    setAside(key, QString("%1 has changed since you edited it, so your unsaved changes were set aside.").arg(name));
    return std::nullopt;
}

void Drafts::keep(const QString& key, const QString& text, const QString& original)
{
    m_shown.insert(key);
    if (const auto draft = current(key); draft != m_drafts.end())
        m_drafts.erase(draft);
    if (text != original)
        m_drafts.push_back({key, text, digestOf(original), QDateTime::currentDateTimeUtc()});
    store(false);
}

void Drafts::setAside(const QString& key, const QString& because)
{
    if (const auto draft = current(key); draft != m_drafts.end()) {
        const auto text = draft->text;
        m_drafts.erase(draft);
        addAside(key, text, because);
    }
}

void Drafts::addAside(const QString& key, const QString& text, const QString& because)
{
    m_drafts.push_back({key, text, {}, QDateTime::currentDateTimeUtc(), because});
    store(false);
}

std::optional<Draft> Drafts::aside(const QString& key) const
{
    const auto found = std::find_if(m_drafts.rbegin(), m_drafts.rend(),
        [&](const Draft& each) { return each.key == key && !each.asideBecause.isEmpty(); });
    return found != m_drafts.rend() ? std::optional(*found) : std::nullopt;
}

void Drafts::forgetAside(const QString& key)
{
    const auto latest = aside(key);
    if (!latest)
        return;
    std::erase_if(m_drafts, [&](const Draft& each) {
        return each.key == key && !each.asideBecause.isEmpty() && each.text == latest->text;
    });
    store(false);
}

void Drafts::move(const QString& from, const QString& to, const QString& because)
{
    gather();
    for (auto& draft : m_drafts) {
        if (draft.key == from)
            draft = {to, draft.text, {}, draft.time, because};
    }
    store(false);
}

QString Drafts::lastOpen(const QString& slot)
{
    gather();
    return m_open[slot];
}

void Drafts::setLastOpen(const QString& slot, const QString& file)
{
    m_open[slot] = file;
    store(false);
}

} // namespace tensorscope
