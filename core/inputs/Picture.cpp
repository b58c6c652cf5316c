#include "core/inputs/Picture.h"

#include "app/desktop/Orientation.h"
#include "app/desktop/Strings.h"
#include "app/desktop/TiffTags.h"
#include "core/operators/Traits.h"
#include "core/tensor/Error.h"

#include <QBuffer>
#include <QDirIterator>
#include <QImageReader>
#include <QJsonArray>
#include <QJsonDocument>

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::int64_t longestSide = 16384;
constexpr int largestPictureMegabytes = 2048;

/// value = (pixel - mean) / deviation, for pixels from 0 to 1. The lists repeat over the channels.
struct Normalisation {
    std::vector<double> mean;
    std::vector<double> deviation;
};

struct Geometry {
    std::int64_t channels = 1;
    std::int64_t height = 0;
    std::int64_t width = 0;

    bool isPossible() const
    {
        return (channels == 1 || channels == 3 || channels == 4) && std::min(height, width) > 1
            && std::max(height, width) <= longestSide;
    }
};

Geometry geometryOf(const Shape& shape, bool channelsLast)
{
    if (shape.size() == 2)
        return {1, shape[0], shape[1]};
    if (shape.size() != 3 && shape.size() != 4)
        return {};
    const auto last = std::span(shape).last(3);
    return channelsLast ? Geometry{last[2], last[0], last[1]} : Geometry{last[0], last[1], last[2]};
}

std::optional<Normalisation> statedBy(const Model& model)
{
    const auto numbers = [&](const char* key) {
        std::vector<double> values;
        if (const auto found = model.metadata.find(key); found != model.metadata.end()) {
            for (const auto& value : QJsonDocument::fromJson(QByteArray::fromStdString(found->second)).array())
                values.push_back(value.toDouble());
        }
        return values;
    };
    Normalisation stated{numbers("mean"), numbers("std")};
    if (stated.mean.empty() || stated.deviation.empty() || std::ranges::min(stated.deviation) <= 0)
        return std::nullopt;
    // A mean above 1 can only be meant for pixels from 0 to 255.
    if (std::ranges::max(stated.mean) > 1) {
        for (auto* list : {&stated.mean, &stated.deviation})
            std::ranges::transform(*list, list->begin(), [](double value) { return value / 255; });
    }
    return stated;
}

Normalisation normalisationFor(std::string_view id, const Model& model)
{
    if (id == "model") {
        if (auto stated = statedBy(model))
            return *stated;
        fail("{} states no mean and std in its metadata; choose another normalisation", model.name);
    }
    if (id == "imagenet")
        return {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
    if (id == "caffe")
        return {{123.68 / 255, 116.779 / 255, 103.939 / 255}, {1.0 / 255}};
    if (id == "symmetric")
        return {{0.5}, {0.5}};
    return {{0}, {id == "bytes" ? 1.0 / 255 : 1}};
}

/// Whether the input goes straight to a layer that scales pixels down.
bool rescalesItself(const Graph& graph, const Value& input)
{
    return std::ranges::any_of(
        input.consumers, [&](LayerId id) { return traitsOf(graph.layer(id)).factor.value_or(1) < 0.02; });
}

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

const PictureOption& PictureStep::option(std::string_view id) const
{
    const auto found = std::ranges::find(options, id, &PictureOption::id);
    if (found == options.end())
        fail("“{}” is no choice for a picture's {}", id, name);
    return *found;
}

const std::vector<PictureStep>& pictureSteps()
{
    static const std::vector<PictureStep> steps{
        {"resize", "Resize", &PictureSettings::resize,
            {{"crop", "Centre crop"}, {"stretch", "Stretch"}, {"pad", "Pad to fit"}}},
        {"layout", "Layout", &PictureSettings::layout, {{"nchw", "NCHW"}, {"nhwc", "NHWC"}}},
        {"channels", "Channels", &PictureSettings::channels, {{"rgb", "RGB"}, {"bgr", "BGR"}}},
        {"normalise", "Values", &PictureSettings::normalise,
            {{"model", "As the model says"}, {"imagenet", "ImageNet"}, {"unit", "0…1"}, {"symmetric", "−1…1"},
                {"bytes", "0…255"}, {"caffe", "Caffe"}}}};
    return steps;
}

bool isPictureFile(const QString& file)
{
    const auto extension = QFileInfo(file).suffix().toLower().toUtf8();
    return extension == "jfif" || QImageReader::supportedImageFormats().contains(extension);
}

QStringList picturesBelow(const QString& folder, const std::function<bool()>& isCancelled)
{
    QStringList files;
    QDirIterator each(folder, QDir::Files, QDirIterator::Subdirectories);
    while (each.hasNext() && !(isCancelled && isCancelled())) {
        if (const auto file = each.next(); isPictureFile(file))
            files << file;
    }
    files.sort();
    return files;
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

bool canBePicture(const Shape& shape)
{
    return geometryOf(shape, false).isPossible() || geometryOf(shape, true).isPossible();
}

PictureSettings completeSettings(PictureSettings settings, const Model& model, const Value& input, const Shape& shape)
{
    if (settings.layout.empty()) {
        const auto first = geometryOf(shape, false);
        const auto last = geometryOf(shape, true);
        settings.layout = last.isPossible() && shape.size() > 2 && (!first.isPossible() || first.width < first.height)
            ? "nhwc"
            : "nchw";
    }
    const auto geometry = geometryOf(shape, settings.layout == "nhwc");
    // Classifiers take small squares; anything else most likely needs the whole picture.
    const bool classifies = geometry.height == geometry.width && geometry.width <= 384;
    if (settings.resize.empty())
        settings.resize = classifies ? "crop" : "stretch";
    if (settings.normalise.empty()) {
        if ((input.dtype && !isFloating(*input.dtype)) || rescalesItself(model.graph, input))
            settings.normalise = "bytes";
        else if (statedBy(model))
            settings.normalise = "model";
        else if (geometry.channels != 3 || !classifies)
            settings.normalise = "unit";
        else
            settings.normalise = settings.layout == "nhwc" ? "symmetric" : "imagenet";
        // A preset's name says more than "as the model says".
        for (const auto* preset : {"imagenet", "unit", "symmetric"}) {
            if (settings.normalise != "model")
                break;
            const auto stated = *statedBy(model);
            if (const auto known = normalisationFor(preset, model);
                known.mean == stated.mean && known.deviation == stated.deviation)
                settings.normalise = preset;
        }
    }
    if (settings.channels.empty())
        settings.channels = settings.normalise == "caffe" ? "bgr" : "rgb";
    for (const auto& step : pictureSteps())
        step.option(settings.*step.member);
    return settings;
}

QImage fittedPicture(const QImage& picture, const PictureSettings& settings, const Shape& shape)
{
    const bool channelsLast = settings.layout == "nhwc";
    const auto geometry = geometryOf(shape, channelsLast);
    if (!geometry.isPossible() || elementCount(shape) == 0)
        fail("a picture cannot fill a tensor of {} as {}", shapeText(shape), channelsLast ? "NHWC" : "NCHW");
    const QSize size(static_cast<int>(geometry.width), static_cast<int>(geometry.height));
    const auto image = fitted(picture, size, settings.resize, geometry.channels == 4);
    // Qt's copies carry a picture's comments and colour profile along.
    return QImage(image.constBits(), image.width(), image.height(), image.bytesPerLine(), image.format()).copy();
}

ConvertedPicture convertPicture(
    const QImage& picture, const PictureSettings& settings, const Model& model, const Shape& shape)
{
    const bool channelsLast = settings.layout == "nhwc";
    const auto image = fittedPicture(picture, settings, shape);
    const auto [channels, height, width] = geometryOf(shape, channelsLast);
    const auto [mean, deviation] = normalisationFor(settings.normalise, model);

    Data data(DType::Float32, shape);
    const auto values = data.writableValues<float>();
    for (std::int64_t channel = 0; channel < channels; ++channel) {
        const auto source = settings.channels == "bgr" && channels > 1 && channel < 3 ? 2 - channel : channel;
        for (int y = 0; y < height; ++y) {
            const auto* line = reinterpret_cast<const QRgba64*>(image.constScanLine(y));
            for (int x = 0; x < width; ++x) {
                const std::array<int, 4> rgba{line[x].red(), line[x].green(), line[x].blue(), line[x].alpha()};
                const auto level =
                    channels == 1 ? (299 * rgba[0] + 587 * rgba[1] + 114 * rgba[2]) / 1000.0 : rgba[source];
                values[channelsLast ? (y * width + x) * channels + channel : (channel * height + y) * width + x] =
                    static_cast<float>(
                        (level / 65535 - mean[source % mean.size()]) / deviation[source % deviation.size()]);
            }
        }
    }
    const auto itemSize = channels * height * width;
    for (auto start = itemSize; start < data.size(); start += itemSize)
        std::copy_n(values.begin(), itemSize, values.begin() + start);
    auto seen = image;
    seen.reinterpretAsFormat(QImage::Format_RGBX64);
    return {data, seen.convertToFormat(channels == 1 ? QImage::Format_Grayscale8 : QImage::Format_RGB888)};
}

Data asInputType(const Data& pictures, const Value& input)
{
    const auto dtype = input.dtype.value_or(DType::Float32);
    if (isFloating(dtype))
        return pictures.converted(dtype);
    Data rounded(DType::Float32, pictures.shape());
    std::ranges::transform(pictures.values<float>(), rounded.writableValues<float>().begin(),
        [](float value) { return std::round(value); });
    return rounded.converted(dtype);
}

} // namespace tensorscope
