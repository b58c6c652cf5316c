#pragma once

#include <QByteArrayView>

#include <optional>

namespace tensorscope {

/// An unsigned number of so many bytes; 0 if it lies past the end.
qsizetype numberAt(QByteArrayView bytes, qsizetype start, int length, bool isBigEndian);

/// A tag whose values are 16-bit numbers.
struct TiffTag {
    qsizetype value = 0; ///< the first
    qsizetype position = 0; ///< of that in the file
};

/// From the first directory of a TIFF, a BigTIFF or an EXIF block. Its values must be few enough to stand there.
std::optional<TiffTag> tiffTagIn(QByteArrayView file, int tag);

} // namespace tensorscope
