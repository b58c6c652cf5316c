#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/Opening.h"
#include "tests/support/Checks.h"
#include "tests/support/DrawingLoop.h"
#include "tests/support/OnnxBytes.h"
#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

#include <QAbstractItemModelTester>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

EntryId entryOf(const Driver& driver, std::string_view layer)
{
    return driver.analysis().outline->entryOf(driver.analysis().graph().findLayer(layer));
}

QString likeliest(const Driver& driver)
{
    return driver.workbench().classes()->top().value(0).name;
}

} // namespace

class WindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    void init() { startAfresh(); }

    void oneClickOnASampleShowsAFinishedRun()
    {
        const Driver driver;
        driver.click("sample 0");
        QCOMPARE(likeliest(driver), "Ankle boot");
        QVERIFY(driver.text("position").startsWith("Forward "));
        QCOMPARE(driver.text("health"), "No NaN");
        QVERIFY(driver.find("planes"));

        driver.click("example bag");
        QCOMPARE(likeliest(driver), "Bag");
    }

    void theInspectorShowsTheRecordedLogits_data()
    {
        QTest::addColumn<QString>("backend");
        QTest::newRow("cpu") << "cpu";
        QTest::newRow("vulkan") << "vulkan";
    }
    void theInspectorShowsTheRecordedLogits()
    {
        QFETCH(QString, backend);
        const Driver driver(withBoot("fashion-cnn") + QStringList{"--backend", backend});
        if (!driver.workbench().devices()->current().startsWith(backend))
            QSKIP("There is no Vulkan device.");
        driver.press(Qt::Key_F5);
        driver.select("logits");
        const auto wanted = readNpy(sourceFile("tests/data/samples/fashion-cnn.logits.npy"));
        VERIFY_NO(difference(valuesOf(driver.probe()), wanted, 1e-4, 1e-4));
        QVERIFY(std::abs(driver.text("statistic max").toDouble() / std::ranges::max(wanted.toDoubles()) - 1) < 0.01);

        const Scratch scratch;
        driver.probe().saveValues(toQt((scratch / "logits.npy").string()));
        driver.probe().savePicture(toQt((scratch / "logits.png").string()));
        driver.settle();
        VERIFY_NO(difference(readNpy(scratch / "logits.npy"), wanted, 1e-4, 1e-4));
        QVERIFY(!QImage(toQt((scratch / "logits.png").string())).isNull());
    }

    void stepsStopAtBreakpointsAndGoBack()
    {
        const Driver driver(withBoot("fashion-cnn"));
        const auto box = driver.boxOf(entryOf(driver, "/stem/lrn/LRN"));
        driver.click("graph", QPointF(box.left() - 8, box.center().y()));
        driver.press(Qt::Key_F5);
        QCOMPARE(driver.text("position"), "Paused before stem / lrn");
        QVERIFY(driver.text("inspectorNote").contains("has not run yet"));

        driver.press(Qt::Key_F10);
        QCOMPARE(driver.text("position"), "Paused before block / conv1");
        const auto first = valuesOf(driver.probe());
        driver.press(Qt::Key_F10, Qt::ShiftModifier);
        QCOMPARE(driver.text("position"), "Paused before stem / lrn");
        driver.press(Qt::Key_F5);
        QVERIFY(driver.text("position").startsWith("Forward "));
        driver.select("stem/lrn");
        QVERIFY(valuesOf(driver.probe()) == first);
    }

    void aStepRunsACollapsedGroupAndStepIntoOpensIt()
    {
        const Driver driver(withBoot("fashion-cnn"));
        driver.press(Qt::Key_BracketLeft, Qt::ControlModifier);
        driver.press(Qt::Key_F10);
        QCOMPARE(driver.selected(), "stem");
        driver.press(Qt::Key_F11);
        QCOMPARE(driver.selected(), "block / conv1");
    }

    void everyViewFollowsOneSelection()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        const QAbstractItemModelTester outline(driver.workbench().outline());
        const QAbstractItemModelTester table(driver.workbench().table());
        driver.click("graph", driver.boxOf(entryOf(driver, "/stem/relu/Relu")).center());
        QCOMPARE(driver.selected(), "stem / relu");
        driver.press(Qt::Key_Down);
        QCOMPARE(driver.selected(), "stem / lrn");

        driver.press(Qt::Key_F, Qt::ControlModifier);
        driver.type("gemm");
        QCOMPARE(driver.workbench().outline()->matchCount(), 1);
        driver.press(Qt::Key_Return);
        QCOMPARE(driver.selected(), "fc");
        QVERIFY(driver.item("graph").boundingRect().contains(driver.boxOf(entryOf(driver, "/fc/Gemm"))));
        driver.press(Qt::Key_Escape);
        driver.press(Qt::Key_BracketLeft, Qt::ControlModifier);

        driver.click("timeline", QPointF(2, 10));
        QCOMPARE(driver.selected(), "stem");
        driver.click("tab Profile");
        driver.click("column FLOPs");
        driver.click("profile", QPointF(100, 10));
        QCOMPARE(driver.selected(), "block / conv1");
    }

    void aChannelOpensToItsExactNumbers()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run" << "--select" << "block/conv1");
        driver.click("planes", QPointF(5, 5));
        QCOMPARE(driver.text("planeText"), "[0, 0, :, :]");
        driver.press(Qt::Key_BracketRight);
        driver.click("plane");
        const auto parts = driver.text("planeText").split(" = ");
        QVERIFY2(parts.value(0).startsWith("[0, 1, "), qPrintable(parts.value(0)));
        QCOMPARE(parts.value(1).toFloat(), valuesOf(driver.probe()).values<float>()[driver.probe().cell()]);

        const auto channels = driver.probe().planeCount();
        driver.click("axes");
        driver.pick("role 2", TensorProbe::Tiles);
        QCOMPARE(driver.probe().planeCount(), valuesOf(driver.probe()).shape()[2]);
        QCOMPARE(driver.probe().view()->planes().rows(), channels);
    }

    void theFirstNanIsOneClickAway()
    {
        const Driver driver;
        driver.click("sample 4");
        QCOMPARE(driver.text("health"), "First NaN at features / norm / Div");
        driver.click("Show");
        QCOMPARE(driver.selected(), "features / norm / Div");
        QVERIFY(driver.text("statistic NaN").toInt() > 0);
    }

    void aDynamicDimensionCanBeSet()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run" << "--select" << "logits");
        driver.click("input 0");
        driver.click("shape");
        driver.press(Qt::Key_A, Qt::ControlModifier);
        driver.type("3x1x28x28");
        driver.press(Qt::Key_Return);
        QCOMPARE(valuesOf(driver.probe()).shape(), (Shape{3, 10}));
    }

    void badFilesAreNamedAndLoseNothing()
    {
        const Scratch scratch;
        const Driver driver({"absent.onnx"});
        QVERIFY(driver.text("startProblem").contains("absent.onnx"));

        driver.drop(sourceFile("resources/samples/fashion-cnn.onnx"));
        QCOMPARE(driver.workbench().document()->name(), "fashion-cnn.onnx");
        driver.drop(scratch.write("page.onnx", "<!DOCTYPE html><html></html>"));
        QVERIFY(driver.text("problem").contains("page.onnx"));
        writeNpy(scratch / "small.npy", floats({1, 2, 3}, {1, 3}));
        driver.drop(scratch / "small.npy");
        QVERIFY(driver.text("inputError").contains("small.npy"));
        QVERIFY(driver.text("inputError").contains("1×28×28"));

        driver.press(Qt::Key_F5);
        QVERIFY(driver.text("position").startsWith("Forward "));
        driver.press(Qt::Key_W, Qt::ControlModifier);
        driver.click("recent fashion-cnn.onnx");
        QVERIFY(driver.find("graph"));
    }

    void theDialogsOpenAndSave()
    {
        const Scratch scratch;
        const Driver driver;
        driver.press(Qt::Key_O, Qt::ControlModifier);
        driver.chooseFile(sourceFile("resources/samples/fashion-cnn.onnx"));
        QCOMPARE(driver.workbench().document()->name(), "fashion-cnn.onnx");
        driver.press(Qt::Key_G, Qt::ControlModifier);
        driver.chooseFile(scratch / "graph");
        QVERIFY(exists(scratch / "graph.svg"));
    }

    void changesCanBeSavedInsteadOfDiscarded()
    {
        const Scratch scratch;
        const Driver driver(withBoot("fashion-cnn") << "--run" << "--select" << "block/conv1");
        driver.click("tab Weights");
        driver.press(Qt::Key_Delete);
        driver.press(Qt::Key_W, Qt::ControlModifier);
        driver.click("Save…");
        QApplication::activeModalWidget()->close();
        driver.activate();
        QCOMPARE(driver.text("question"), "Discard the changes?");

        driver.click("Save…");
        driver.chooseFile(scratch / "absent" / "kept.onnx");
        QVERIFY2(driver.text("savingProblem").contains("kept.onnx"), qPrintable(driver.text("savingProblem")));
        QVERIFY(driver.workbench().document()->isUnsaved());

        driver.click("Save…");
        driver.chooseFile(scratch / "kept.onnx");
        QTRY_VERIFY(!driver.workbench().document()->isOpen());
        QVERIFY(!driver.find("question"));
        const auto graph = openModelFile(scratch / "kept.onnx").model->graph;
        const auto weights = graph.value(graph.layer(graph.findLayer("/block/conv1/Conv")).inputs[1]).constant->load();
        QCOMPARE(std::ranges::count(weights.toDoubles(), 0.0), weights.size());
    }

    void aClosedMenuGivesBackTheMouseAndTheKeys()
    {
        const Driver driver(withBoot("fashion-cnn") << "--select" << "stem/conv");
        for (const auto* next : {"stem / relu", "stem / lrn"}) {
            driver.hover("&View", {10, 10});
            driver.click("&View");
            QVERIFY(driver.find("Actual size"));
            driver.press(Qt::Key_Escape);
            QVERIFY(!driver.find("Actual size"));
            driver.press(Qt::Key_Down);
            QCOMPARE(driver.selected(), next);
        }
        driver.hover("&Run", {10, 10});
        QVERIFY(!driver.find("Toggle breakpoint"));
        driver.click("&Run");
        driver.hover("&View", {10, 10});
        QVERIFY(driver.find("Actual size") && !driver.find("Toggle breakpoint"));
        driver.click("Actual size");
        driver.press(Qt::Key_Up);
        QCOMPARE(driver.selected(), "stem / relu");

        driver.press(Qt::Key_V, Qt::AltModifier);
        QVERIFY(driver.find("Actual size"));
        driver.press(Qt::Key_Escape);
        driver.press(Qt::Key_Up);
        QCOMPARE(driver.selected(), "stem / conv");
    }

    void theSlowestLayerIsTheProfilesFirstRow()
    {
        const Driver driver(withBoot("fashion-transformer"));
        driver.click("tab Profile");
        driver.press(Qt::Key_F5);
        driver.click("profile", QPointF(100, 10));
        const auto& facts = *driver.workbench().debugger()->facts();
        const auto chosen = facts[driver.workbench().selection()->entry()].milliseconds;
        QVERIFY(chosen > 0);
        for (EntryId id = 0; id < driver.analysis().outline->size(); ++id)
            QVERIFY((*driver.analysis().outline)[id].kind != Outline::Kind::Layer || facts[id].milliseconds <= chosen);
    }

    void aModelRunsUpToItsUnknownOperator()
    {
        using namespace proto;
        const Scratch scratch;
        const auto file = scratch.write("odd.onnx",
            model(input("x", {integer(1, 4)}) + node("Abs", {"x"}, "a", text(3, "<b>first"))
                + node("Mystery", {"a"}, "y", text(3, "second")) + output("y")));
        const Driver driver({toQt(file.string()), "--run", "--select", "a"});
        QCOMPARE(driver.selected(), "<b>first");
        QCOMPARE(driver.item("inspectorTitle").property("textFormat").toInt(), Qt::PlainText);
        QVERIFY(driver.probe().view()->statistics().minimum >= 0);
        QVERIFY(driver.text("failure").startsWith("second (Mystery)"));
    }

    void aLoopIsEnteredAndInspectedByIteration()
    {
        const auto folder = toQt(sourceFile("tests/data/models/").string());
        const auto arrays = readNpz(sourceFile("tests/data/models/loop.npz"));
        const auto all = std::ranges::find(arrays, "all", &NamedArray::name)->data;
        const Driver driver({folder + "loop.onnx", "--input", folder + "loop.npz", "--run", "--select", "recur"});
        driver.press(Qt::Key_Return);
        QCOMPARE(driver.text("trail"), "recur");
        QCOMPARE(driver.text("iterations"), "of 0…3");
        driver.select("squash");
        for (int iteration = 0; iteration < 4; ++iteration) {
            driver.workbench().trail()->setIteration(iteration);
            driver.settle();
            QVERIFY(std::abs(valuesOf(driver.probe()).at(1) - all.at(3 * iteration + 1)) < 1e-5);
        }
        driver.press(Qt::Key_F10);
        QCOMPARE(driver.text("position"), "Paused before mix");

        driver.press(Qt::Key_F11, Qt::ShiftModifier);
        QVERIFY(!driver.find("trail"));
        QCOMPARE(driver.selected(), "recur");
        QVERIFY(std::abs(valuesOf(driver.probe()).at(1) - all.at(10)) < 1e-5);
    }

    void anIterationShowsTheNumbersThatItDrew()
    {
        const Scratch scratch;
        const Driver driver(
            {toQt(scratch.write("drawing.onnx", drawingLoop()).string()), "--run", "--select", "turns"});
        const auto all = valuesOf(driver.probe());
        driver.press(Qt::Key_Return);
        driver.select("noise");
        for (std::int64_t iteration = 0; iteration < 3; ++iteration) {
            driver.workbench().trail()->setIteration(static_cast<int>(iteration));
            driver.settle();
            QCOMPARE(valuesOf(driver.probe()).at(1), all.at(4 * iteration + 1));
        }
    }

    void onlyPlacesAreLaidOverTheInput()
    {
        const Driver driver({toQt(sourceFile("tests/data/transformers/class-token.onnx").string()), "--input",
            toQt(sourceFile("resources/samples/pictures/boot.png").string()), "--run", "--select", "/embed/Conv"});
        driver.click("overlay");
        QVERIFY(!driver.probe().underlay().isNull());
        for (const auto* layer : {"/blocks.1/self_attn/Softmax", "/blocks.1/norm1/LayerNormalization"}) {
            driver.select(layer);
            QVERIFY(driver.probe().isReady() && driver.probe().underlay().isNull() && !driver.find("overlay"));
        }
    }

    void theBranchThatRanIsEnteredFirst()
    {
        const Driver driver({toQt(sourceFile("tests/data/models/branches.onnx").string()), "--select", "nested"});
        driver.press(Qt::Key_Return);
        QCOMPARE(driver.text("body"), "else_branch");
        driver.pick("body", 0);
        QVERIFY(driver.text("trailNote").contains("does not come here"));
        QCOMPARE(driver.analysis().graph().layer(0).op, "Abs");
        driver.press(Qt::Key_R, Qt::ControlModifier);
        QVERIFY(!driver.find("trail") && driver.analysis().graph().findLayer("nested") != noLayer);
    }

    void aConflictOfShapesIsShownBeforeARun()
    {
        using namespace proto;
        const Scratch scratch;
        const auto file = scratch.write("clash.onnx",
            model(input("a", {integer(1, 4)}) + input("b", {integer(1, 3)})
                + node("Add", {"a", "b"}, "y", text(3, "sum")) + output("y")));
        const Driver driver({toQt(file.string())});
        QVERIFY(driver.text("warning").startsWith("A run would stop at sum (Add)"));
        QVERIFY((*driver.workbench().debugger()->facts())[entryOf(driver, "sum")].fails);
    }

    void theWindowAnswersWhileTheEngineIsBusy()
    {
        const Driver driver(withBoot("fashion-cnn"));
        auto& jobs = *driver.workbench().jobs();
        jobs.post({Jobs::Lane::Engine, &jobs, "Endless"}, [](Ticket& ticket) {
            while (!ticket.cancelled())
                QThread::msleep(1);
        });
        QTRY_VERIFY(driver.find("Cancel"));
        const auto box = driver.boxOf(entryOf(driver, "/stem/relu/Relu"));
        QTest::mouseClick(&driver.window(), Qt::LeftButton, {}, driver.pointOf("graph", box.center()));
        QCOMPARE(driver.selected(), "stem / relu");
        driver.press(Qt::Key_Escape);
        QVERIFY(!driver.find("Cancel"));
    }

    void theThemeIsRemembered()
    {
        Driver().press(Qt::Key_T, Qt::ControlModifier);
        QVERIFY(Driver().window().grabWindow().pixelColor(5, 400).lightness() > 200);
    }
};

QTEST_MAIN(WindowTest)
#include "WindowTest.moc"
