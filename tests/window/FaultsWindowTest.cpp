#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

class FaultsWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aProblemLeadsToItsCell()
    {
        const Driver driver(withBoot("fashion-broken") << "--run");
        driver.click("tab Problems (1)");
        QVERIFY(driver.text("problem 0").contains("is the Div of"));
        driver.click("problem 0");
        QCOMPARE(
            driver.study().graph().layer((*driver.study().outline)[driver.workbench().selection()->entry()].layer).name,
            "/features/norm/Div");
        QVERIFY(driver.probe().cellText().contains("NaN"));
        QVERIFY(!driver.workbench().graph()->scene().marked.empty());
    }

    static void aComparisonSelectsTheCulprit()
    {
        const Scratch folder;
        auto other = readOnnx(sourceFile("resources/samples/fashion-cnn.onnx"));
        const auto layer = other.graph.findLayer("/stem/lrn/LRN");
        other.graph.layers[layer].attributes["beta"] = 0.1;
        writeOnnx(folder / "other.onnx", other);

        const Driver driver(withBoot("fashion-cnn") << "--run");
        auto& comparison = *driver.workbench().comparison();
        driver.click("tab Compare");
        comparison.withFile(toQt((folder / "other.onnx").string()));
        driver.settle();
        QVERIFY(driver.text("comparisonVerdict").contains("the attribute beta"));
        QCOMPARE(driver.workbench().selection()->entry(), driver.study().outline->entryOf(layer));
        QCOMPARE(comparison.property("pictures").toList().size(), 3);

        comparison.withFile(toQt(sourceFile("resources/samples/pictures/bag.png").string()));
        driver.settle();
        QVERIFY(driver.text("comparisonVerdict").startsWith("No layer differs by itself"));
        QVERIFY(driver.text("comparedFigures").contains("its own 0 ")
            && !driver.text("comparedFigures").startsWith("error 0 "));
        driver.click("End the comparison");
        QVERIFY(!driver.workbench().graph()->scene().errors);
    }
};

QTEST_MAIN(FaultsWindowTest)
#include "FaultsWindowTest.moc"
