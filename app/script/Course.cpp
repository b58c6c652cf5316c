#include "app/script/Course.h"

#include "app/desktop/Strings.h"
#include "app/script/Lesson.h"
#include "core/formats/Opening.h"

#include <QCollator>
#include <QDir>
#include <QRegularExpression>

#include <algorithm>

namespace tensorscope {

namespace {

QStringList markdownFilesIn(const QString& folder)
{
    const QDir place(folder);
    auto names = place.entryList({"*.md"}, QDir::Files);
    QCollator collator{QLocale(QLocale::English)};
    collator.setNumericMode(true);
    std::ranges::stable_sort(names, collator);
    QStringList files;
    for (const auto& name : names) {
        if (name.toLower() != "readme.md")
            files.push_back(QDir::cleanPath(place.absoluteFilePath(name)));
    }
    return files;
}

bool isMeantAsLesson(const QString& file)
{
    static const QRegularExpression block(R"(^ {0,3}(```+|~~~+) *(formula|js|javascript|question)\b)",
        QRegularExpression::MultilineOption | QRegularExpression::CaseInsensitiveOption);
    try {
        return readScriptText(file).contains(block);
    } catch (const Error&) {
        // Opening it will say why it cannot be read.
        return true;
    }
}

} // namespace

QStringList lessonsIn(const QString& folder)
{
    auto files = markdownFilesIn(folder);
    files.removeIf(std::not_fn(isMeantAsLesson));
    return files;
}

QString firstLessonIn(const QString& folder)
{
    const auto files = markdownFilesIn(folder);
    const auto found = std::ranges::find_if(files, isMeantAsLesson);
    return found != files.end() ? *found : QString();
}

bool isLessonOrCourse(const QString& path)
{
    if (!QFileInfo(path).isDir())
        return QFileInfo(path).suffix().toLower() == "md";
    return !firstLessonIn(path).isEmpty() && formatAt(toPath(path)) == nullptr;
}

bool isScriptOrLesson(const QString& path)
{
    return QStringList{"js", "mjs", "formula"}.contains(QFileInfo(path).suffix().toLower()) || isLessonOrCourse(path);
}

} // namespace tensorscope
