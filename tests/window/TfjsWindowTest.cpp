#include "core/formats/Files.h"
#include "tests/support/Scratch.h"
#include "tests/support/TfjsAnswers.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

class TfjsWindowTest : public WithWindow {
    Q_OBJECT

    /// A model whose mask is a picture's red less its blue, on a picture whose left quarter is red and the rest blue.
    QStringList segmenter() const
    {
        QImage picture(32, 32, QImage::Format_RGB32);
        for (int pixel = 0; pixel < 32 * 32; ++pixel)
            picture.setPixelColor(pixel % 32, pixel / 32, pixel % 32 < 8 ? Qt::red : Qt::blue);
        picture.save(toQt((m_scratch / "picture.png").string()));
        m_scratch.write("red/w.bin", asText(floats({1, 0, -1}, {3}).bytes()));
        m_scratch.write(
            "red/model.json", R"({"modelTopology": {"class_name": "Sequential", "config": [{"class_name": "Conv2D",
            "config": {"name": "red", "use_bias": false, "batch_input_shape": [null, 32, 32, 3]}}]}, "weightsManifest":
            [{"paths": ["w.bin"], "weights": [{"name": "red/kernel", "shape": [1, 1, 3, 1], "dtype": "float32"}]}]})");
        return {toQt((m_scratch / "red").string()), "--input", toQt((m_scratch / "picture.png").string()), "--backend",
            "cpu"};
    }

    Scratch m_scratch;

private Q_SLOTS:
    void init() { startAfresh(); }

    void aDroppedModelOpensAndDroppedNamesAreClasses()
    {
        const Driver driver(withBoot("fashion-cnn"));
        for (const auto& path : {tfjsCase("keras2-classifier") / "model.json", tfjsCase("keras3-classifier")}) {
            driver.workbench().take(toQt(path.string()));
            driver.settle();
            QVERIFY(path.string().find(driver.analysis().model->name.substr(0, 17)) != std::string::npos);
        }
        driver.workbench().take(toQt(m_scratch.write("names.json", R"(["ant", "bee", "cat"])").string()));
        driver.settle();
        QCOMPARE(driver.workbench().classes()->nameOf(1), "bee");
    }

    void theInspectorShowsChannelsAsPlanes()
    {
        const Driver driver(
            {toQt(tfjsCase("keras3-classifier").string()), "--backend", "cpu", "--run", "--select", "features"});
        const auto& planes = driver.probe().view()->planes();
        QCOMPARE((Shape{planes.count(), planes.rows(), planes.columns()}), (Shape{6, 4, 6}));
    }

    void aMaskLiesOverItsPicture()
    {
        const Driver driver(segmenter());
        QVERIFY(!driver.find("found"));
        driver.workbench().debugger()->forward();
        driver.settle();
        QCOMPARE(driver.text("foundSummary"), "25% of the picture");

        driver.click("found");
        const auto side = driver.item("foundLarge").width();
        const auto colourAt = [&](double share) {
            return driver.window().grabWindow().pixelColor(
                driver.pointOf("foundLarge", QPointF(side * share, side / 2)));
        };
        // What is found is tinted, and the rest is dimmed.
        QVERIFY(colourAt(0.1).red() > 150 && colourAt(0.1).green() > 50);
        QVERIFY(colourAt(0.6).blue() < 150 && colourAt(0.6).green() == 0);
        driver.press(Qt::Key_Escape);

        // The logit is 2, which is 88%.
        driver.pick("threshold", 4);
        QCOMPARE(driver.text("foundSummary"), "Nothing is sure enough");
    }
};

QTEST_MAIN(TfjsWindowTest)
#include "TfjsWindowTest.moc"
