#pragma once

#include "app/window/items/Drawing.h"
#include "app/window/lessons/ProseDocument.h"

namespace tensorscope {

/// Draws Markdown of the open lesson. A click follows a link; with the focus, the arrows choose one for Return.
class ProseItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QString markdown MEMBER m_markdown NOTIFY restyled)
    Q_PROPERTY(QColor colour MEMBER m_colour NOTIFY restyled)
    Q_PROPERTY(int pixelSize MEMBER m_pixelSize NOTIFY restyled)
    /// Where in the whole text its own top lies, as it may draw only a part.
    Q_PROPERTY(double offset MEMBER m_offset NOTIFY scrolled)
    Q_PROPERTY(QString text READ text NOTIFY laidOut)

public:
    /// Without the markup.
    QString text() const { return m_document ? m_document->plainText() : QString(); }
    void paint(QPainter* painter) override;

Q_SIGNALS:
    void restyled();
    void scrolled();
    void laidOut();

protected:
    void componentComplete() override;
    void geometryChange(const QRectF& now, const QRectF& before) override;
    QString hover(std::optional<QPointF> place) override;
    void mousePressEvent(QMouseEvent* event) override;
    void click(QPointF place, Qt::MouseButton button) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void layOut();
    /// Null until it has been read, and if it cannot be.
    QImage pictureOf(const QString& file);
    QString linkAt(QPointF place) const;
    void follow(const QString& address);

    QString m_markdown;
    QColor m_colour;
    double m_offset = 0;
    int m_pixelSize = 13;
    std::map<QString, QImage> m_pictures;
    std::unique_ptr<ProseDocument> m_document;
    std::size_t m_link = 0; ///< that the keyboard has chosen
};

} // namespace tensorscope
