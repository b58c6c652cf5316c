#include "app/window/items/ManualPage.h"

#include "app/script/Lesson.h"

#include <QDesktopServices>
#include <QFile>
#include <QRegularExpression>

namespace tensorscope {

void ManualPage::follow(const QString& link)
{
    const auto next = address().resolved(QUrl(link));
    if (next.scheme() == "https") {
        QDesktopServices::openUrl(next);
    } else if (QFile::exists(':' + next.path())) {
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
    return text.remove(QRegularExpression(R"(!\[[^\]]*\]\([^)]*\))"));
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
