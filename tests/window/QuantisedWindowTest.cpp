#include "core/formats/Npy.h"
#include "tests/support/QuantisedModel.h"
#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

class QuantisedWindowTest : public WithWindow {
    Q_OBJECT

    QStringList arguments() const
    {
        writeNpy(m_scratch / "x.npy", floats(quantisedModelInput, {2, 3}));
        return {toQt(m_scratch.write("quantised.onnx", quantisedModel()).string()), "--input",
            toQt((m_scratch / "x.npy").string()), "--backend", "cpu"};
    }

    Scratch m_scratch;

private Q_SLOTS:
    void init() { startAfresh(); }

    void anActivationShowsItsIntegersOrTheirRealValues()
    {
        const Driver driver(arguments() + QStringList{"--run", "--select", "turn"});
        QCOMPARE(driver.text("statistic max").toDouble(), 62);
        driver.pick("realValues", 0);
        QCOMPARE(driver.text("statistic scale").toDouble(), 0.5);
        QCOMPARE(driver.text("statistic zero point"), "3");
        QCOMPARE(driver.text("statistic saturated"), "3 (50.0%)");
        QCOMPARE(driver.text("statistic max").toDouble(), 127);
        driver.probe().pick(1);
        QCOMPARE(driver.text("planeText"), "[0, 1] = 6 → 1.5");

        driver.pick("realValues", 1);
        QCOMPARE(driver.text("statistic max").toDouble(), 62);
        VERIFY_NO(difference(valuesOf(driver.probe()), floats({-65.5, 1.5, -1, 62, 0, 62}, {3, 2})));
        QCOMPARE(driver.text("planeText"), "[0, 1] = 6 → 1.5");

        driver.select("weigh");
        QVERIFY(!driver.find("realValues") && !driver.find("statistic scale"));
    }

    void zeroingWritesTheZeroPointAndFractionsReplaceNothing()
    {
        const Driver driver(arguments() + QStringList{"--run", "--select", "turn"});
        auto& bench = driver.workbench();
        writeNpy(m_scratch / "real.npy", valuesOf(driver.probe()));
        bench.changes()->replace(toQt((m_scratch / "real.npy").string()));
        driver.settle();
        QVERIFY(bench.problem().contains("real.npy: not all its values are int8"));

        driver.press(Qt::Key_Delete);
        QCOMPARE(valuesOf(driver.probe()).toDoubles(), std::vector(6, 3.0));
        const auto saved =
            workspaceText({.model = "quantised.onnx", .changes = driver.analysis().changes()}, m_scratch / "");
        QCOMPARE(parseWorkspace(std::as_bytes(std::span(saved)), m_scratch / "").changes.at(0).number, 3);
    }

    void aChannelIsZeroedToItsOwnZeroPoint()
    {
        using namespace proto;
        constexpr int int8 = 3;
        const auto axis = text(5, text(1, "axis") + integer(3, 0) + integer(20, 2));
        const auto file = m_scratch.write("channels.onnx",
            model(node("DequantizeLinear", {"w", "scales", "zeros"}, "weighed", text(3, "weigh") + axis)
                + node("Add", {"x", "weighed"}, "y")
                + weight(tensor("w", {2, 2, 2}, int8) + text(9, "\1\2\3\4\5\6\7\10"))
                + weight(tensor("scales", {2}) + text(9, raw({0.5, 2})))
                + weight(tensor("zeros", {2}, int8) + text(9, "\3\5")) + input("x", {integer(1, 1)}) + output("y")));
        const Driver driver({toQt(file.string()), "--backend", "cpu", "--select", "weigh"});
        driver.workbench().inspector()->setTab(Inspector::Weights);
        driver.settle();
        driver.press(Qt::Key_Delete);
        QVERIFY(driver.workbench().problem().contains("several zero points"));

        driver.probe().setPlane(1);
        driver.press(Qt::Key_Delete);
        QCOMPARE(valuesOf(driver.probe()).toDoubles(), (std::vector<double>{1, 2, 3, 4, 5, 5, 5, 5}));
    }

    void aWeightHasAScaleForEachRowBeforeAnyRun()
    {
        const Driver driver(arguments() + QStringList{"--select", "weigh"});
        driver.workbench().inspector()->setTab(Inspector::Weights);
        driver.settle();
        QCOMPARE(driver.text("statistic saturated"), "1 (25.0%)");
        QVERIFY(driver.text("statistic scale").contains(" to "));
        driver.pick("realValues", 1);
        VERIFY_NO(difference(valuesOf(driver.probe()), floats({1, 63.5, 8, -12}, {2, 2})));
    }
};

QTEST_MAIN(QuantisedWindowTest)
#include "QuantisedWindowTest.moc"
