#include "core/formats/Files.h"
#include "core/formats/Safetensors.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/MockHelper.h"
#include "tests/window/Driver.h"

#include <QAbstractItemModelTester>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

QString pathText(const std::filesystem::path& path)
{
    return toQt(path.string());
}

Data weightIn(const Model& model, std::string_view name)
{
    return model.graph.value(model.graph.findValue(name)).constant->load();
}

std::vector<double> curveOf(Training& training)
{
    std::vector<double> values;
    for (const auto point : training.plots().at(0).value<std::shared_ptr<const Plot>>()->curves.at(0).points)
        values.push_back(point.y());
    return values;
}

} // namespace

class TrainingWindowTest : public WithWindow {
    Q_OBJECT

    /// Enters the settings of tests/makers/record_training_cases.py.
    void prepare(const Driver& driver, const char* steps) const
    {
        driver.click("tab Train");
        driver.workbench().training()->settings()->chooseData(m_data);
        driver.settle();
        driver.click("trainingSettings");
        driver.pick("optimiser", 0);
        driver.pick("order of examples", 1);
        for (const auto& [field, text] :
            {std::pair("rate", "0.01"), std::pair("batch", "8"), std::pair("length", steps)})
            fill(driver, field, text);
        driver.press(Qt::Key_Escape);
    }

    static void fill(const Driver& driver, const char* field, const char* text)
    {
        driver.click(field);
        driver.press(Qt::Key_A, Qt::ControlModifier);
        driver.type(text);
        driver.press(Qt::Key_Return);
    }

    Data recorded(std::string_view name) const
    {
        const auto arrays = readNpz(toPath(m_data));
        return std::ranges::find(arrays, name, &NamedArray::name)->data;
    }

    Scratch m_folder;
    QString m_model = pathText(sourceFile("tests/data/training/cnn.onnx"));
    QString m_data = pathText(sourceFile("tests/data/training/cnn.npz"));
    QStringList m_arguments{m_model, "--backend", "cpu"};

private Q_SLOTS:
    void init() { startAfresh(); }

    void followsPyTorchThroughPausesAndSaves()
    {
        const Driver driver(m_arguments + QStringList{"--run", "--select", "fc"});
        auto& training = *driver.workbench().training();
        const auto selected = driver.selected();
        prepare(driver, "9");
        driver.click("train");
        driver.click("optimiserStep");
        driver.click("walk");
        driver.press(Qt::Key_F7);
        driver.press(Qt::Key_F6);
        QCOMPARE(driver.text("trainingStatus"), "Step 20 · epoch 6.67");
        VERIFY_NO(difference(Data::of(curveOf(training)), recorded("losses"), 0, 1e-4));
        QVERIFY(driver.find("curve 1") != nullptr);
        QVERIFY(driver.workbench().debugger()->isStarted());
        QCOMPARE(driver.selected(), selected);
        QVERIFY(driver.window().title().contains("•"));

        const auto file = m_folder / "trained.onnx";
        driver.workbench().revisions()->save(pathText(file));
        driver.settle();
        QVERIFY(driver.text("news").contains("trained.onnx"));
        QVERIFY(!driver.window().title().contains("•"));
        const auto shown = weightIn(*driver.analysis().model, "fc.bias");
        QVERIFY(weightIn(readOnnx(file), "fc.bias") == shown);
        QVERIFY(weightIn(readOnnx(toPath(m_model)), "fc.bias") != shown);
    }

    void walksAStepAndShowsWhatItChanges()
    {
        const Driver driver(m_arguments);
        auto& table = *driver.workbench().training()->parameters();
        const QAbstractItemModelTester tester(&table);
        prepare(driver, "1");
        driver.click("walk");
        const auto& debugger = *driver.workbench().debugger();
        QCOMPARE(debugger.stepsTaken(), 1);
        QVERIFY(std::abs(debugger.backprop()->objectiveValue - recorded("losses").at(0)) < 1e-5);
        driver.press(Qt::Key_F5, Qt::ShiftModifier);
        auto wanted = debugger.backprop()->sums[driver.analysis().graph().findValue("fc.weight")].toData().toDoubles();
        for (auto& value : wanted)
            value *= -0.01;

        driver.click("tab Parameters");
        driver.click("lock features.0.weight");
        QCOMPARE(driver.text("freeze"), "features.0.weight");
        driver.click("optimiserStep");
        QVERIFY(!driver.workbench().training()->isWalking());
        QCOMPARE(driver.text("changeNote"), "The last step left it as it was.");
        table.setCurrent(table.rowCount() - 2);
        driver.settle();
        QCOMPARE(driver.text("changeTitle"), "Δ fc.weight");
        VERIFY_NO(difference(Data::of(valuesOf(*table.change()).toDoubles()), Data::of(wanted), 0, 1e-7));

        fill(driver, "freeze", "features, !*.bias");
        QCOMPARE(driver.text("learning"), "Parameters: 119 of 343 learn");
        fill(driver, "freeze", "nothing");
        QVERIFY(driver.text("problem").contains("matches no weight"));
        QCOMPARE(driver.text("freeze"), "features, !*.bias");
    }

    void pausesAndAsksBeforeLosingWeights()
    {
        const Driver driver(m_arguments);
        auto& training = *driver.workbench().training();
        prepare(driver, "1000000000");
        QTest::keyClick(&driver.window(), Qt::Key_F6);
        QVERIFY(QTest::qWaitFor([&] { return training.steps() > 0; }, 60'000));
        driver.press(Qt::Key_Escape);
        QVERIFY(training.isResting());

        driver.press(Qt::Key_2, Qt::ControlModifier);
        driver.press(Qt::Key_1, Qt::ControlModifier);
        const auto steps = training.steps();
        driver.press(Qt::Key_F7);
        QCOMPARE(training.steps(), steps + 1);

        driver.window().close();
        driver.settle();
        QCOMPARE(driver.text("question"), "Discard the changes?");
        driver.press(Qt::Key_Escape);
        QVERIFY(driver.window().isVisible() && driver.find("question") == nullptr);
        driver.press(Qt::Key_R, Qt::ControlModifier);
        driver.click("yes");
        QCOMPARE(training.steps(), 0);
        QVERIFY(weightIn(*driver.analysis().model, "fc.bias") == weightIn(readOnnx(toPath(m_model)), "fc.bias"));
    }

    void browsesWeightsAndLoadsThemByName()
    {
        const auto bias = floats({1, 2, 3}, {3});
        const auto file = m_folder / "set.safetensors";
        writeSafetensors(file, std::vector<NamedArray>{{"module.fc.bias", bias}});
        const Driver driver({pathText(file), "--select", "module.fc.bias"});
        QVERIFY(driver.text("warning").contains("no graph"));
        VERIFY_NO(difference(valuesOf(driver.probe()), bias));

        driver.workbench().take(m_model);
        driver.settle();
        driver.workbench().take(pathText(file));
        driver.settle();
        QVERIFY2(
            driver.text("news").startsWith("set.safetensors: 1 weight was loaded"), qPrintable(driver.text("news")));
        VERIFY_NO(difference(weightIn(*driver.analysis().model, "fc.bias"), bias));
    }

    void asksBeforeRunningAPyTorchFileAndForItsShape()
    {
        qputenv("TENSORSCOPE_PYTHON", mockPython(m_folder, helperThatNeedsAShape).toLocal8Bit());
        const auto file = pathText(mockTorchScript(m_folder, "net"));
        const Driver driver({file});
        QCOMPARE(driver.text("question"), "Load net.pt with PyTorch?");
        driver.press(Qt::Key_Return);
        QVERIFY(driver.find("question") == nullptr && !exists(m_folder / "calls"));

        driver.workbench().open(file);
        driver.settle();
        driver.click("yes");
        QCOMPARE(driver.text("answer x"), "1x2x6x6");
        driver.press(Qt::Key_Return);
        QVERIFY(driver.workbench().document()->isOpen());
        QCOMPARE(driver.analysis().model->format->name, "torchscript");

        remove(m_folder / "calls");
        driver.press(Qt::Key_W, Qt::ControlModifier);
        driver.workbench().open(file);
        driver.settle();
        driver.click("yes");
        QVERIFY(driver.workbench().document()->isOpen() && !exists(m_folder / "calls"));
    }

    void showsAConversionsProgressAndCancelsIt()
    {
        const auto* body = "say '{\"stage\": \"Converting\", \"share\": 0.5}'; exec sleep 100";
        qputenv("TENSORSCOPE_PYTHON", mockPython(m_folder, body).toLocal8Bit());
        const Driver driver({pathText(mockTorchScript(m_folder, "slow"))});
        QTest::mouseClick(&driver.window(), Qt::LeftButton, {}, driver.pointOf("yes"));
        const auto& jobs = *driver.workbench().jobs();
        QVERIFY(QTest::qWaitFor([&] { return jobs.isSlow() && jobs.progress() == 0.5; }, 60'000));
        driver.press(Qt::Key_Escape);
        QCOMPARE(driver.text("startProblem"), "Opening slow.pt was cancelled.");
    }

    void aFolderOfNewClassesRenamesThem()
    {
        for (const auto& [folder, picture] : {std::pair("shoes", "boot.png"), std::pair("luggage", "bag.png")})
            m_folder.write(fmt::format("new/{}/a.png", folder),
                asText(readFile(sourceFile("resources/samples/pictures") / picture)));
        const Driver driver(withBoot("fashion-cnn") << "--run");
        auto& training = *driver.workbench().training();
        driver.click("tab Train");
        training.settings()->chooseData(pathText(m_folder / "new"));
        training.settings()->setProperty("length", 40);
        training.settings()->setProperty("rate", 0.01);
        driver.settle();
        QCOMPARE(driver.text("trainingNote"), "Classes: luggage → 0, shoes → 1.");
        driver.press(Qt::Key_F6);
        QCOMPARE(driver.workbench().classes()->top().at(0).name, "shoes");
        QCOMPARE(driver.text("trainingNote"), "Classes: luggage → 0, shoes → 1.");
        driver.workbench().revisions()->save(pathText(m_folder / "tuned.onnx"));
        driver.settle();
        QCOMPARE(labelsOf(readOnnx(m_folder / "tuned.onnx")).at(1), "shoes");
    }
};

QTEST_MAIN(TrainingWindowTest)
#include "TrainingWindowTest.moc"
