#pragma once

#include "app/script/Lesson.h"

class QJSEngine;

namespace tensorscope {

struct Judgement {
    enum class Verdict : std::uint8_t { Open, Unreadable, Wrong, Right };

    Verdict verdict = Verdict::Open;
    QString message; ///< says what is amiss, in plain text
};

/// The text of resources/script/answers.js, which a page embeds.
QString judgeSource();

/// Judges answers with that file. It belongs to one thread, and needs a QCoreApplication.
class Judge {
public:
    Judge();
    ~Judge();
    Judge(const Judge&) = delete;
    Judge& operator=(const Judge&) = delete;

    /// `typed` is numbers or arithmetic, or a choice's letter.
    Judgement operator()(const QString& typed, const PosedQuestion& question);

private:
    std::unique_ptr<QJSEngine> m_engine; ///< made when it is first needed
};

} // namespace tensorscope
