#pragma once

#include <QImage>
#include <QVariant>

namespace tensorscope {

/// A picture on its way to a PictureItem. QML frees a bare QImage as soon as the binding that read it has ended.
struct QmlPicture {
    QImage image;

    static QVariant of(const QImage& image) { return QVariant::fromValue(QmlPicture{image}); }
    bool operator==(const QmlPicture& other) const { return image.cacheKey() == other.image.cacheKey(); }
};

} // namespace tensorscope
