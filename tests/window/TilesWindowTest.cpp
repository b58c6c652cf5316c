#include "tests/support/OnnxBytes.h"
#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

class TilesWindowTest : public WithWindow {
    Q_OBJECT

    static constexpr int rows = 2501;
    static constexpr int columns = 1001;
    static constexpr int nanCell = 1200 * columns + 501;

    /// "lookup" takes a row of a weight that is too large for an exact overview. Its cells count from 0 to 7.
    static std::string model()
    {
        using namespace proto;
        constexpr int int64 = 7;
        std::vector<float> values(std::size_t{rows} * columns);
        for (int cell = 0; cell < std::ssize(values); ++cell)
            values[cell] = cell == nanCell ? NAN : static_cast<float>(cell % 8);
        return proto::model(node("Gather", {"w", "x"}, "y", text(3, "lookup"))
            + weight(tensor("w", {rows, columns}) + text(9, raw(values))) + input("x", {integer(1, 1)}, int64)
            + output("y"));
    }

    /// The pixels of the plane that have the colour of a NaN.
    static QRect nanOnScreen(const Driver& driver)
    {
        const auto& plane = driver.item("plane");
        const auto image = driver.window().grabWindow().copy(plane.mapRectToScene(plane.boundingRect()).toRect());
        QRect found;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x)
                found |= image.pixel(x, y) == ColourScale::nanColour ? QRect(x, y, 1, 1) : QRect();
        }
        return found;
    }

    Scratch m_scratch;

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aLargeWeightShowsItsNanAndItsExactCells_data()
    {
        QTest::addColumn<QString>("backend");
        QTest::newRow("cpu") << "cpu";
        QTest::newRow("vulkan") << "vulkan:0";
    }
    void aLargeWeightShowsItsNanAndItsExactCells()
    {
        QFETCH(QString, backend);
        const Driver driver({toQt(m_scratch.write("wide.onnx", model()).string()), "--backend", backend, "--run",
            "--select", "lookup"});
        if (driver.workbench().devices()->current() != backend)
            QSKIP("There is no Vulkan device.");
        driver.click("tab Weights");
        QCOMPARE(driver.probe().view()->tensor().backend().info().id, backend.toStdString());
        QVERIFY(!driver.probe().view()->overview().range.isExact());
        QCOMPARE(driver.text("statistic NaN"), "1");
        QCOMPARE(nanOnScreen(driver).size(), QSize(1, 1));

        driver.probe().pick(nanCell + 2);
        driver.settle();
        QCOMPARE(driver.text("planeText"), QString("[1200, 503] = %1").arg((nanCell + 2) % 8));
        driver.click("numbers");
        // Cells are square here, and the overview's blocks are not.
        const auto cell = nanOnScreen(driver);
        QVERIFY(cell.width() > 50 && std::abs(cell.width() - cell.height()) <= 1);
        driver.hover("plane", cell.center());
        QCOMPARE(driver.item("plane").property("pointed").toString(), "[1200, 501] = NaN");
    }
};

QTEST_MAIN(TilesWindowTest)
#include "TilesWindowTest.moc"
