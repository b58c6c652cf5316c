#pragma once

#include <QByteArrayView>
#include <QImage>

namespace tensorscope {

/// Turns a decoded PNG or WebP as the EXIF block in its file says, which Qt does only for JPEG and TIFF.
QImage upright(const QImage& decoded, QByteArrayView file);

} // namespace tensorscope
