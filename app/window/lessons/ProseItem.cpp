#include "app/window/lessons/ProseItem.h"

#include <QDesktopServices>
#include <QImageReader>
#include <QPainter>
#include <QSvgRenderer>
#include <QXmlStreamReader>

namespace tensorscope {

namespace {

constexpr int longestSideOfPicture = 2048;

/// Null for one that names other pictures, as those need not be in the lesson's folder.
QImage readLessonDrawing(const QString& file)
{
    QFile source(file);
    const auto bytes = source.open(QIODevice::ReadOnly) ? source.readAll() : QByteArray();
    QXmlStreamReader xml(bytes);
    while (!xml.atEnd()) {
        xml.readNext();
        for (const auto& attribute : xml.name() == u"image" ? xml.attributes() : QXmlStreamAttributes()) {
            if (attribute.name() == u"href" && !attribute.value().startsWith(u"data:"))
                return {};
        }
    }
    QSvgRenderer renderer;
    if (xml.hasError() || !renderer.load(bytes) || renderer.defaultSize().isEmpty())
        return {};
    const auto size = renderer.defaultSize();
    QImage image(size.scaled((2 * size).boundedTo({longestSideOfPicture, longestSideOfPicture}), Qt::KeepAspectRatio),
        QImage::Format_ARGB32_Premultiplied);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    renderer.render(&painter);
    painter.end();
    image.setDevicePixelRatio(static_cast<double>(image.width()) / size.width());
    return image;
}

QImage readLessonPicture(const QString& file)
{
    QImageReader reader(file);
    reader.setAutoTransform(true);
    reader.setDecideFormatFromContent(true);
    if (reader.format().startsWith("svg") || file.endsWith(".svg", Qt::CaseInsensitive))
        return readLessonDrawing(file);
    if (const auto size = reader.size(); std::max(size.width(), size.height()) > longestSideOfPicture)
        reader.setScaledSize(
            size.scaled(longestSideOfPicture, longestSideOfPicture, Qt::KeepAspectRatio).expandedTo({1, 1}));
    return reader.read();
}

} // namespace

void ProseItem::componentComplete()
{
    Drawing::componentComplete();
    connect(this, &ProseItem::restyled, this, &ProseItem::layOut);
    connect(workbench().preferences(), &Preferences::themeChanged, this, &ProseItem::layOut);
    connect(workbench().playground()->quiz(), &Quiz::lessonChanged, this, [this] {
        m_pictures.clear();
        layOut();
    });
    connect(this, &ProseItem::scrolled, this, &ProseItem::refresh);
    connect(this, &QQuickItem::activeFocusChanged, this, [this] { update(); });
    layOut();
}

void ProseItem::layOut()
{
    m_document = std::make_unique<ProseDocument>(m_markdown, workbench().playground()->course()->folder(),
        ProseDocument::Look{colours(), m_colour, m_pixelSize}, [this](const QString& file) { return pictureOf(file); });
    m_link = 0;
    if (!hasActiveFocus())
        setActiveFocusOnTab(!m_document->links().empty());
    setImplicitHeight(m_document->fit(width()));
    Q_EMIT laidOut();
    refresh();
}

QImage ProseItem::pictureOf(const QString& file)
{
    const auto [known, isNew] = m_pictures.try_emplace(file);
    if (isNew) {
        workbench().jobs()->post(
            {Jobs::Lane::Files, this, "Reading a picture"}, [file](Ticket&) { return readLessonPicture(file); },
            [this, file](const QImage& picture) {
                m_pictures[file] = picture;
                layOut();
            });
    }
    return known->second;
}

void ProseItem::geometryChange(const QRectF& now, const QRectF& before)
{
    Drawing::geometryChange(now, before);
    if (m_document && now.width() != before.width())
        setImplicitHeight(m_document->fit(now.width()));
}

void ProseItem::paint(QPainter* painter)
{
    if (!m_document)
        return;
    const auto& links = m_document->links();
    painter->translate(0, -m_offset);
    m_document->paint(*painter, boundingRect().translated(0, m_offset),
        hasActiveFocus() && m_link < links.size() ? &links[m_link] : nullptr);
}

QString ProseItem::linkAt(QPointF place) const
{
    return m_document ? m_document->linkAt(place + QPointF(0, m_offset)) : QString();
}

QString ProseItem::hover(std::optional<QPointF> place)
{
    const QUrl address(place ? linkAt(*place) : QString());
    if (address.isEmpty())
        unsetCursor();
    else
        setCursor(Qt::PointingHandCursor);
    return address.isLocalFile() ? address.fileName() : address.toString(QUrl::FullyEncoded);
}

void ProseItem::mousePressEvent(QMouseEvent* event)
{
    // Elsewhere the press is for whatever the text stands on.
    event->setAccepted(!linkAt(event->position()).isEmpty());
}

void ProseItem::click(QPointF place, Qt::MouseButton button)
{
    if (button == Qt::LeftButton)
        follow(linkAt(place));
}

void ProseItem::keyPressEvent(QKeyEvent* event)
{
    const auto count = m_document->links().size();
    const auto key = event->key();
    event->setAccepted(count > 0 && (key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Return));
    if (!event->isAccepted())
        return;
    if (key == Qt::Key_Return)
        follow(m_document->links()[m_link].address);
    else
        m_link = (m_link + (key == Qt::Key_Right ? 1 : count - 1)) % count;
    update();
}

void ProseItem::follow(const QString& address)
{
    if (const QUrl url(address); url.isLocalFile())
        workbench().open(url.toLocalFile());
    else if (!url.isEmpty())
        QDesktopServices::openUrl(url);
}

} // namespace tensorscope
