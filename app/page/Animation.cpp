#include "app/page/Animation.h"

#include "app/media/GraphPainter.h"

#include <gif_lib.h>

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

constexpr QSize frameSize(1280, 720);
constexpr int gifColours = 256;

QImage frameOf(const Stop& stop, const Palette& palette)
{
    constexpr double cardWidth = 500;
    constexpr double margin = 30;
    QImage image(frameSize, QImage::Format_RGB32);
    image.fill(palette.background);
    QPainter painter(&image);

    // All of a small graph, and of a large one the part around the step.
    auto scene = stop.scene;
    scene.selected = stop.box;
    const auto& layout = scene.layout->layout;
    const QSizeF room(frameSize.width() - cardWidth, frameSize.height());
    const auto zoom = std::clamp(
        std::min(room.width() / (layout.width + 2 * margin), room.height() / (layout.height + 2 * margin)), 0.9, 1.4);
    const auto focus =
        stop.box != noEntry ? toQt(layout.places[stop.box]).center() : QPointF(layout.width / 2, layout.height);
    const auto startOf = [&](double centre, double whole, double seen) {
        return seen >= whole + 2 * margin - 1 ? (whole - seen) / 2
                                              : std::clamp(centre - seen / 2, -margin, whole + margin - seen);
    };
    const QRectF view({startOf(focus.x(), layout.width, room.width() / zoom),
                          startOf(focus.y(), layout.height, room.height() / zoom)},
        room / zoom);
    painter.scale(zoom, zoom);
    painter.translate(-view.topLeft());
    GraphPainter(painter, scene, palette, zoom).paint(view);

    painter.resetTransform();
    painter.translate(room.width(), 0);
    painter.fillRect(QRectF(0, 0, cardWidth, room.height()), palette.panel);
    if (stop.card) {
        const auto scale = std::min(
            cardWidth / CardPicture::usualWidth, room.height() / stop.card->heightFor(CardPicture::usualWidth));
        painter.scale(scale, scale);
        stop.card->paint(painter, palette, CardPicture::usualWidth);
    }
    return image;
}

/// In the commonest colours, which are those of the theme and of the heatmaps. Shades that differ little count as one.
QImage withFewColours(const QImage& image)
{
    constexpr QRgb coarse = 0xF8F8F8;
    std::unordered_map<QRgb, std::int64_t> counts;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x)
            ++counts[image.pixel(x, y)];
    }
    std::vector<std::pair<std::int64_t, QRgb>> ranked;
    ranked.reserve(counts.size());
    for (const auto& [colour, count] : counts)
        ranked.emplace_back(count, colour);
    std::ranges::sort(ranked, std::greater());
    QList<QRgb> table;
    std::set<QRgb> shades;
    for (const auto& [count, colour] : ranked) {
        if (table.size() < gifColours && (shades.insert(colour & coarse).second || table.size() < 8))
            table.push_back(colour);
    }
    return image.convertToFormat(QImage::Format_Indexed8, table);
}

class GifWriter {
public:
    GifWriter()
    {
        check(m_file ? GIF_OK : GIF_ERROR);
        EGifSetGifVersion(m_file.get(), true);
        check(EGifPutScreenDesc(m_file.get(), frameSize.width(), frameSize.height(), 8, 0, nullptr));
        constexpr std::string_view looping = "NETSCAPE2.0";
        constexpr std::array<GifByteType, 3> forever{1, 0, 0};
        check(EGifPutExtensionLeader(m_file.get(), APPLICATION_EXT_FUNC_CODE));
        check(EGifPutExtensionBlock(m_file.get(), looping.size(), looping.data()));
        check(EGifPutExtensionBlock(m_file.get(), forever.size(), forever.data()));
        check(EGifPutExtensionTrailer(m_file.get()));
    }

    void add(const QImage& picture, int centiseconds)
    {
        auto frame = withFewColours(picture);
        std::array<GifColorType, gifColours> colours{};
        std::ranges::transform(frame.colorTable(), colours.begin(), [](QRgb colour) {
            return GifColorType{static_cast<GifByteType>(qRed(colour)), static_cast<GifByteType>(qGreen(colour)),
                static_cast<GifByteType>(qBlue(colour))};
        });
        const ColorMapObject map{gifColours, 8, false, colours.data()};
        const GraphicsControlBlock control{DISPOSE_DO_NOT, false, centiseconds, NO_TRANSPARENT_COLOR};
        std::array<GifByteType, 4> extension{};
        EGifGCBToExtension(&control, extension.data());
        check(EGifPutExtension(m_file.get(), GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));
        check(EGifPutImageDesc(m_file.get(), 0, 0, frame.width(), frame.height(), false, &map));
        for (int y = 0; y < frame.height(); ++y)
            check(EGifPutLine(m_file.get(), frame.scanLine(y), frame.width()));
    }

    std::string finish()
    {
        m_file.reset();
        return std::move(m_bytes);
    }

private:
    static void check(int outcome)
    {
        if (outcome != GIF_OK)
            fail("the animation could not be encoded");
    }
    static int append(GifFileType* file, const GifByteType* bytes, int count)
    {
        static_cast<std::string*>(file->UserData)->append(reinterpret_cast<const char*>(bytes), count);
        return count;
    }
    static void close(GifFileType* file) { EGifCloseFile(file, nullptr); }

    std::string m_bytes;
    std::unique_ptr<GifFileType, decltype(&close)> m_file{EGifOpen(&m_bytes, append, nullptr), close};
};

} // namespace

std::string animationOf(Session& session, const WalkRequest& request, const Palette& palette)
{
    GifWriter gif;
    walkPasses(session, request, [&](const Stop& stop) {
        // A lesson's numbers take longer to read than a model's heatmaps.
        const auto centiseconds = stop.scene.analysis->presentation.showsValues ? 200 : 100;
        gif.add(frameOf(stop, palette), stop.endsPass ? 2 * centiseconds : centiseconds);
    });
    return gif.finish();
}

} // namespace tensorscope
