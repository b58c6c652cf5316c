#include "app/desktop/Orientation.h"

#include "app/desktop/TiffTags.h"

#include <QTransform>

namespace tensorscope {

namespace {

/// From the start of the EXIF block on; empty if there is none.
QByteArrayView exifIn(QByteArrayView file)
{
    // A PNG's chunk is a length, a name, the contents and a checksum. A WebP's has the name first, and an even size.
    const bool isPng = file.startsWith("\x89PNG");
    if (!isPng && !file.startsWith("RIFF"))
        return {};
    for (qsizetype start = isPng ? 8 : 12; start + 8 <= file.size();) {
        const auto length = numberAt(file, start + (isPng ? 0 : 4), 4, isPng);
        if (file.sliced(start + (isPng ? 4 : 0)).startsWith(isPng ? "eXIf" : "EXIF")) {
            const auto contents = file.sliced(start + 8);
            const QByteArrayView marker("Exif\0\0", 6);
            return contents.sliced(contents.startsWith(marker) ? marker.size() : 0);
        }
        start += 8 + length + (isPng ? 4 : length % 2);
    }
    return {};
}

} // namespace

QImage upright(const QImage& decoded, QByteArrayView file)
{
    constexpr int orientationTag = 0x112;
    const auto orientation = tiffTagIn(exifIn(file), orientationTag).value_or(TiffTag()).value;
    if (orientation < 2 || orientation > 8)
        return decoded;
    // 2 to 4 are mirrorings, and 5 to 8 the same as 1 to 4 with rows and columns swapped first.
    const auto swapped = orientation > 4 ? decoded.transformed(QTransform().rotate(90)).mirrored(true, false) : decoded;
    const auto mirroring = (orientation - 1) % 4;
    return swapped.mirrored(mirroring == 1 || mirroring == 2, mirroring >= 2);
}

} // namespace tensorscope
