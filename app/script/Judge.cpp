#include "app/script/Judge.h"

#include <QJSEngine>

namespace tensorscope {

QString judgeSource()
{
    return readScriptText(":/script/answers.js");
}

Judge::Judge() = default;
Judge::~Judge() = default;

Judgement Judge::operator()(const QString& typed, const PosedQuestion& question)
{
    if (!m_engine) {
        m_engine = std::make_unique<QJSEngine>();
        m_engine->evaluate(judgeSource());
    }
    auto right = m_engine->newArray();
    quint32 index = 0;
    for (const auto number : question.right.numbers)
        right.setProperty(index++, number);
    const auto result = m_engine->globalObject()
                            .property("judgeAnswer")
                            .call({typed, right, static_cast<int>(question.choices.size())});
    const auto verdict =
        QStringList{"open", "unreadable", "wrong", "right"}.indexOf(result.property("verdict").toString());
    if (verdict < 0)
        return {Judgement::Verdict::Unreadable, result.toString()};
    return {static_cast<Judgement::Verdict>(verdict), result.property("message").toString()};
}

} // namespace tensorscope
