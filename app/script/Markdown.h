#pragma once

#include <QStringList>

#include <functional>

namespace tensorscope {

/// Where a lesson's Markdown lies, and how its reader shows what HTML alone cannot. A function may be left out, or
/// give an empty text: a formula then shows as its source, and a picture or a link as its words.
struct MarkdownReader {
    QString folder; ///< of the lesson; with none, it has no pictures and no links to other lessons
    /// HTML for LaTeX, which stood between `$$` if it `isDisplayed`.
    std::function<QString(const QString& latex, bool isDisplayed)> formula;
    /// HTML for a file that exists in or below the folder. The description is plain text, and not yet escaped.
    std::function<QString(const QString& file, const QString& description)> picture;
    /// The address of another Markdown file that exists in or below the folder.
    std::function<QString(const QString& file)> lesson;
    /// Is told of each picture and link that is left out, and why.
    std::function<void(const QString& message)> refused;
};

/// CommonMark with tables, strikethrough, `$…$` and `$$…$$`, as a fragment of HTML. Raw HTML stays text, and links lead
/// only to http, https and mailto addresses and to other lessons. A displayed formula is in a `<div class="formula">`
/// of its own, and the source of one that cannot be shown in a `<code>`.
QString htmlOfMarkdown(const QString& markdown, const MarkdownReader& reader);

} // namespace tensorscope
