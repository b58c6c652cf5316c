#include "app/desktop/PictureFile.h"

#include "app/desktop/Orientation.h"
#include "app/desktop/TiffTags.h"

#include <QBuffer>
#include <QFileInfo>
#include <QImageReader>

namespace tensorscope {
namespace {

constexpr int largestPictureMegabytes = 2048;

/// Qt's reader multiplies colours by an alpha that they are stored apart from, which loses those of clear pixels, and
/// overlooks the alpha of a grey picture. Null if it cannot be read.
QImage readTiff(QByteArray contents, const QString& file)
{
    enum Tag : std::uint16_t { BitsPerSample = 258, SamplesPerPixel = 277, ExtraSamples = 338 };
    enum Alpha : std::uint8_t { Unspecified, Premultiplied, Straight };
    const auto tag = [&](Tag wanted) { return tiffTagIn(contents, wanted).value_or(TiffTag()); };
    const auto alpha = tag(ExtraSamples);
    const bool isGreyWithAlpha = tag(SamplesPerPixel).value == 2 && alpha.value != Unspecified;
    if (isGreyWithAlpha && tag(BitsPerSample).value != 8)
        fail("{}: a grey TIFF with alpha is read only at 8 bits; save it as PNG", file.toStdString());
    if (alpha.value == Straight && !isGreyWithAlpha)
        contents.replace(alpha.position, 2, QByteArray(2, Unspecified));
    QBuffer buffer(&contents);
    QImageReader reader(&buffer, "tiff");
    reader.setAutoTransform(true);
    auto image = reader.read();
    if (isGreyWithAlpha)
        image.reinterpretAsFormat(
            alpha.value == Straight ? QImage::Format_ARGB32 : QImage::Format_ARGB32_Premultiplied);
    if (image.format() == QImage::Format_RGBA32FPx4 || image.format() == QImage::Format_RGBA16FPx4)
        fail("{}: a TIFF of floats is read only without alpha; save it as .npy", file.toStdString());
    return image;
}

QImage fitted(const QImage& picture, QSize size, std::string_view resize, bool keepAlpha)
{
    auto image = picture.convertToFormat(QImage::Format_RGBA64);
    if (!keepAlpha) {
        // As PIL and OpenCV do, and so as models were trained: the colours stay and the alpha goes.
        for (int y = 0; y < image.height(); ++y) {
            for (auto& pixel : std::span(reinterpret_cast<QRgba64*>(image.scanLine(y)), image.width()))
                pixel.setAlpha(65535);
        }
    }
    if (size.isEmpty())
        return image;
    if (resize == "crop") {
        QRect kept({}, size.scaled(image.size(), Qt::KeepAspectRatio).expandedTo({1, 1}));
        kept.moveTo((image.width() - kept.width()) / 2, (image.height() - kept.height()) / 2);
        image = image.copy(kept);
    }
    const auto inner = resize == "pad" ? image.size().scaled(size, Qt::KeepAspectRatio).expandedTo({1, 1}) : size;
    image = image.scaled(inner, Qt::IgnoreAspectRatio, Qt::SmoothTransformation).convertToFormat(QImage::Format_RGBA64);
    image = image.copy(
        (inner.width() - size.width()) / 2, (inner.height() - size.height()) / 2, size.width(), size.height());
    if (image.isNull())
        fail("there is not enough memory to resize the picture");
    return image;
}

} // namespace

bool isPictureFile(const QString& file)
{
    const auto extension = QFileInfo(file).suffix().toLower().toUtf8();
    return extension == "jfif" || QImageReader::supportedImageFormats().contains(extension);
}

QImage readPicture(const QString& file)
{
    QImageReader::setAllocationLimit(largestPictureMegabytes);
    QImageReader reader(file);
    reader.setDecideFormatFromContent(true);
    reader.setAutoTransform(true);
    if (const auto size = reader.size(); (qint64{size.width()} * size.height() >> 18) > largestPictureMegabytes) {
        fail("{}: at {}×{} it is too large; the limit is {} MiB once decoded", file.toStdString(), size.width(),
            size.height(), largestPictureMegabytes);
    }
    const auto format = reader.format();
    QFile stored(file);
    const auto image =
        format.startsWith("tif") && stored.open(QIODevice::ReadOnly) ? readTiff(stored.readAll(), file) : reader.read();
    if (image.isNull()) {
        fail("{}: cannot read it as a picture or an array ({}); give a PNG, a JPEG, a .npy, a .npz or an ONNX .pb",
            file.toStdString(),
            stored.isOpen() ? "a damaged or unusual TIFF" : reader.errorString().toLower().toStdString());
    }
    const bool mayBeTurned = (format == "png" || format == "webp") && stored.open(QIODevice::ReadOnly);
    return mayBeTurned ? upright(image, stored.readAll()) : image;
}

Data fittedPixels(const QImage& picture, const PictureFit& fit)
{
    const auto image = fitted(picture, {fit.width, fit.height}, fit.resize, fit.keepsAlpha);
    return Data::fromBytes(DType::UInt16, {image.height(), image.width(), 4},
        std::as_bytes(std::span(image.constBits(), image.sizeInBytes())));
}

QImage toQt(const Image& image)
{
    if (image.isNull())
        return {};
    return {reinterpret_cast<const uchar*>(image.pixels.get()), image.width, image.height, QImage::Format_ARGB32,
        [](void* owner) { delete static_cast<Image*>(owner); }, new Image(image)};
}

Image imageOf(const QImage& image)
{
    const auto owner = std::make_shared<const QImage>(image.convertToFormat(QImage::Format_ARGB32));
    return {owner->width(), owner->height(), {owner, reinterpret_cast<const std::uint32_t*>(owner->constBits())}};
}

} // namespace tensorscope
