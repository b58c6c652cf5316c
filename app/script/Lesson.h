#pragma once

#include "app/script/Script.h"

namespace tensorscope {

/// Something to predict. Its expressions are JavaScript over the lesson's variables.
struct Question {
    QString ask; ///< Markdown, in which `{expression}` stands for its value
    QString check; ///< gives the right answer
    std::vector<double> stated; ///< the answer while the code is as it was written; may be empty
    QString why; ///< as `ask`; shown once it has been answered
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

/// The files of the built-in lessons, in order.
QStringList builtInLessons();

/// A script or a lesson in any usual encoding, with plain line ends. Fails with the file named.
QString readScriptText(const QString& file);

/// A question with the values that a run gives it.
struct PosedQuestion {
    QString ask;
    QString why;
    Answer right;
};

PosedQuestion pose(const Question& question, Script& script, const std::function<bool()>& isCancelled = {});

/// The numbers in what a person typed: "-1.86", "[1, 2]", "1/3" or "2e-3". Nothing if any part is no number.
std::optional<std::vector<double>> numbersTyped(const QString& text);

/// Whether each number is the right one to within 1%, or is its rounding to two decimals and two digits.
bool isCloseEnough(std::span<const double> given, std::span<const double> right);

} // namespace tensorscope
