#include "app/window/items/ManualPage.h"

#include "app/media/Palette.h"
#include "app/script/Lesson.h"

#include <QDesktopServices>
#include <QFileInfo>
#include <QRegularExpression>
#include <QTextDocument>
#include <QTextTable>

namespace tensorscope {
namespace {

bool canBeFollowed(const QUrl& link)
{
    return link.scheme() == "https" || QFileInfo(':' + link.path()).isFile();
}

} // namespace

void ManualPage::follow(const QString& link)
{
    const auto next = address().resolved(QUrl(link));
    if (next.scheme() == "https") {
        QDesktopServices::openUrl(next);
    } else if (canBeFollowed(next)) {
        m_trail.push_back(next);
        Q_EMIT changed();
    }
}

void ManualPage::goBack()
{
    if (canGoBack())
        m_trail.pop_back();
    Q_EMIT changed();
}

QString ManualPage::markdown() const
{
    auto text = readScriptText(':' + address().path());
    // The README's list of pages is the contents.
    if (!canGoBack())
        text = text.mid(text.indexOf("## Manual"));
    text.remove(QRegularExpression(R"(!\[[^\]]*\]\([^)]*\))"));
    // Files of the repository that are not pages are not built in.
    const auto whole = text;
    for (const auto& link : QRegularExpression(R"(\[([^\]]*)\]\(([^)\s]*)\))").globalMatch(whole)) {
        if (!canBeFollowed(address().resolved(QUrl(link.captured(2)))))
            text.replace(link.captured(), link.captured(1));
    }
    return text;
}

QString ManualPage::html() const
{
    constexpr int gap = 10;
    const auto& palette = Palette::of(m_dark);
    QTextDocument document;
    document.setDefaultFont(m_font);
    document.setMarkdown(markdown());
    for (auto* frame : document.rootFrame()->childFrames()) {
        auto format = frame->frameFormat().toTableFormat();
        format.setBorder(0);
        format.setCellSpacing(0);
        format.setCellPadding(gap / 2.0);
        format.setBottomMargin(gap);
        frame->setFrameFormat(format);
    }
    for (auto block = document.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        auto format = block.blockFormat();
        const bool isTight = cursor.currentTable() != nullptr || format.hasProperty(QTextFormat::BlockCodeLanguage);
        format.setTopMargin(format.headingLevel() > 0 ? 2 * gap : isTight ? 0 : gap);
        format.setBottomMargin(isTight ? 0 : gap / 2.0);
        cursor.setBlockFormat(format);
    }
    return document.toHtml().replace(QRegularExpression("color:#[0-9a-f]{6}"), "color:" + palette.blue.name());
}

QString ManualPage::heading() const
{
    const auto text = markdown();
    for (const auto& match : QRegularExpression("^#+ (.*)$", QRegularExpression::MultilineOption).globalMatch(text)) {
        if (match.captured(1).toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-')
            == address().fragment())
            return match.captured(1).remove('`');
    }
    return {};
}

} // namespace tensorscope
