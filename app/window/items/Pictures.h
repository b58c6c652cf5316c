#pragma once

#include <QImage>
#include <QQuickPaintedItem>

namespace tensorscope {

/// A picture with round corners. It is filtered only where it must shrink, so that small ones keep their pixels.
class PictureItem : public QQuickPaintedItem {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QVariant picture MEMBER m_picture NOTIFY changed)
    Q_PROPERTY(double radius MEMBER m_radius NOTIFY changed)
    Q_PROPERTY(bool stretched MEMBER m_stretched NOTIFY changed)

public:
    PictureItem();

    void paint(QPainter* painter) override;

Q_SIGNALS:
    void changed();

private:
    QVariant m_picture;
    double m_radius = 6;
    bool m_stretched = false;
};

/// One of resources/icons, in a colour; with a transparent one, in its own.
class IconItem : public QQuickPaintedItem {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QString name MEMBER m_name NOTIFY changed)
    Q_PROPERTY(QColor colour MEMBER m_colour NOTIFY changed)

public:
    IconItem();

    void paint(QPainter* painter) override;

Q_SIGNALS:
    void changed();

private:
    QString m_name;
    QColor m_colour = Qt::transparent;
};

} // namespace tensorscope
