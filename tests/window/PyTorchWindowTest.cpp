#include "core/backward/LayerFormulas.h"
#include "core/formats/Files.h"
#include "tests/support/Python.h"
#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

class PyTorchWindowTest : public WithWindow {
    Q_OBJECT

    static QStringList opening(const std::string& file)
    {
        return {fromPath(sourceFile("tests/data/pytorch/" + file)), "--backend", "cpu"};
    }

    /// What it printed, after its exit status.
    static QString outputOf(const QString& program, const QStringList& arguments, const Scratch& folder)
    {
        auto environment = QProcessEnvironment::systemEnvironment();
        environment.insert("TENSORSCOPE_PROGRAMS", TENSORSCOPE_PROGRAMS);
        QProcess process;
        process.setProcessEnvironment(environment);
        process.setWorkingDirectory(fromPath(folder / ""));
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.start(program, arguments);
        process.waitForFinished(-1);
        return QString::number(process.exitCode()) + ' ' + process.readAll();
    }

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aLayerShowsItsLineAndALineItsLayers()
    {
        const Driver driver(opening("nan.tsrun"));
        driver.click("tab Problems (1)");
        QVERIFY2(
            driver.text("problem 0").startsWith("spread / sqrt_1 · model.py:8"), qPrintable(driver.text("problem 0")));
        driver.click("problem 0");
        QCOMPARE(driver.text("sourcePlace"), "model.py:8");
        QCOMPARE(driver.text("line 8").trimmed(), "excess = (x - self.floor).sqrt()");
        driver.click("line 7");
        QCOMPARE(driver.text("sourcePlace"), "model.py:7");
        QCOMPARE(driver.workbench().graph()->scene().marked.size(), 3);
    }

    static void saysWhetherItAgreesWithPyTorch()
    {
        const Driver driver(opening("healthy.tsrun"));
        QVERIFY(driver.text("agreement").startsWith("It agrees with PyTorch"));
        QVERIFY(driver.workbench().problems()->items().at(0).detail.contains("7 gradients"));
    }

    static void textbookLayersHaveTheirCardsAndCanBeSteppedInto_data()
    {
        QTest::addColumn<QString>("layer");
        QTest::addColumn<QString>("primitive");
        QTest::newRow("linear") << "fc" << "MatMul";
        QTest::newRow("layer_norm") << "norm" << "Normalize";
        QTest::newRow("attention") << "scaled_dot_product_attention" << "Softmax";
    }

    static void textbookLayersHaveTheirCardsAndCanBeSteppedInto()
    {
        QFETCH(QString, layer);
        QFETCH(QString, primitive);
        const Driver driver(opening("exported.pt2") << "--backward" << "--select" << layer);
        const auto& selected = driver.analysis().graph().layer(driver.workbench().selection()->layer());
        QVERIFY(formulaOf(selected).words != formulaOf({.vocabulary = "aten", .op = "cumprod", .version = 10}).words);
        QStringList walked;
        driver.press(Qt::Key_F11);
        for (; driver.find("primitive"); driver.press(Qt::Key_F10))
            walked << driver.text("primitive");
        QVERIFY2(walked.contains(primitive), qPrintable(walked.join(' ')));
    }

    static void aPythonFileRunsAfterAskingAndAgainWhenItIsSaved()
    {
        NEEDS_PYTHON("torch");
        const Scratch folder;
        const auto showing = [&](const char* function) {
            const auto text = fmt::format("import tensorscope, torch\nopen('ran', 'w')\n"
                                          "tensorscope.show(lambda x: x.{}().neg(), torch.ones(2))\n",
                function);
            writeFile(folder / "model.py", text);
        };
        showing("exp");
        const Driver driver({fromPath(folder / "model.py"), "--backend", "cpu"});
        QCOMPARE(driver.text("question"), "Run model.py in your Python?");
        QVERIFY(!exists(folder / "ran"));
        driver.click("yes");
        QCOMPARE(driver.analysis().graph().layer(0).op, "exp");
        driver.select("neg");
        showing("sin");
        QVERIFY(QTest::qWaitFor(
            [&] { return driver.workbench().document()->isOpen() && driver.analysis().graph().layer(0).op == "sin"; },
            120'000));
        driver.settle();
        QVERIFY(driver.find("question") == nullptr);
        QCOMPARE(driver.selected(), "neg");

        driver.press(Qt::Key_2, Qt::ControlModifier);
        showing("cos");
        QTRY_VERIFY(!driver.workbench().fileWatch()->property("notice").toString().isEmpty());
        driver.press(Qt::Key_1, Qt::ControlModifier);
        QVERIFY(driver.text("changedFile").startsWith("model.py has changed"));
    }

    static void fromTheWheelToTheGuiltyLine()
    {
        NEEDS_PYTHON("torch", "hatchling");
        const Scratch folder;
        const auto installing = outputOf(fromPath(sourceFile("tests/window/install_wheel.sh")),
            {python(), TENSORSCOPE_SOURCE_DIR, fromPath(folder / "")}, folder);
        QVERIFY2(installing.startsWith("0 "), qPrintable(installing));
        std::filesystem::copy(sourceFile("docs/example/train.py"), folder / "train.py");
        const auto training = outputOf(fromPath(folder / "environment/bin/python"), {"-E", "train.py"}, folder);
        QVERIFY2(training.contains("NonFinite: an output of call"), qPrintable(training));
        const auto shown = outputOf(fromPath(folder / "environment/bin/tensorscope"),
            {"nan.tsrun", "--backend", "cpu", "--screenshot", "shot.png"}, folder);
        QVERIFY2(shown.startsWith("0 ") && exists(folder / "shot.png"), qPrintable(shown));

        const Driver driver({fromPath(folder / "nan.tsrun"), "--backend", "cpu"});
        driver.click("health");
        QCOMPARE(driver.text("sourcePlace"), "train.py:12");
        QCOMPARE(driver.text("line 12").trimmed(), "headroom = (25 - x.square()).sqrt()");
    }
};

QTEST_MAIN(PyTorchWindowTest)
#include "PyTorchWindowTest.moc"
