#include "app/session/Orientation.h"

#include <QTransform>

namespace tensorscope {

namespace {

/// 0 if it lies past the end.
qsizetype numberAt(QByteArrayView bytes, qsizetype start, int length, bool isBigEndian)
{
    qsizetype number = 0;
    for (int i = 0; i < length && start + length <= bytes.size(); ++i)
        number = number * 256 + static_cast<unsigned char>(bytes[start + (isBigEndian ? i : length - 1 - i)]);
    return number;
}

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

qsizetype orientationIn(QByteArrayView exif)
{
    constexpr qsizetype orientationTag = 0x112;
    constexpr qsizetype entrySize = 12;
    const auto number = [&](qsizetype start, int length) {
        return numberAt(exif, start, length, exif.startsWith("MM"));
    };
    const auto directory = number(4, 4);
    for (qsizetype i = 0; i < number(directory, 2); ++i) {
        if (const auto entry = directory + 2 + i * entrySize; number(entry, 2) == orientationTag)
            return number(entry + 8, 2);
    }
    return 1;
}

} // namespace

QImage upright(const QImage& decoded, QByteArrayView file)
{
    const auto orientation = orientationIn(exifIn(file));
    if (orientation < 2 || orientation > 8)
        return decoded;
    // 2 to 4 are mirrorings, and 5 to 8 the same as 1 to 4 with rows and columns swapped first.
    const auto swapped = orientation > 4 ? decoded.transformed(QTransform().rotate(90)).mirrored(true, false) : decoded;
    const auto mirroring = (orientation - 1) % 4;
    return swapped.mirrored(mirroring == 1 || mirroring == 2, mirroring >= 2);
}

} // namespace tensorscope
