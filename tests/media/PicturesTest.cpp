#include "app/desktop/PictureFile.h"
#include "app/media/Heatmap.h"
#include "app/media/Palette.h"
#include "core/formats/Files.h"
#include "core/inputs/Picture.h"
#include "core/inspect/Figures.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

#include <QImageWriter>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

/// Red on the left and blue on the right.
QImage flag(int width, int height)
{
    QImage image(width, height, QImage::Format_RGB32);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x)
            image.setPixel(x, y, x < width / 2 ? 0xFFFF0000 : 0xFF0000FF);
    }
    return image;
}

ConvertedPicture converted(const QImage& picture, const PictureSettings& settings, const Shape& shape)
{
    return convertPicture(fittedPixels(picture, fitOf(settings, shape)), settings, {}, shape);
}

} // namespace

class PicturesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// Pillow wrote these, and its exif_transpose() turns each into the upright one.
    static void everyOrientationOfAPngOrWebPComesOutUpright()
    {
        const auto pixelsOf = [](const std::filesystem::path& file) {
            return readPicture(QString::fromStdString(file)).convertToFormat(QImage::Format_RGB32);
        };
        const auto folder = sourceFile("tests/data/pictures");
        int count = 0;
        for (const auto& file : std::filesystem::directory_iterator(folder)) {
            QVERIFY2(pixelsOf(file) == pixelsOf(folder / "upright.png"), file.path().c_str());
            ++count;
        }
        QCOMPARE(count, 10);
    }

    void layoutAndChannelOrderPlaceEachValue()
    {
        VERIFY_NO(difference(converted(flag(2, 2), {"stretch", "nchw", "rgb", "unit"}, {1, 3, 2, 2}).data,
            floats({1, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 1}, {1, 3, 2, 2})));
        VERIFY_NO(difference(converted(flag(2, 2), {"stretch", "nhwc", "bgr", "bytes"}, {1, 2, 2, 3}).data,
            floats({0, 0, 255, 255, 0, 0, 0, 0, 255, 255, 0, 0}, {1, 2, 2, 3}), 1e-6));
    }

    void imageNetNormalisationIsTorchvisions()
    {
        const auto data = converted(flag(2, 2), {"crop", "nchw", "rgb", "imagenet"}, {3, 2, 2}).data;
        VERIFY_NO(difference(floats({data.values<float>()[0], data.values<float>()[4], data.values<float>()[9]}, {3}),
            floats({2.2489F, -2.0357F, 2.6400F}, {3}), 0, 1e-4));
    }

    void paddingKeepsTheWholePicture()
    {
        const auto seen = toQt(converted(flag(4, 2), {"pad", "nchw", "rgb", "unit"}, {1, 3, 4, 4}).seen);
        QCOMPARE(seen.pixel(0, 0), 0xFF000000);
        QCOMPARE(seen.pixel(0, 1), 0xFFFF0000);
        QCOMPARE(seen.pixel(3, 2), 0xFF0000FF);
    }

    void settingsAreGuessedFromTheInput()
    {
        QCOMPARE(completeSettings({}, {}, {}, {1, 3, 224, 224}).normalise, "imagenet");
        QCOMPARE(completeSettings({}, {}, {}, {1, 224, 224, 3}).layout, "nhwc");
        QCOMPARE(completeSettings({}, {}, {.dtype = DType::UInt8}, {1, 224, 224, 3}).normalise, "bytes");
        QCOMPARE(completeSettings({}, {}, {}, {1, 3, 480, 640}).resize, "stretch");
    }

    void picturesAreReadAsPeopleSaveThem()
    {
        const test::Scratch folder;
        const auto saved = [&](const QImage& picture, const std::string& name,
                               QImageIOHandler::Transformation turn = {}) {
            const auto file = QString::fromStdString(folder / name);
            {
                QImageWriter writer(file, name.ends_with("JPG") ? "jpeg" : "png");
                writer.setQuality(100);
                writer.write(picture);
            }
            if (turn == QImageIOHandler::TransformationRotate90) {
                // An EXIF segment with one entry: orientation 6.
                auto bytes = std::string(asText(readFile(folder / name)));
                bytes.insert(2,
                    QByteArray::fromHex("ffe10022 457869660000 4d4d002a00000008 0001 011200030000000100060000 00000000")
                        .toStdString());
                writeFile(folder / name, bytes);
            }
            return converted(readPicture(file), {"stretch", "nchw", "rgb", "unit"}, {1, 3, 2, 2}).data;
        };
        QImage grey(2, 2, QImage::Format_Grayscale8);
        grey.fill(QColor(51, 51, 51));
        QVERIFY(std::abs(saved(grey, "grey é.PNG").at(11) - 0.2) < 1e-6);

        QImage deep(2, 2, QImage::Format_Grayscale16);
        for (int y = 0; y < 2; ++y)
            std::fill_n(reinterpret_cast<std::uint16_t*>(deep.scanLine(y)), 2, 100);
        QVERIFY(std::abs(saved(deep, "deep.png").at(0) - 100.0 / 65535) < 1e-7);

        QImage faint(2, 2, QImage::Format_ARGB32);
        faint.fill(QColor(255, 102, 0, 10));
        QVERIFY(std::abs(saved(faint, "faint.png").at(4) - 0.4) < 1e-6);

        // White on the left, which a quarter turn to the right puts on top.
        QImage sideways(32, 32, QImage::Format_RGB32);
        for (int cell = 0; cell < 32 * 32; ++cell)
            sideways.setPixelColor(cell % 32, cell / 32, cell % 32 < 16 ? Qt::white : Qt::black);
        const auto upright = saved(sideways, "turned.JPG", QImageIOHandler::TransformationRotate90);
        QVERIFY(upright.at(1) > 0.9 && upright.at(2) < 0.1);
    }

    void signedValuesAreCentredOnZero()
    {
        const ColourScale scale(-1, 4);
        QVERIFY(scale.isDiverging());
        QCOMPARE(scale.low(), -4.0);
        QCOMPARE(scale.colourOf(0), scale.colourAt(0.5));
        QVERIFY(!ColourScale(0, 4).isDiverging());
    }

    static void zeroIsDarkestWhateverTheSigns()
    {
        for (const auto& [low, high] : {std::pair(-4.09, 0.0), std::pair(0.0, 4.09), std::pair(-4.09, 4.09)}) {
            const ColourScale scale(low, high);
            QVERIFY(qGray(scale.colourOf(0)) < 30);
            QVERIFY(qGray(scale.colourOf(low < 0 ? low : high)) > 180);
        }
        QCOMPARE(ColourScale(-4, 0).colourOf(-4), ColourScale(-4, 4).colourOf(-4));
    }

    static void nanHasAColourOfItsOwn()
    {
        const QColor nan(ColourScale::nanColour);
        for (const bool dark : {false, true})
            QVERIFY(std::abs(nan.hue() - Palette::of(dark).green.hue()) > 90);
        for (int step = 0; step <= 100; ++step) {
            for (const auto& scale : {ColourScale(0, 1), ColourScale(-1, 1)}) {
                const QColor other(scale.colourAt(step / 100.0));
                QVERIFY(
                    std::hypot(nan.red() - other.red(), nan.green() - other.green(), nan.blue() - other.blue()) > 110);
            }
        }
    }

    void outliersDoNotLeaveTheRestBlack()
    {
        const auto scale = ColourScale::forMany(-50, 80, 1, 1000);
        QVERIFY(scale.saturates());
        QCOMPARE(scale.high(), 4.0);
        QCOMPARE(scale.colourOf(80), scale.colourAt(1));
        QCOMPARE(ColourScale::forMany(-50, 80, 1, 9).high(), 80.0);
    }

    void aShrunkHeatmapStillShowsItsNan()
    {
        std::vector<float> values(64, 1);
        values[27] = std::numeric_limits<float>::quiet_NaN();
        const Planes planes(floats(values, {8, 8}), guessAxes({8, 8}));
        const auto image = drawPlane(planes, 0, cellsOf(planes), ColourScale(), {2, 2});
        QCOMPARE(image.pixel(0, 0), ColourScale::nanColour);
        QCOMPARE(image.pixel(1, 1), ColourScale().colourAt(1));
        // Sixty-four cells in one pixel, of which a sample would miss this one.
        QCOMPARE(drawPlane(planes, 0, cellsOf(planes), ColourScale(), {1, 1}).pixel(0, 0), ColourScale::nanColour);
    }

    void aSampledHeatmapStillShowsItsOutlier()
    {
        std::vector<float> values(64, 0.25);
        const auto pixelWith = [&](float unsampled) {
            values[27] = unsampled;
            const Planes planes(floats(values, {8, 8}), {.rows = 0, .columns = 1, .fixed = {0, 0}});
            return drawPlane(planes, 0, cellsOf(planes), ColourScale(), {1, 1}, {4, 4}).pixel(0, 0);
        };
        QCOMPARE(pixelWith(0.9F), ColourScale().colourAt(0.25));
        QCOMPARE(pixelWith(9), ColourScale().colourAt(1));
        QCOMPARE(pixelWith(NAN), ColourScale::nanColour);
    }

    void figuresNeverRoundAwayWhatMatters()
    {
        QVERIFY(shareText(1e-9) != shareText(0));
        QVERIFY(shareText(1 - 1e-9) != shareText(1));
        QCOMPARE(exactText(floats({0.1F}, {1}), 0), "0.1");
        QCOMPARE(exactText(Data::of<std::int64_t>({9007199254740993}), 0), "9007199254740993");
    }

    /// The files were written by Pillow.
    void alphaLeavesTheColoursAsTheyAre()
    {
        const auto pixelsOf = [](const std::string& name) {
            const auto file = QString::fromStdString(sourceFile("tests/data/alpha/" + name).string());
            return converted(readPicture(file),
                {.resize = "stretch", .layout = "nhwc", .channels = "rgb", .normalise = "bytes"}, {1, 2, 2, 4})
                .data.reshaped({4, 4});
        };
        const auto colours = floats({200, 100, 50, 0, 10, 20, 30, 3, 40, 150, 250, 128, 1, 2, 3, 255}, {4, 4});
        for (const auto* name : {"alpha.png", "alpha.webp", "alpha.tiff", "alpha-big.tiff"})
            VERIFY_NO(difference(pixelsOf(name), colours, 0, 1e-3));
        const auto greys = floats({200, 200, 200, 0, 10, 10, 10, 3, 40, 40, 40, 128, 1, 1, 1, 255}, {4, 4});
        VERIFY_NO(difference(pixelsOf("alpha-grey.tiff"), greys, 0, 1e-3));
    }
};

QTEST_GUILESS_MAIN(PicturesTest)
#include "PicturesTest.moc"
