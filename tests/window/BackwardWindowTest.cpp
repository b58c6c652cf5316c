#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

/// What PyTorch or Captum recorded for the boot and its own class.
Data recorded(const std::string& kind, std::string_view name)
{
    const auto arrays = readNpz(sourceFile("tests/data/samples/fashion-cnn." + kind + ".npz"));
    return std::ranges::find(arrays, name, &NamedArray::name)->data;
}

QString normCaption(const Data& data)
{
    double squares = 0;
    for (const auto value : data.toDoubles())
        squares += value * value;
    return "‖∇‖ " + QString::number(std::sqrt(squares), 'g', 3);
}

QStringList numbersOf(const Driver& driver, const QString& symbol)
{
    return driver.item("tile " + symbol).property("numbers").toStringList();
}

} // namespace

class BackwardWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    void init() { startAfresh(); }

    void aClassIsPickedAndSteppedThroughWithPyTorchsNumbers()
    {
        const Driver driver;
        driver.click("sample 0");
        driver.click("class 0");
        QVERIFY(driver.text("target").startsWith("L = logits[0, 9] (Ankle boot)"));
        QCOMPARE(driver.selected(), "fc");
        QCOMPARE(numbersOf(driver, "@y").join(' '), "0 0 0 0 0 0 0 0 0 1");
        QCOMPARE(driver.text("caption @W"), normCaption(recorded("gradients", "fc.weight")));

        for (int step = 0; step < 4; ++step)
            driver.press(Qt::Key_F10);
        QCOMPARE(driver.selected(), "block / add");
        QVERIFY(driver.text("Waiting for more").endsWith("1 contribution still to come."));

        driver.press(Qt::Key_F10);
        QVERIFY(driver.text("subtitle").startsWith("Conv, step 6 of 11"));
        QCOMPARE(driver.text("forwardRule"), "y = x ∗ W + b");
        QCOMPARE(driver.text("caption @b"), normCaption(recorded("gradients", "block.conv2.bias")));
        const auto filters = recorded("gradients", "block.conv2.weight");
        const auto shown = numbersOf(driver, "@W");
        QCOMPARE(shown.size(), 9);
        for (int tap = 0; tap < 9; ++tap) {
            const auto wanted = filters.at(driver.workbench().card()->channel() * 16 * 9 + tap);
            QVERIFY2(std::abs(shown[tap].toDouble() - wanted) <= 0.05 * std::abs(wanted), qPrintable(shown[tap]));
        }

        driver.press(Qt::Key_F10, Qt::ShiftModifier);
        QCOMPARE(driver.selected(), "block / add");
        driver.press(Qt::Key_F10);
        QCOMPARE(numbersOf(driver, "@W"), shown);
    }

    void aCellOfACardOpensBesideItsValueAndIsChecked()
    {
        const Driver driver(withBoot("fashion-cnn") << "--backward" << "--select" << "stem/conv");
        QTest::mouseDClick(&driver.window(), Qt::LeftButton, {}, driver.pointOf("tile @W", QPointF(50, 35)));
        driver.settle();
        QVERIFY(driver.find("plane") && driver.find("gradient plane"));
        const auto& gradient = *driver.workbench().inspector()->gradient();
        VERIFY_NO(difference(valuesOf(gradient), recorded("gradients", "stem.conv.weight"), 1e-3, 1e-4));
        QVERIFY(driver.text("gradientCell").contains(", 0, 1, 1] = "));
        driver.click("check");
        QCOMPARE(driver.text("verdict"), "The finite difference agrees.");

        driver.click("gradient plane", driver.item("gradient plane").boundingRect().center() - QPointF(50, 0));
        QVERIFY(driver.text("planeText").contains(", 0, 1, 0] = "));
        QCOMPARE(driver.text("verdict"), "");
    }

    void breakpointsAndTheScrubberMoveTheBackwardPass()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run" << "--select" << "block/relu");
        driver.press(Qt::Key_F9);
        driver.press(Qt::Key_F5, Qt::ShiftModifier);
        QCOMPARE(driver.text("position"), "Backward, before block / relu");
        QVERIFY(driver.text("subtitle").endsWith("to come"));
        driver.click("scrubber", QPointF(2, 14));
        QCOMPARE(driver.selected(), "stem / conv");
        driver.click("scrubber", QPointF(driver.item("scrubber").width() - 2, 14));
        QCOMPARE(driver.text("position"), "Backward, before fc");
        driver.press(Qt::Key_F5);
        QVERIFY(!driver.find("target"));
    }

    void stepIntoWalksALayersPrimitives()
    {
        const Driver driver(withBoot("fashion-transformer") << "--backward" << "--select" << "block1/norm1");
        QVERIFY(driver.text("Undoing a broadcast")
                .contains("(32) was repeated to 1×49×32, so its gradient is the sum over axis 1"));
        QStringList walked;
        driver.press(Qt::Key_F11);
        for (; driver.find("primitive"); driver.press(Qt::Key_F10))
            walked << driver.text("primitive");
        QCOMPARE(walked.join(' '), "MultiplyAdd Expand Expand Normalize");
    }

    void otherTargetsCanBeChosen()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run" << "--select" << "block/conv1");
        driver.click("planes", QPointF(5, 5));
        driver.press(Qt::Key_D, Qt::ControlModifier);
        QVERIFY(driver.text("target").startsWith("L = mean of /block/conv1/Conv_output_0[0, 0, :, :]"));
        QCOMPARE(driver.text("caption @b"), "‖∇‖ 1");

        driver.click("target");
        driver.click("label");
        driver.type("Bag");
        driver.press(Qt::Key_Return);
        QVERIFY(driver.text("target").startsWith("L = cross-entropy of logits for class 8 (Bag)"));
        // The model is sure of the boot.
        QCOMPARE(numbersOf(driver, "@y").mid(8).join(' '), "-1 1");

        driver.workbench().target()->chooseCells("logits[0, 99]");
        driver.settle();
        QVERIFY(driver.text("problem").contains("no such cells"));
        QVERIFY(driver.text("target").contains("(Bag)"));

        const Scratch scratch;
        writeNpy(scratch / "seed.npy", floats({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {10}));
        driver.workbench().target()->chooseSeedFile(toQt((scratch / "seed.npy").string()));
        driver.settle();
        QCOMPARE(numbersOf(driver, "@b").join(' '), "0 1 2 3 4 5 6 7 8 9");
    }

    void aNewInputRepeatsThePassUpToWhereItWas()
    {
        const Driver driver;
        driver.click("sample 0");
        driver.click("class 0");
        driver.press(Qt::Key_F10);
        const auto before = driver.text("target");
        driver.click("example bag");
        QCOMPARE(driver.text("position"), "Backward, before pool / max");
        QVERIFY(driver.text("target").contains("(Ankle boot)") && driver.text("target") != before);
        driver.workbench().document()->openSample(1);
        driver.settle();
        driver.press(Qt::Key_F5, Qt::ShiftModifier);
        QVERIFY(driver.text("target").startsWith("L = mean of reconstruction"));
    }

    void theFirstBadGradientIsOneClickAway()
    {
        const Driver driver(
            withBoot("fashion-broken") << "--backward" << "--of" << "/features/norm/Sqrt" << "--select" << "image");
        driver.click("health");
        QCOMPARE(driver.selected(), "features / norm / Sqrt");
    }

    void explainShowsCaptumsSaliency()
    {
        const Driver driver(withBoot("fashion-cnn") << "--backward");
        driver.click("tab Explain");
        const auto& result = driver.workbench().explanation()->result();
        QVERIFY(result);
        VERIFY_NO(difference(result->values, recorded("attributions", "saliency"), 1e-3, 1e-4));
        driver.pick("method", 2);
        QVERIFY(driver.text("explanation").contains("shares add up to"));
        driver.select("block/relu");
        driver.press(Qt::Key_M, Qt::ControlModifier);
        VERIFY_NO(difference(result->values, recorded("attributions", "gradcam"), 1e-3, 1e-5));
    }
};

QTEST_MAIN(BackwardWindowTest)
#include "BackwardWindowTest.moc"
