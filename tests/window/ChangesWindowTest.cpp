#include "app/window/items/CommandSearch.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

Data outputOf(const Driver& driver)
{
    return driver.workbench().debugger()->snapshot()->tensors[driver.analysis().graph().outputs[0]].toData();
}

/// The last convolution.
const Layer& lateLayer(const Driver& driver)
{
    const auto& layers = driver.analysis().graph().layers;
    return *std::ranges::find(layers.rbegin(), layers.rend(), "Conv", &Layer::op);
}

void showChannel(const Driver& driver, int channel)
{
    driver.select(toQt(lateLayer(driver).name));
    driver.probe().setPlane(channel);
    driver.settle();
}

QString pathIn(const Scratch& folder, const std::string& name)
{
    return toQt((folder / name).string());
}

} // namespace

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

    static void aBudgetHidesNothing()
    {
        std::map<QString, std::pair<Data, Data>> seen;
        for (const auto* budget : {"unlimited", "60K"}) {
            const Driver driver(withBoot("fashion-transformer") << "--backward" << "--memory-budget" << budget);
            const auto snapshot = driver.workbench().debugger()->snapshot();
            const bool isLean = !seen.empty();
            QCOMPARE(snapshot->keptBytes <= 60 * 1024, isLean);
            for (const auto& layer : driver.analysis().graph().layers) {
                if (layer.op != "Softmax" && layer.op != "LayerNormalization")
                    continue;
                QVERIFY(!snapshot->thumbnails[layer.outputs[0]].isNull());
                driver.select(toQt(layer.name));
                driver.click("tab Step");
                QVERIFY(driver.workbench().card()->property("ready").toBool());
                driver.click("tab Output");
                const std::pair now(valuesOf(driver.probe()), valuesOf(*driver.workbench().inspector()->gradient()));
                QVERIFY(seen.try_emplace(toQt(layer.name), now).first->second == now);
            }
        }
        QVERIFY(seen.size() > 3);
    }

    static void aWatchFollowsTheInput()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        showChannel(driver, 1);
        driver.click("plane");
        driver.press(Qt::Key_W);
        const auto cell = driver.probe().cell();
        const auto watched = [&] { return driver.text("watch 0").section(": ", -1).toDouble(); };
        const auto first = watched();
        QVERIFY(std::abs(first - valuesOf(driver.probe()).at(cell)) < 1e-3);
        driver.workbench().inputs()->chooseRandom(driver.analysis().graph().inputs[0]);
        driver.settle();
        QVERIFY(watched() != first && std::abs(watched() - valuesOf(driver.probe()).at(cell)) < 1e-3);
        driver.select("logits");
        driver.click("watch 0");
        QCOMPARE(driver.probe().cell(), cell);
    }

    static void aCellShowsWhereItLooks()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        driver.probe().reveal(std::int64_t{5} * 14 + 6);
        driver.settle();
        // The first convolution is 3×3, with a stride of 2 and a padding of 1.
        QCOMPARE(driver.text("originText"), "3×3 at [9:12, 11:14]");
        driver.click("Hide");
        QVERIFY(driver.find("originText") == nullptr);
    }

    static void aBlockShowsItsAttentionByHead()
    {
        const Driver driver(withBoot("fashion-transformer") << "--run");
        QVERIFY(driver.find("tab Attention") == nullptr);
        const auto& graph = driver.analysis().graph();
        const auto softmax = std::ranges::find(graph.layers, "Softmax", &Layer::op) - graph.layers.begin();
        const auto& outline = *driver.analysis().outline;
        driver.workbench().selection()->select(outline[outline.entryOf(static_cast<LayerId>(softmax))].parent);
        driver.settle();
        driver.click("tab Attention");
        const auto& maps = valuesOf(driver.probe());
        QCOMPARE(driver.probe().planeCount(), maps.shape()[1]);
        QVERIFY(driver.probe().planeCount() > 1);
        QVERIFY(std::abs(driver.probe().view()->statistics().mean * static_cast<double>(maps.shape()[3]) - 1) < 1e-5);
        driver.probe().reveal(maps.size() - 1);
        driver.settle();
        QCOMPARE(driver.text("originTitle"),
            toQt(fmt::format("Head {}, query {}", maps.shape()[1] - 1, maps.shape()[2] - 1)));
        QVERIFY(!driver.workbench().origin()->picture().value<QmlPicture>().image.isNull());
    }

    static void aFolderShowsWhatExcitesAChannel()
    {
        const Scratch folder;
        std::filesystem::copy(sourceFile("resources/samples/pictures"), folder / "pictures");
        folder.write("pictures/broken.png", "no picture");
        const Driver driver(withBoot("fashion-cnn") << "--run");
        driver.workbench().pictures()->search(pathIn(folder, "pictures"));
        driver.settle();
        QVERIFY(driver.text("picturesSource").contains("1 unreadable"));
        driver.select("logits");
        driver.probe().pick(9);
        driver.settle();
        QCOMPARE(driver.text("picture 0"), "boot.png");
        const auto second = driver.text("picture 1");
        driver.click("picture 1");
        QCOMPARE(driver.workbench().inputs()->items()[0].source, second);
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

    static void theProfileHasSpreadsAndARoofline()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        driver.click("tab Profile");
        driver.click("Time again");
        QVERIFY(driver.text("profileNote").startsWith("Medians of"));
        const auto& table = *driver.workbench().table();
        const auto cells = table.data(table.index(0), LayerTable::Cells).toStringList();
        QVERIFY(cells[LayerTable::Deviation].endsWith('%') && !cells[LayerTable::FlopRate].isEmpty());
        driver.click("Roofline");
        QVERIFY(driver.text("profileNote").contains(QRegularExpression("of the (memory|compute) limit")));
        QVERIFY(driver.item("roofline").width() > 400 && driver.item("roofline").height() > 120);
    }

    static void aLessonsRulesAreWholeAndItsQuestionIsAKeyAway()
    {
        const Driver driver({":/lessons/03-broadcasting.md", "--backend", "cpu"});
        driver.press(Qt::Key_F10);
        driver.press(Qt::Key_F10);
        // Y = H · s, where s is a column that is repeated across H.
        const auto rules = driver.workbench().card()->rule().backward;
        QCOMPARE(rules.size(), 2);
        QVERIFY(!rules[0].value.contains("∑"));
        QVERIFY(rules[1].value.startsWith("∑"));
        driver.press(Qt::Key_F8);
        driver.press(Qt::Key_F4);
        QVERIFY(driver.item("answer 0").hasActiveFocus());
    }

    static void thePaletteRunsACommand()
    {
        const QStringList titles{"Export graph", "Light theme", "Toggle breakpoint", "Clear breakpoints", "Step back"};
        QCOMPARE(CommandSearch::find("breakpoint", titles), (QList{2, 3}));
        QCOMPARE(CommandSearch::find("SB", titles), QList{4});
        QCOMPARE(CommandSearch::find("", titles).size(), 5);
        const Driver driver(withBoot("fashion-cnn"));
        for (const auto* words : {"light th", "colour flops", "forward"}) {
            driver.press(Qt::Key_P, Qt::ControlModifier);
            driver.type(words);
            driver.press(Qt::Key_Return);
        }
        QVERIFY(!driver.workbench().preferences()->isDark());
        QCOMPARE(driver.workbench().graph()->metric(), static_cast<int>(Metric::Flops));
        QVERIFY(driver.workbench().debugger()->isStarted());
    }

    static void aDraggedPaneIsRemembered()
    {
        double width = 0;
        {
            const Driver driver(withBoot("fashion-cnn"));
            const auto edge = driver.pointOf("graph", QPointF(-1, 200));
            const auto before = driver.item("search").width();
            QTest::mousePress(&driver.window(), Qt::LeftButton, {}, edge);
            QTest::mouseMove(&driver.window(), edge + QPoint(40, 0));
            QTest::mouseMove(&driver.window(), edge + QPoint(80, 0));
            QTest::mouseRelease(&driver.window(), Qt::LeftButton, {}, edge + QPoint(80, 0));
            driver.settle();
            width = driver.item("search").width();
            QVERIFY(width > before + 30);
        }
        QCOMPARE(Driver(withBoot("fashion-cnn")).item("search").width(), width);
    }
};

QTEST_MAIN(ChangesWindowTest)
#include "ChangesWindowTest.moc"
