#include "core/formats/onnx/OnnxReader.h"
#include "tests/window/Steps.h"

using namespace tensorscope;
using namespace tensorscope::test;

class ChangesWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aChannelIsZeroedUndoneAndRedone()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        const auto before = outputOf(driver);
        showChannel(driver, 3);
        const auto selected = driver.selected();
        driver.press(Qt::Key_F9);
        driver.press(Qt::Key_Delete);
        const auto after = outputOf(driver);
        QVERIFY(after != before);
        QVERIFY(driver.selected().contains("edit 1"));
        QCOMPARE(driver.probe().plane(), 3);
        QCOMPARE(driver.probe().view()->statisticsOf(3).maximum, 0.0);
        QVERIFY(driver.probe().view()->statisticsOf(4).norm() > 0);
        QVERIFY(driver.workbench().debugger()->snapshot()->takenOver >= 5);
        QVERIFY2(driver.text("effect").contains("logits moves by up to"), qPrintable(driver.text("effect")));
        QCOMPARE(driver.workbench().debugger()->breakpoints().size(), 1U);
        QVERIFY(driver.workbench().document()->isUnsaved());

        driver.press(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(outputOf(driver) == before);
        QCOMPARE(driver.selected(), selected);
        QVERIFY(!driver.workbench().document()->isUnsaved());
        driver.press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        QVERIFY(outputOf(driver) == after);
    }

    static void changesOutliveThePlaygroundAndAreNotQuitUnasked()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        showChannel(driver, 3);
        driver.press(Qt::Key_F9);
        driver.press(Qt::Key_Delete);
        const auto selected = driver.selected();
        driver.press(Qt::Key_2, Qt::ControlModifier);
        driver.press(Qt::Key_1, Qt::ControlModifier);
        QCOMPARE(driver.selected(), selected);
        QCOMPARE(driver.workbench().debugger()->breakpoints().size(), 1U);
        driver.press(Qt::Key_Q, Qt::ControlModifier);
        QCOMPARE(driver.text("question"), "Discard the changes?");
        driver.click("no");
        driver.press(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(!driver.workbench().document()->isUnsaved());
    }

    static void aCureIsComparedAgain()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        driver.select(toQt(lateLayer(driver).name));
        auto& comparison = *driver.workbench().comparison();
        comparison.withFile(withBoot("fashion-cnn").front());
        driver.settle();
        driver.click("tab Weights");
        driver.workbench().changes()->scale("4");
        driver.settle();
        QVERIFY2(comparison.verdict().contains("(4 times the reference's)"), qPrintable(comparison.verdict()));
        driver.workbench().changes()->scale("0,25");
        driver.settle();
        QVERIFY(!comparison.verdict().isEmpty() && !comparison.hasCulprit());
    }

    static void nansAreWrittenOver()
    {
        const Driver driver(withBoot("fashion-broken") << "--run");
        driver.workbench().problems()->show(0);
        driver.settle();
        driver.press(Qt::Key_F2);
        driver.click("Write it into every NaN and infinity");
        QVERIFY2(driver.text("effect").contains("logits is finite now"), qPrintable(driver.text("effect")));
    }

    static void aDragPaints()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        showChannel(driver, 0);
        driver.press(Qt::Key_F2);
        driver.click("cellValue");
        driver.press(Qt::Key_A, Qt::ControlModifier);
        driver.type("77");
        driver.click("Paint");
        const auto middle = driver.pointOf("plane") + QPoint(3, 3);
        const QPoint reach(static_cast<int>(driver.item("plane").width()), 0);
        QTest::mousePress(&driver.window(), Qt::LeftButton, {}, middle);
        QTest::mouseMove(&driver.window(), middle - reach);
        QTest::mouseRelease(&driver.window(), Qt::LeftButton, {}, middle - reach);
        driver.settle();
        // From just past the middle of 14 columns to the left edge.
        const auto painted = valuesOf(driver.probe());
        const auto cells = painted.values<float>();
        QCOMPARE(std::ranges::count(cells.subspan(std::size_t{7} * 14, 8), 77), 8);
        QCOMPARE(std::ranges::count(cells, 77), 8);
    }

    static void weightsAndAttributesAreEditedAndSaved()
    {
        const Scratch folder;
        const Driver driver(withBoot("fashion-cnn") << "--run");
        const auto name = lateLayer(driver).name;
        driver.select(toQt(name));
        driver.click("tab Weights");
        const auto weight = driver.workbench().inspector()->tensorName().toStdString();
        const auto first = valuesOf(driver.probe()).at(0);
        driver.press(Qt::Key_F2);
        driver.type("-2");
        driver.press(Qt::Key_Return);
        QCOMPARE(valuesOf(driver.probe()).at(0), -2 * first);

        const auto setPads = [&](std::string_view text) {
            driver.press(Qt::Key_F2);
            driver.click("attribute pads");
            driver.press(Qt::Key_A, Qt::ControlModifier);
            driver.type(text);
            driver.press(Qt::Key_Return);
        };
        setPads("wide");
        QVERIFY(driver.text("problem").contains("wide"));
        QCOMPARE(driver.workbench().changes()->items().size(), 1);
        setPads("2, 2, 0, 0");
        driver.workbench().revisions()->save(pathIn(folder, "edited.onnx"));
        driver.settle();
        const auto saved = readOnnx(folder / "edited.onnx").graph;
        QCOMPARE(saved.value(saved.findValue(weight)).constant->load().at(0), -2 * first);
        QCOMPARE(std::get<Shape>(saved.layer(saved.findLayer(name)).attributes.at("pads")), (Shape{2, 2, 0, 0}));
    }
};

QTEST_MAIN(ChangesWindowTest)
#include "ChangesWindowTest.moc"
