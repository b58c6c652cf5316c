#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "tests/support/OnnxBytes.h"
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
        QCOMPARE(driver.analysis()
                     .graph()
                     .layer((*driver.analysis().outline)[driver.workbench().selection()->entry()].layer)
                     .name,
            "/features/norm/Div");
        QVERIFY(driver.probe().cellText().contains("NaN"));
        QVERIFY(!driver.workbench().graph()->scene().marked.empty());
    }

    static void problemsCoverTheBackwardPass()
    {
        const Scratch folder;
        using namespace proto;
        const auto graph = input("x", {integer(1, 2)}) + node("Mul", {"x", "x"}, "square", text(3, "square"))
            + node("Sqrt", {"square"}, "y", text(3, "root")) + output("y");
        writeNpy(folder / "x.npy", floats({3, 0}, {2}));
        const Driver driver({toQt(folder.write("norm.onnx", model(graph)).string()), "--input",
            toQt((folder / "x.npy").string()), "--backend", "cpu", "--run"});
        driver.click("tab Problems");
        QVERIFY(driver.text("allClear").contains("in the forward pass"));
        driver.press(Qt::Key_F5, Qt::ShiftModifier);
        // The objective is the first cell, so the second gets 0 times an infinite slope.
        QVERIFY2(driver.text("problem 0").startsWith("root: A NaN gradient begins here"),
            qPrintable(driver.text("problem 0")));
        QVERIFY(driver.find("tab Problems (1)") != nullptr && driver.find("allClear") == nullptr);
        driver.click("problem 0");
        QCOMPARE(driver.selected(), "root");
        QCOMPARE(driver.probe().cell(), 1);
        driver.workbench().debugger()->seek(0);
        driver.settle();
        QCOMPARE(driver.text("allClear"), "Nothing is amiss so far.");
    }

    static void aMaskCarriesNoMark()
    {
        const Scratch folder;
        using namespace proto;
        const auto graph = input("x", {integer(1, 2)}) + weight(tensor("mask", {2}) + text(9, raw({0, -INFINITY})))
            + node("Add", {"x", "mask"}, "masked") + node("Softmax", {"masked"}, "y") + output("y");
        const Driver driver({toQt(folder.write("masked.onnx", model(graph)).string()), "--backend", "cpu", "--run"});
        const auto& snapshot = *driver.workbench().debugger()->snapshot();
        const auto& masked = snapshot.record.values[driver.analysis().graph().findValue("masked")];
        QCOMPARE(masked.statistics.value_or(Statistics()).infinities, 1);
        QVERIFY(std::ranges::none_of(snapshot.facts, &Facts::hasInfinity));
    }

    static void searchesByFields()
    {
        const Driver driver(withBoot("fashion-cnn") << "--backward");
        auto& outline = *driver.workbench().outline();
        // The sample has three convolutions, each of which makes 16 channels of 14×14; two have 2,320 parameters.
        const std::pair<const char*, int> rows[]{{"op:conv", 3}, {"op:Conv params > 2k", 2},
            {"block op:Conv shape:*x16x*", 2}, {"op:Conv shape:*x64x*", 0},
            {"op:Relu min>=0 zeros>1% time>0ms grad.norm>0", 3}, {"op:Conv bytes=12.25KiB", 3}, {"nan", 0}};
        for (const auto& [query, count] : rows) {
            outline.setQuery(query);
            QVERIFY2(outline.matchCount() == count, query);
        }
        outline.setQuery("mx>3");
        QVERIFY(driver.text("searchMistake").contains("no figure “mx”"));
        outline.setQuery("max>3kg");
        QVERIFY(driver.text("searchMistake").contains("3kg"));
    }

    static void pausesOnConditions()
    {
        const Driver broken(withBoot("fashion-broken"));
        broken.click("search");
        broken.type("nan");
        broken.click("Pause where this holds");
        broken.press(Qt::Key_F5);
        QCOMPARE(broken.selected(), "features / norm / Div");
        QVERIFY(broken.workbench().debugger()->isPaused());

        broken.workbench().debugger()->setCondition("grad.nan op:Relu");
        broken.press(Qt::Key_F5, Qt::ShiftModifier);
        QVERIFY(broken.text("position").startsWith("Backward, before") && broken.selected().endsWith("relu"));
        broken.click("condition");
        broken.press(Qt::Key_F5, Qt::ShiftModifier);
        QVERIFY(!broken.workbench().debugger()->isPaused());
    }

    static void anotherRuntimesProfileIsSummedBesideOurs()
    {
        const Scratch folder;
        const auto trace = folder.write("trace.json", R"([
            {"cat": "Node", "name": "/block/conv1/Conv_kernel_time", "ts": 0, "dur": 3000},
            {"cat": "Node", "name": "fused /block/conv2/Conv_kernel_time", "ts": 3000, "dur": 4000},
            {"cat": "Node", "name": "ReorderOutput_kernel_time", "ts": 7000, "dur": 1000}])");
        const Driver driver(withBoot("fashion-cnn"));
        driver.click("tab Profile");
        driver.press(Qt::Key_F5);
        driver.workbench().profiler()->openProfile(toQt(trace.string()));
        driver.settle();
        QVERIFY2(driver.text("profileNote").contains("ONNX Runtime 7 ms, and 1 ms in no layer here"),
            qPrintable(driver.text("profileNote")));
        const auto layers = driver.workbench().table()->rowCount({});
        driver.pick("grouping", 2);
        QVERIFY(driver.workbench().table()->rowCount({}) < layers);
        driver.click("foreignProfile");
        QVERIFY(!driver.text("profileNote").contains("ONNX Runtime"));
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
        QCOMPARE(driver.workbench().selection()->entry(), driver.analysis().outline->entryOf(layer));
        const auto pictures = comparison.property("pictures").toList();
        QCOMPARE(pictures.size(), 3);
        const auto here = pictures[0].value<std::shared_ptr<const Plot>>();
        const auto there = pictures[1].value<std::shared_ptr<const Plot>>();
        const auto tops =
            std::minmax({std::ranges::max(here->field.toDoubles()), std::ranges::max(there->field.toDoubles())});
        QVERIFY(tops.first < tops.second);
        for (const auto& side : {here, there})
            QCOMPARE(side->scale.value_or(ColourScale()).high(), tops.second);
        driver.press(Qt::Key_3, Qt::ControlModifier);
        driver.press(Qt::Key_1, Qt::ControlModifier);
        driver.click("tab Compare");
        QVERIFY(driver.text("comparisonVerdict").contains("the attribute beta"));
        driver.click("Set beta to 0.1");
        QVERIFY2(driver.text("comparisonVerdict").startsWith("No layer differs"),
            qPrintable(driver.text("comparisonVerdict")));
        QVERIFY(!driver.find("Set beta to 0.1"));

        comparison.withFile(toQt(sourceFile("resources/samples/pictures/bag.png").string()));
        driver.settle();
        QVERIFY(driver.text("comparisonVerdict").endsWith("With the reference's input, no layer differs."));
        QVERIFY(driver.text("comparedFigures").contains("its own 0 ")
            && !driver.text("comparedFigures").startsWith("error 0 "));
        driver.click("End the comparison");
        QVERIFY(!driver.workbench().graph()->scene().errors);
    }

    static void aDumpBringsItsInputs()
    {
        const Scratch folder;
        {
            const Driver driver(withBoot("fashion-cnn") << "--run");
            const auto& graph = driver.analysis().graph();
            const auto image = graph.inputs.front();
            writeNpz(folder / "dump.npz",
                std::vector<NamedArray>{
                    {graph.value(image).name, driver.workbench().debugger()->snapshot()->tensors[image].toData()},
                    {"logits", readNpy(sourceFile("tests/data/samples/fashion-cnn.logits.npy"))}});
        }
        const Driver driver({withBoot("fashion-cnn").front(), "--backend", "cpu"});
        driver.click("tab Compare");
        driver.workbench().comparison()->withFile(toQt((folder / "dump.npz").string()));
        driver.settle();
        QVERIFY(driver.workbench().inputs()->items()[0].source.contains("dump.npz"));
        QVERIFY2(driver.text("comparisonVerdict").startsWith("No layer differs"),
            qPrintable(driver.text("comparisonVerdict")));
    }

    static void aWrongWeightIsTakenFromTheReference()
    {
        const Scratch folder;
        const auto original = sourceFile("resources/samples/fashion-cnn.onnx");
        auto wrong = readOnnx(original);
        auto& weight =
            wrong.graph.values[wrong.graph.layer(wrong.graph.findLayer("/block/conv2/Conv")).inputs[1]].constant;
        auto values = weight->load().toDoubles();
        std::ranges::reverse(values);
        weight->load = [data = Data::of(values, weight->shape).converted(DType::Float32)] { return data; };
        writeOnnx(folder / "wrong.onnx", wrong);
        const auto logitsFault = [](const Driver& driver) {
            driver.select("logits");
            driver.click("tab Output");
            return difference(
                valuesOf(driver.probe()), readNpy(sourceFile("tests/data/samples/fashion-cnn.logits.npy")), 1e-4, 1e-4);
        };
        {
            auto arguments = withBoot("fashion-cnn") << "--run";
            arguments.front() = toQt((folder / "wrong.onnx").string());
            const Driver driver(arguments);
            QVERIFY(!logitsFault(driver).empty());
            driver.click("tab Compare");
            driver.workbench().comparison()->withFile(toQt(original.string()));
            driver.settle();
            QCOMPARE(driver.selected(), "block / conv2");
            driver.press(Qt::Key_F2, Qt::ShiftModifier);
            QVERIFY(driver.text("comparisonVerdict").startsWith("No layer differs") && !driver.find("cure"));
            VERIFY_NO(logitsFault(driver));
            driver.workbench().workspace()->save(toQt((folder / "cured.tensorscope").string()), {}, 1);
            driver.settle();
        }
        const Driver again({toQt((folder / "cured.tensorscope").string()), "--backend", "cpu"});
        QCOMPARE(again.text("problem"), "");
        VERIFY_NO(logitsFault(again));
    }

    static void theOtherPrecisionIsAChoice()
    {
        const Driver driver(withBoot("fashion-cnn") << "--precision" << "f16" << "--run");
        const auto& devices = *driver.workbench().devices();
        const auto precisionRow = static_cast<int>(devices.items().size()) - 1;
        QCOMPARE(devices.backend()->precision(), Precision::Half);
        driver.click("tab Compare");
        driver.pick("compare", precisionRow);
        QCOMPARE(driver.text("compare"), "f32");
        QVERIFY(driver.text("comparisonVerdict").startsWith("No layer differs"));
        QVERIFY(!driver.text("comparisonVerdict").contains("off by 0 "));

        driver.pick("precision", 0);
        QCOMPARE(devices.backend()->precision(), Precision::Full);
        driver.pick("compare", precisionRow);
        QCOMPARE(driver.text("compare"), "f16");
    }
};

QTEST_MAIN(FaultsWindowTest)
#include "FaultsWindowTest.moc"
