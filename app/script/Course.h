#pragma once

#include <QStringList>

namespace tensorscope {

/// The folder of the built-in lessons.
constexpr auto builtInCourse = ":/lessons";

/// The lessons of a folder, by their names, with 2 before 10. A lesson is a Markdown file with a block of code or a
/// question, other than the README. The paths are absolute.
QStringList lessonsIn(const QString& folder);
/// Empty if it has none.
QString firstLessonIn(const QString& folder);
inline QStringList builtInLessons()
{
    return lessonsIn(builtInCourse);
}

/// Whether a path is a Markdown file, or a folder that has lessons and is no model.
bool isLessonOrCourse(const QString& path);
/// Whether it is one of those, JavaScript or formulas.
bool isScriptOrLesson(const QString& path);

} // namespace tensorscope
