#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Python.h"
#include "tests/window/Steps.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>

using namespace tensorscope;
using namespace tensorscope::test;

class SavingWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aWorkspaceMovesWithItsFiles()
    {
        const Scratch folder;
        std::filesystem::create_directories(folder / "here/deep");
        std::filesystem::copy(sourceFile("resources/samples/fashion-cnn.onnx"), folder / "here/model.onnx");
        std::filesystem::copy(sourceFile("resources/samples/pictures/boot.png"), folder / "here/boot.png");
        writeNpy(folder / "here/ones.npy", floats(std::vector<float>(std::size_t{16} * 14 * 14, 1), {1, 16, 14, 14}));
        Data output;
        QString selected;
        {
            const Driver driver({pathIn(folder, "here/model.onnx"), "--input", pathIn(folder, "here/boot.png"),
                "--backend", "cpu", "--run"});
            showChannel(driver, 2);
            driver.workbench().changes()->replace(pathIn(folder, "here/ones.npy"));
            driver.settle();
            QCOMPARE(driver.probe().view()->statistics().mean, 1.0);
            driver.press(Qt::Key_Delete);
            driver.press(Qt::Key_W);
            driver.press(Qt::Key_F9);
            output = outputOf(driver);
            selected = driver.selected();
            driver.workbench().workspace()->save(pathIn(folder, "here/deep/w.tensorscope"), {5, 60}, 2);
            driver.settle();
            QVERIFY(!driver.workbench().document()->isUnsaved());
        }
        std::filesystem::rename(folder / "here", folder / "there");
        {
            const Driver driver({pathIn(folder, "there/deep/w.tensorscope"), "--backend", "cpu"});
            QCOMPARE(driver.workbench().problem(), "");
            QVERIFY(outputOf(driver) == output);
            QCOMPARE(driver.selected(), selected);
            QCOMPARE(driver.workbench().debugger()->breakpoints(), std::set{driver.workbench().selection()->entry()});
            QCOMPARE(driver.workbench().watches()->pins().size(), 1U);
            QCOMPARE(driver.item("graph").property("view").toRectF().topLeft(), QPointF(5, 60));
            driver.press(Qt::Key_Z, Qt::ControlModifier);
            QCOMPARE(driver.probe().view()->statistics().mean, 1.0);
        }
        std::filesystem::remove(folder / "there/ones.npy");
        const Driver driver({pathIn(folder, "there/deep/w.tensorscope"), "--backend", "cpu"});
        QVERIFY(driver.text("problem").contains("ones.npy") && driver.text("problem").contains("2 of its changes"));
        QVERIFY(driver.workbench().debugger()->isStarted());
    }

    static void aWorkspaceKeepsItsPrecisionUnlessAnotherIsAskedFor()
    {
        const Scratch folder;
        const auto file = pathIn(folder, "half.tensorscope");
        const auto full = outputOf(Driver(withBoot("fashion-cnn") << "--run"));
        Data half;
        {
            const Driver driver(withBoot("fashion-cnn") << "--run" << "--precision" << "f16");
            half = outputOf(driver);
            driver.workbench().workspace()->save(file, {}, 1);
            driver.settle();
        }
        QVERIFY(half != full);
        QVERIFY(outputOf(Driver({file, "--backend", "cpu"})) == half);
        QVERIFY(outputOf(Driver({file, "--backend", "cpu", "--precision", "f32"})) == full);
    }

    static void aWorkspaceOfVersionOneOpensWhole()
    {
        const auto plain = outputOf(Driver(withBoot("fashion-cnn") << "--run"));
        const Driver driver(
            {toQt(sourceFile("tests/data/workspaces/version-1.tensorscope").string()), "--backend", "cpu"});
        QCOMPARE(driver.workbench().problem(), "");
        QCOMPARE(outputOf(driver).at(9), -plain.at(9));
        QCOMPARE(outputOf(driver).at(3), 50.0);
        QCOMPARE(driver.selected(), "block");
        QCOMPARE(driver.workbench().debugger()->breakpoints().size(), 1U);
        QCOMPARE(driver.workbench().inspector()->tab(), Inspector::Weights);
        QCOMPARE(driver.workbench().graph()->metric(), static_cast<int>(Metric::Flops));
        QCOMPARE(driver.item("graph").property("zoom"), 1.5);
        driver.click("tab Watch");
        QVERIFY(driver.text("watch 0").startsWith("logits[0, 9]: -"));
    }

    static void everyReleasedFileOpensWhole_data()
    {
        QTest::addColumn<QString>("file");
        const auto corpus = sourceFile("../shared/corpus/released");
        if (!isFolder(corpus))
            QSKIP("There is no ../shared/corpus/released.");
        for (const auto& file : filesBelow(corpus)) {
            if (file.extension() == ".tensorscope" || file.extension() == ".tsrun")
                QTest::newRow(file.lexically_relative(corpus).c_str()) << fromPath(file);
        }
    }

    static void everyReleasedFileOpensWhole()
    {
        QFETCH(const QString, file);
        const bool isRecording = file.endsWith(".tsrun");
        std::map<std::string, Data> members;
        for (const auto& [name, data] : isRecording ? readNpz(toPath(file)) : std::vector<NamedArray>())
            members.emplace(name, data);
        const auto jsonOf = [](std::span<const std::byte> bytes) {
            return QJsonDocument::fromJson(QByteArrayView(asText(bytes)).toByteArray());
        };
        const auto stored = isRecording ? jsonOf(members.at(".tensorscope/workspace.tensorscope").bytes())
                                        : jsonOf(readFile(toPath(file)));
        if (stored["model"].toString().endsWith(".pt"))
            NEEDS_PYTHON("torch");

        const Driver driver({file, "--trust", "--backend", "cpu"});
        auto& workbench = driver.workbench();
        QCOMPARE(workbench.problem(), "");
        QCOMPARE(workbench.changes()->items().size(), stored["changes"].toArray().size());
        QCOMPARE(std::ssize(workbench.debugger()->breakpoints()), stored["breakpoints"].toArray().size());
        QCOMPARE(std::ssize(workbench.watches()->pins()), stored["watches"].toArray().size());
        QVERIFY(!workbench.inputs()->prepared()->begin()->second.choice.isRandom());
        if (!isRecording) {
            QVERIFY2(driver.selected().endsWith("edit 1"), qPrintable(driver.selected()));
            QCOMPARE(driver.item("graph").property("zoom").toDouble(), stored["view"]["zoom"].toDouble());
            return;
        }
        QVERIFY(driver.text("position").contains("recorded on"));
        for (const QJsonValue layer : jsonOf(members.at(".tensorscope/run.json").bytes())["layers"].toArray()) {
            driver.select(layer["name"].toString());
            VERIFY_NO(
                difference(valuesOf(driver.probe()), members.at(layer["outputs"][0]["name"].toString().toStdString())));
        }
    }

    static void theFirstReleasesSettingsAreKept()
    {
        const auto file =
            QSettings(QSettings::IniFormat, QSettings::UserScope, "tensorscope", "tensorscope").fileName();
        std::filesystem::create_directories(toPath(file).parent_path());
        writeFile(toPath(file),
            "[General]\ndevice=cpu\nmemoryBudget=2G\nrecent=/a/one.onnx, "
            "/a/two.onnx\ntheme=light\n\n[layout]\nside=321\n");
        const Preferences preferences;
        QVERIFY(!preferences.isDark());
        QCOMPARE(preferences.device(), "cpu");
        QCOMPARE(preferences.memoryBudget(), "2G");
        QCOMPARE(preferences.recent().size(), 2);
        QCOMPARE(preferences.recall("side", 0), 321.0);
    }

    static void aRecordedRunOpensWithoutItsFiles_data()
    {
        QTest::addColumn<QString>("keep");
        QTest::newRow("all") << "all";
        QTest::newRow("outputs") << "outputs";
    }

    static void aRecordedRunOpensWithoutItsFiles()
    {
        QFETCH(const QString, keep);
        const Scratch folder;
        std::filesystem::copy(sourceFile("resources/samples/fashion-transformer.onnx"), folder / "model.onnx");
        std::filesystem::copy(sourceFile("resources/samples/pictures/boot.png"), folder / "boot.png");
        QProcess program;
        program.start(TENSORSCOPE_CLI,
            {"run", pathIn(folder, "model.onnx"), "--input", pathIn(folder, "boot.png"), "--backend", "cpu", "--json",
                "--record", pathIn(folder, "a.tsrun"), "--record-keep", keep});
        QVERIFY(program.waitForFinished() && program.exitCode() == 0);
        const auto report = QJsonDocument::fromJson(program.readAll());
        std::filesystem::remove(folder / "model.onnx");
        std::filesystem::remove(folder / "boot.png");

        const Driver driver({pathIn(folder, "a.tsrun"), "--backend", "cpu"});
        QCOMPARE(driver.workbench().debugger()->record()->milliseconds(), report["total_ms"].toDouble());
        QVERIFY(driver.text("position").contains("recorded on " + report["device"].toString()));
        QCOMPARE(driver.workbench().classes()->top()[0].name, report["top"][0]["label"].toString());
        QVERIFY(!driver.workbench().inputs()->picture().isNull());
        const auto layer = report["layers"][report["layers"].toArray().size() - 5];
        driver.select(layer["name"].toString());
        QCOMPARE(driver.probe().view()->statistics().maximum, layer["outputs"][0]["max"].toDouble());
        driver.press(Qt::Key_F5);
        QVERIFY(!driver.text("position").contains("recorded"));
    }

    static void partsTablesAndTimelinesAreSaved()
    {
        const Scratch folder;
        const Driver driver(withBoot("fashion-cnn") << "--backward");
        const auto first = driver.analysis().graph().layers.front().name;
        driver.select(toQt(first));
        driver.press(Qt::Key_M);
        driver.select(toQt(lateLayer(driver).name));
        QVERIFY(driver.text("cut").contains("The part has"));
        auto& exports = *driver.workbench().exports();
        exports.saveCut(pathIn(folder, "part.onnx"));
        exports.saveTable(pathIn(folder, "table.csv"));
        exports.saveTimeline(pathIn(folder, "trace.json"));
        driver.settle();
        const auto part = readOnnx(folder / "part.onnx").graph;
        QCOMPARE(part.layers.front().name, first);
        QCOMPARE(part.layers.back().name, lateLayer(driver).name);
        QCOMPARE(readNpz(folder / "part-inputs.npz").front().data.shape(), (Shape{1, 1, 28, 28}));
        const auto layers = (*driver.analysis().outline)[Outline::root].layerCount;
        QCOMPARE(std::ranges::count(asText(readFile(folder / "table.csv")), '\n'), layers + 1);
        const auto trace = QJsonDocument::fromJson(toQt(asText(readFile(folder / "trace.json"))).toUtf8());
        QCOMPARE(trace["traceEvents"].toArray().size(), 2 * layers);
    }
};

QTEST_MAIN(SavingWindowTest)
#include "SavingWindowTest.moc"
