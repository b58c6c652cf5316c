// A script's plots: their names, their steps and their files.
#include "app/media/PlotFile.h"
#include "app/media/PlotPainter.h"
#include "tests/script/Scripts.h"
#include "tests/script/lessons/Suites.h"

#include <QImage>
#include <QXmlStreamReader>

using namespace tensorscope;
using namespace tensorscope::test;

class PlotsTest : public WithScripts {
    Q_OBJECT

    Plot plotOf(const QString& code)
    {
        const auto outcome = run(code);
        if (!outcome.error.isEmpty())
            fail("{}", outcome.error.toStdString());
        return outcome.report.plots.at(0);
    }

    static std::vector<double> stepsOfOne(const Plot& plot) { return stepsOf(std::array{&plot}); }

private Q_SLOTS:
    void keepsAFrameForEachStep()
    {
        const auto plot = plotOf("for (const step of [0, 10, 20, 20]) bars('b', [step, -1], {step})");
        QCOMPARE(stepsOfOne(plot), (std::vector<double>{0, 10, 20}));
        QCOMPARE(plotAt(plot, 15).curves.at(0).points.at(0).y(), 10);
        QCOMPARE(plotAt(plot, -5).curves.at(0).points.at(0).y(), 0);
        QCOMPARE(plotAt(plot, 0).span.back().y(), 20);
        QCOMPARE(stepsOfOne(plotOf("for (const step of [5, 6, 0, 1]) picture('p', [[1]], {step})")),
            (std::vector<double>{0, 1}));
        QVERIFY(stepsOfOne(plotOf("plot('a', 1); plot('a', 2)")).empty());
        QCOMPARE(stepsOfOne(plotOf("plot('a', 1, {step: 3}); plot('a', 2, {step: 4})")), (std::vector<double>{3, 4}));
    }

    void thinsManyFramesEvenly()
    {
        const auto steps = stepsOfOne(plotOf("for (let step = 0; step < 1100; step++) bars('b', [step], {step})"));
        QVERIFY(steps.size() <= 512 && steps.back() == 1099);
        for (std::size_t i = 0; i + 1 < steps.size(); ++i)
            QCOMPARE(steps[i], 4.0 * static_cast<double>(i));
    }

    void setsTestPointsApart()
    {
        const auto plot =
            plotOf("scatter('s', [[0, 0], [1, 2], [3, 4]], {labels: [0, 1, 1], test: [false, true, false]})");
        QCOMPARE(plot.tests.at(1).points, std::vector{QPointF(1, 2)});
        QCOMPARE(plot.curves.at(1).points, std::vector{QPointF(3, 4)});
    }

    void refusesNamesThatDoNotFit()
    {
        VERIFY_HAS(say("picture('p', [[1, 2]], {rows: ['a', 'b']})"), "1 rows, but 2 names");
        VERIFY_HAS(say("bars('b', {a: [1], b: [1, 2]})"), "one length");
        VERIFY_HAS(say("scatter('s', [[1, 2]], {test: [1, 0]})"), "for each point");
        VERIFY_HAS(say("plot('a', 1, {step: NaN})"), "finite");
    }

    void namesTheCellUnderThePointer()
    {
        const auto plot = plotOf("picture('p', [[1, 2], [3, 4]], {rows: ['a', 'b'], columns: ['c', 'd']})");
        QCOMPARE(PlotPainter(plot, Palette::of(true), {0, 0, 300, 300}).describe({50, 240}), "[1, 0] = 3  b  c");
    }

    void savesAsSvgWhoseTextStaysText()
    {
        const auto plot = plotOf(R"(bars('<t>\u0001', [1, NaN], {names: ['</text><script>', '&']}))");
        writePlot(m_folder / "a.svg", plot, Palette::of(false));
        QFile file(toQt((m_folder / "a.svg").string()));
        QVERIFY(file.open(QIODevice::ReadOnly));
        QStringList texts;
        QXmlStreamReader xml(&file);
        while (!xml.atEnd()) {
            if (xml.readNext() == QXmlStreamReader::StartElement && xml.name() == u"text")
                texts.push_back(xml.readElementText());
        }
        QVERIFY2(!xml.hasError(), qPrintable(xml.errorString()));
        QCOMPARE(texts, (QStringList{"<t> ", "</text><script>", "&", "1", "NaN"}));
    }

    void writesTextsBesidePointsWhereThereIsRoom()
    {
        const auto plot = plotOf("const crowd = Array(20).fill([0, 0]);"
                                 "scatter('s', [[1, 1], ...crowd], {texts: ['alone', ...crowd.map(() => 'crowd')]})");
        const auto svg = toQt(svgOfPlot(plot, Palette::of(false), sizeOfPlot(plot)));
        QCOMPARE(svg.count(">alone<"), 1);
        QVERIFY(svg.count(">crowd<") > 0 && svg.count(">crowd<") <= 8);
    }

    void savesAsPng()
    {
        const auto plot = plotOf("picture('p', [[0, 1]], {grey: true})");
        writePlot(m_folder / "a.png", plot, Palette::of(true));
        const QImage image(toQt((m_folder / "a.png").string()));
        QCOMPARE(image.pixelColor(image.width() / 4, image.height() / 2), QColor(Qt::black));
        QCOMPARE(image.pixelColor(2 * image.width() / 3, image.height() / 2), QColor(Qt::white));
        VERIFY_REFUSED(writePlot(m_folder / "a.gif", plot, Palette::of(true)), "a.gif", ".svg or .png");
    }
};

int testPlots(int argc, char** argv)
{
    PlotsTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "PlotsTest.moc"
