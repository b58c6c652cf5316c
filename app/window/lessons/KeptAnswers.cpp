#include "app/window/lessons/KeptAnswers.h"

#include <QCryptographicHash>
#include <QStandardPaths>

namespace tensorscope {

namespace {

QString answersKeyOf(const QString& text)
{
    return QString::fromLatin1(QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha256).left(12).toHex());
}

} // namespace

KeptAnswers::KeptAnswers()
    : m_store(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/tensorscope/answers.ini",
          QSettings::IniFormat)
{
}

Attempt KeptAnswers::attempt(const QString& lesson, const QString& question) const
{
    const QString key = answersKeyOf(lesson) + '/' + answersKeyOf(question);
    return {m_store.value(key + ".typed").toString(), m_store.value(key + ".right").toBool(),
        m_store.value(key + ".shown").toString(), m_store.value(key + ".hints").toInt()};
}

void KeptAnswers::keep(const QString& lesson, const QString& question, const Attempt& attempt)
{
    const QString key = answersKeyOf(lesson) + '/' + answersKeyOf(question);
    m_store.setValue(key + ".typed", attempt.typed);
    m_store.setValue(key + ".right", attempt.wasRight);
    m_store.setValue(key + ".shown", attempt.shown);
    m_store.setValue(key + ".hints", attempt.hints);
}

bool KeptAnswers::isDone(const QString& lesson) const
{
    return m_store.value(answersKeyOf(lesson) + "/done").toBool();
}

void KeptAnswers::markDone(const QString& lesson)
{
    m_store.setValue(answersKeyOf(lesson) + "/done", true);
    Q_EMIT progressed();
}

void KeptAnswers::forget(const QString& lesson)
{
    m_store.remove(answersKeyOf(lesson));
    Q_EMIT progressed();
}

} // namespace tensorscope
