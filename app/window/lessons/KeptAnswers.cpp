#include "app/window/lessons/KeptAnswers.h"

#include <QCryptographicHash>
#include <QStandardPaths>

namespace tensorscope {

namespace {

QString answersKeyOf(const QString& text)
{
    return QString::fromLatin1(QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha256).left(12).toHex());
}

QString groupOfQuestion(const Lesson& lesson, const Question& question)
{
    return answersKeyOf(
        QStringList{lesson.title, question.ask, question.check}.join('\n') + question.choices.join('\n'));
}

QString keyOfDone(const Lesson& lesson)
{
    QString groups;
    for (const auto& question : lesson.questions)
        groups += groupOfQuestion(lesson, question);
    return "done/" + answersKeyOf(groups);
}

} // namespace

KeptAnswers::KeptAnswers()
    : m_store(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/tensorscope/answers.ini",
          QSettings::IniFormat)
{
}

Attempt KeptAnswers::attempt(const Lesson& lesson, std::size_t question, const QString& asked) const
{
    const QString key = groupOfQuestion(lesson, lesson.questions.at(question)) + '/' + answersKeyOf(asked);
    return {m_store.value(key + ".typed").toString(), m_store.value(key + ".right").toBool(),
        m_store.value(key + ".shown").toString(), m_store.value(key + ".hints").toInt()};
}

void KeptAnswers::keep(const Lesson& lesson, std::size_t question, const QString& asked, const Attempt& attempt)
{
    const QString key = groupOfQuestion(lesson, lesson.questions.at(question)) + '/' + answersKeyOf(asked);
    m_store.setValue(key + ".typed", attempt.typed);
    m_store.setValue(key + ".right", attempt.wasRight);
    m_store.setValue(key + ".shown", attempt.shown);
    m_store.setValue(key + ".hints", attempt.hints);
}

bool KeptAnswers::isDone(const Lesson& lesson) const
{
    return m_store.value(keyOfDone(lesson)).toBool();
}

void KeptAnswers::markDone(const Lesson& lesson)
{
    m_store.setValue(keyOfDone(lesson), true);
    Q_EMIT progressed();
}

void KeptAnswers::forget(const Lesson& lesson)
{
    for (const auto& question : lesson.questions)
        m_store.remove(groupOfQuestion(lesson, question));
    m_store.remove(keyOfDone(lesson));
    Q_EMIT progressed();
}

} // namespace tensorscope
