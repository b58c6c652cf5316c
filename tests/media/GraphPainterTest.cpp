#include "app/media/GraphPainter.h"
#include "app/desktop/PictureFile.h"
#include "app/media/Export.h"

#include "app/media/PlotPainter.h"
#include "core/cpu/CpuBackend.h"
#include "tests/support/Sketch.h"
#include "tests/support/Tally.h"

#include <QBuffer>
#include <QSvgGenerator>
#include <QSvgRenderer>
#include <QTemporaryDir>
#include <QTest>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

constexpr QSize viewport(600, 400);

GraphScene sceneOf(Graph graph)
{
    const auto registry = std::make_shared<Registry>();
    addOnnxOperators(*registry);
    const auto analysis = std::make_shared<const Analysis>(
        Analyser{registry, makeCpuBackend(1)}(std::make_shared<const Model>(Model{.graph = std::move(graph)})));
    return {.analysis = analysis,
        .layout = std::make_shared<IndexedLayout>(*analysis, Expansion(analysis->outline->entries().size(), true)),
        .facts = std::make_shared<FactList>(analysis->outline->entries().size())};
}

/// Layers side by side, between one input and one sum.
Graph fan(int width)
{
    Sketch sketch;
    Sketch::Names branches;
    sketch.input("x");
    for (int i = 0; i < width; ++i)
        sketch.layer(branches.emplace_back(std::to_string(i)), "Neg", {"x"});
    return sketch.layer("y", "Sum", branches).graph({"y"});
}

/// Paints the middle of a scene.
void paintOn(QPaintDevice& device, const GraphScene& scene, double zoom)
{
    const auto& layout = scene.layout->layout;
    QRectF area({}, QSizeF(viewport) / zoom);
    area.moveCenter({layout.width / 2, layout.height / 2});
    QPainter painter(&device);
    painter.scale(zoom, zoom);
    painter.translate(-area.topLeft());
    GraphPainter(painter, scene, Palette::of(true), zoom).paint(area);
}

int pixelsOf(const GraphScene& scene, const QColor& colour)
{
    QImage image(viewport, QImage::Format_RGB32);
    image.fill(Qt::black);
    paintOn(image, scene, 0.9 * viewport.height() / scene.layout->layout.height);
    const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
    return static_cast<int>(std::count(pixels, pixels + image.sizeInBytes() / sizeof(QRgb), colour.rgb()));
}

} // namespace

class GraphPainterTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// By WCAG 2's definition of contrast.
    static void everyInkReadsOnEverySurface()
    {
        const auto luminanceOf = [](const QColor& colour) {
            const auto linear = [](double part) {
                return part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
            };
            return 0.2126 * linear(colour.redF()) + 0.7152 * linear(colour.greenF()) + 0.0722 * linear(colour.blueF());
        };
        for (const auto& theme : {Palette::of(false), Palette::of(true)}) {
            for (const auto& ink : {theme.text, theme.muted, theme.blue, theme.orange, theme.green, theme.red}) {
                for (const auto& surface : {theme.background, theme.panel, theme.raised}) {
                    const auto ratio = (luminanceOf(ink) + 0.05) / (luminanceOf(surface) + 0.05);
                    QVERIFY2(std::max(ratio, 1 / ratio) >= 4.5, qPrintable(ink.name() + " on " + surface.name()));
                }
            }
        }
    }

    void aFrameHasFarFewerShapesThanTheGraph()
    {
        constexpr int layers = 20'000;
        for (const auto& scene : {sceneOf(chain(layers)), sceneOf(fan(layers))}) {
            for (int halvings = 0; halvings < 15; ++halvings) {
                Tally tally(viewport);
                paintOn(tally, scene, std::exp2(1 - halvings));
                QVERIFY2(tally.shapes() > 0 && tally.shapes() < layers / 5,
                    qPrintable(QString("%1 shapes after %2 halvings").arg(tally.shapes()).arg(halvings)));
            }
        }
    }

    void namesStayWhileABoxCanHoldThem()
    {
        const auto scene =
            sceneOf(Sketch().input("x").layer("layers.10", "Neg", {"x"}).layer("y", "Abs", {"layers.10"}).graph({"y"}));
        const auto isNamedAt = [&](double zoom) {
            QBuffer text;
            QSvgGenerator svg;
            svg.setOutputDevice(&text);
            paintOn(svg, scene, zoom);
            return text.data().contains(">layers.10<");
        };
        QVERIFY(isNamedAt(1) && isNamedAt(0.35) && isNamedAt(0.2));
        QVERIFY(!isNamedAt(0.12));
    }

    void oneLayerAmongManyInAPixelIsStillSeen()
    {
        const auto& palette = Palette::of(true);
        auto scene = sceneOf(chain(20'000));
        QCOMPARE(pixelsOf(scene, palette.red), 0);
        for (const LayerId layer : {7, 10'001, 10'002, 19'999}) {
            const auto entry = scene.analysis->outline->entryOf(layer);
            auto troubled = scene;
            auto facts = *scene.facts;
            facts.edit(entry).fails = true;
            troubled.facts = std::make_shared<FactList>(facts);
            QVERIFY(pixelsOf(troubled, palette.red) > 0);

            auto searched = scene;
            searched.matches = std::set{entry};
            QVERIFY(pixelsOf(searched, palette.blue) > 0);
        }
    }

    static void aLogarithmicPlotReachesTheSmallestNumbers()
    {
        Plot plot{.logarithmic = true};
        plot.curve("loss").append({0, 1e-306});
        plot.curve("loss").append({1, 1e-312});
        QImage image(300, 200, QImage::Format_RGB32);
        image.fill(Qt::black);
        const auto blank = image.copy();
        {
            QPainter painter(&image);
            PlotPainter(plot, Palette::of(true), image.rect()).paint(painter);
        }
        QVERIFY(image != blank);
    }

    void anSvgIsShortAndLooksLikeThePng()
    {
        const QTemporaryDir folder;
        const auto write = [&](const GraphScene& scene, const char* name) {
            drawableOf(scene, Palette::of(true)).save(folder.filePath(name).toStdString());
            return folder.filePath(name);
        };
        QCOMPARE_LT(QFileInfo(write(sceneOf(chain(1000)), "long.svg")).size(), 1000 * 1200);

        auto scene = sceneOf(fan(3));
        QImage thumbnail(4, 4, QImage::Format_RGB32);
        thumbnail.fill(Qt::green);
        scene.thumbnails =
            std::make_shared<SharedVector<Image>>(scene.analysis->graph().values.size(), imageOf(thumbnail));
        const QImage wanted(write(scene, "graph.png"));
        QImage got(wanted.size(), QImage::Format_RGB32);
        QPainter painter(&got);
        QSvgRenderer(write(scene, "graph.svg")).render(&painter);
        const auto coarse = [](const QImage& image) {
            return image.scaled(image.size() / 16, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
        };
        const auto [a, b] = std::pair(coarse(got), coarse(wanted));
        for (int y = 0; y < a.height(); ++y) {
            for (int x = 0; x < a.width(); ++x)
                QCOMPARE_LT(std::abs(qGreen(a.pixel(x, y)) - qGreen(b.pixel(x, y))), 24);
        }
    }
};

QTEST_MAIN(GraphPainterTest)
#include "GraphPainterTest.moc"
