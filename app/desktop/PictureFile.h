#pragma once

#include "core/formats/Platform.h"
#include "core/inspect/Image.h"

#include <QImage>

namespace tensorscope {

/// Whether its name is that of a picture that can be decoded.
bool isPictureFile(const QString& file);
/// Decodes a picture, upright by its EXIF orientation. Fails with the file named.
QImage readPicture(const QString& file);
/// As Platform::readPicture() gives them.
Data fittedPixels(const QImage& picture, const PictureFit& fit);

/// Both share the pixels.
QImage toQt(const Image& image);
Image imageOf(const QImage& image);

} // namespace tensorscope
