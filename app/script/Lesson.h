#pragma once

#include "app/script/Script.h"

namespace tensorscope {

/// Something to predict. Its expressions are JavaScript over the lesson's variables, and its texts are Markdown in
/// which `{expression}` stands for its value.
struct Question {
    QString ask;
    QString check; ///< gives the right numbers, or the right choice's letter
    QString stated; ///< the answer while the code is as it was written; may be empty
    QString why; ///< shown once it has been answered
    QStringList hints;
    QStringList choices;
    int line = 0;
};

/// A Markdown file with one block of code, and questions. docs/lessons.md has the format.
struct Lesson {
    QString title;
    QString before; ///< the text before the code
    QString code;
    Language language = Language::Formula;
    int codeLine = 0; ///< the line of the file before the code's first
    QString after;
    std::vector<Question> questions;
};

/// Throws a LineError.
Lesson parseLesson(const QString& markdown);
/// Fails with the file and the line named.
Lesson readLesson(const QString& file);

/// A script or a lesson in any usual encoding, with plain line ends. Fails with the file named.
QString readScriptText(const QString& file);

/// A question with the values that a run gives it. Its texts are Markdown.
struct PosedQuestion {
    QString ask;
    QString why;
    QStringList hints;
    QStringList choices; ///< empty where numbers are typed
    /// Among choices, its number is the right one's index and its text the letter. It has numbers unless it failed.
    Answer right;
};

std::vector<PosedQuestion> pose(
    const std::vector<Question>& questions, Script& script, const std::function<bool()>& isCancelled = {});

/// "A" for the first.
QString letterOfChoice(qsizetype index);

} // namespace tensorscope
