#include "core/backward/BackwardRun.h"
#include "core/debug/ShapeInference.h"
#include "core/edit/AttributeText.h"
#include "core/edit/Cut.h"
#include "core/edit/Rerun.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/onnx/OnnxPatch.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/Python.h"
#include "tests/support/Scratch.h"
#include "tests/support/Sketch.h"

#include <random>

using namespace tensorscope;
using namespace tensorscope::test;
using enum Change::Kind;

namespace {

constexpr auto cnn = "resources/samples/fashion-cnn.onnx";
constexpr auto transformer = "resources/samples/fashion-transformer.onnx";

/// y = x × w + x, through the tensor "product".
std::shared_ptr<const Model> smallModel()
{
    return Sketch()
        .input("x", {{2}, {2}})
        .weight("w", floats({1, 2, 3, 4}, {2, 2}))
        .layer("product", "Mul", {"x", "w"})
        .layer("y", "Add", {"product", "x"})
        .model({"y"});
}

Change changeOf(Change::Kind kind, const std::string& target, double number = 0)
{
    return {
        .kind = kind, .target = target, .shape = {2, 2}, .region = {1, Change::all}, .number = number, .cells = {1}};
}

} // namespace

class EditTest : public OnEveryBackend {
    Q_OBJECT

    std::shared_ptr<const Registry> m_registry = standardOperators();
    Data m_boot = readNpy(sourceFile("tests/data/samples/boot.npy"));
    Scratch m_folder;

    std::shared_ptr<Program> programOf(const std::shared_ptr<const Model>& model) const
    {
        return std::make_shared<Program>(model, m_registry, m_backend);
    }

    Run runOf(const std::shared_ptr<Program>& program, const Data& input) const
    {
        return {program, {{program->graph().inputs.front(), Tensor::from(input, *m_backend)}}, RunOptions::inspect()};
    }

    Data outputOf(const std::shared_ptr<const Model>& model, const Data& input) const
    {
        return runOf(programOf(model), input).outputs().front();
    }

    /// Zeroes, scales or paints some floating tensor of a run: a weight, the input or a result.
    static Change randomChange(Run& run, std::mt19937& random)
    {
        const auto& graph = run.program().graph();
        for (;;) {
            const auto id = static_cast<ValueId>(random() % graph.values.size());
            const auto tensor = run.tensor(id);
            if (!tensor || !isFloating(tensor.dtype()) || tensor.size() < 8)
                continue;
            Change change{std::array{Zero, Scale, Paint}[random() % 3], graph.value(id).name, tensor.dtype(),
                tensor.shape(), Shape(tensor.rank(), Change::all), 1.5, {1, tensor.size() - 1}};
            change.region.back() = tensor.size(-1) - 1;
            return change;
        }
    }

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void eachKindOfChangeDoesWhatItSays()
    {
        const auto x = floats({1, 1, 1, 1}, {2, 2});
        const auto after = [&](std::vector<Change> changes) {
            return outputOf(applyChanges(smallModel(), std::move(changes)).model, x);
        };
        for (const auto* target : {"product", "w"}) {
            VERIFY_NO(difference(after({changeOf(Zero, target)}), floats({2, 3, 1, 1}, {2, 2})));
            VERIFY_NO(difference(after({changeOf(Scale, target, 10)}), floats({2, 3, 31, 41}, {2, 2})));
            VERIFY_NO(difference(after({changeOf(Paint, target, 7)}), floats({2, 8, 4, 5}, {2, 2})));
            auto replacing = changeOf(Replace, target);
            replacing.data = Data::of<double>({5, 6, 7, 8}, {2, 2});
            VERIFY_NO(difference(after({replacing, changeOf(Zero, target)}), floats({6, 7, 1, 1}, {2, 2})));
        }
        VERIFY_NO(difference(after({changeOf(Scale, "x", 2)}), floats({2, 3, 8, 10}, {2, 2})));
        VERIFY_NO(difference(after({changeOf(Zero, "y")}), floats({2, 3, 0, 0}, {2, 2})));
    }

    void zeroingCuresANanAndStopsTheGradient()
    {
        const auto poisoned = applyChanges(smallModel(), {changeOf(Scale, "w", NAN), changeOf(Zero, "product")});
        VERIFY_NO(difference(outputOf(poisoned.model, floats({1, 1, 1, 1}, {2, 2})), floats({2, 3, 1, 1}, {2, 2})));

        const auto model = applyChanges(smallModel(), {changeOf(Zero, "product")}).model;
        auto run = runOf(programOf(model), floats({1, 1, 1, 1}, {2, 2}));
        run.advance();
        BackwardRun pass(run, sumOf(model->graph, model->graph.outputs[0], false));
        pass.finish();
        VERIFY_NO(difference(pass.gradient(model->graph.inputs[0]).toData(), floats({2, 3, 1, 1}, {2, 2})));
    }

    void strokesShareALayer()
    {
        auto second = changeOf(Paint, "product", -1);
        second.cells = {3};
        const auto model = applyChanges(smallModel(), {changeOf(Paint, "product", 7), second}).model;
        QCOMPARE(model->graph.layers.size(), 3U);
        QCOMPARE(inferShapes(model, m_registry, m_cpu, completeShapes(model->graph, {})).parameters, 4);
        VERIFY_NO(difference(outputOf(model, floats({1, 1, 1, 1}, {2, 2})), floats({2, 8, 4, 0}, {2, 2})));
    }

    void attributesAreReadByTheirKind()
    {
        const tensorscope::Attribute real = 0.5;
        const tensorscope::Attribute list = std::vector<std::int64_t>{1};
        QCOMPARE(std::get<double>(parseAttribute(" 2 ", &real)), 2.0);
        QCOMPARE(std::get<double>(parseAttribute("0,125", &real)), 0.125);
        VERIFY_REFUSED(parseAttribute("1,125", &real), "1,125");
        QCOMPARE(std::get<std::int64_t>(parseAttribute("2", nullptr)), 2);
        QCOMPARE(std::get<double>(parseAttribute("1e-3", nullptr)), 1e-3);
        QCOMPARE(*editableText(parseAttribute("[2, 3]", &list)), "2, 3");
        QCOMPARE(*editableText(static_cast<double>(1e-5F)), "1e-05");
        QCOMPARE(std::get<std::string>(parseAttribute("SAME_UPPER", nullptr)), "SAME_UPPER");
        VERIFY_REFUSED(parseAttribute("2, x", &list), "2, x", "such as 1");
    }

    void whatDoesNotFitIsRefusedByName()
    {
        auto outside = changeOf(Zero, "product");
        outside.region = {2, 0};
        VERIFY_REFUSED(applyChanges(smallModel(), {outside}), "product", "outside 2×2");
        VERIFY_REFUSED(applyChanges(smallModel(), {changeOf(Zero, "nothing")}), "nothing", "no such tensor");
        auto replacing = changeOf(Replace, "w");
        replacing.file = "other.npy";
        replacing.data = floats({1}, {1});
        VERIFY_REFUSED(applyChanges(smallModel(), {replacing}), "w cannot", "other.npy is 1");
    }

    void onlyWhatIsDownstreamRunsAgain()
    {
        std::mt19937 random(1);
        const auto base = std::make_shared<const Model>(readOnnx(sourceFile(transformer)));
        auto edits = applyChanges(base, {});
        auto earlier = std::make_unique<Run>(runOf(programOf(base), m_boot));
        for (int round = 0; round < 12; ++round) {
            earlier->advance();
            earlier->record();
            auto changes = edits.changes;
            const bool undoes = round % 3 == 2;
            undoes ? changes.pop_back() : changes.push_back(randomChange(*earlier, random));
            const auto next = applyChanges(base, changes);
            const auto program = earlier->program().like(next.model, m_backend);
            auto run = std::make_unique<Run>(runOf(program, m_boot));
            takeOverUnchanged(*run, next, *earlier, edits);

            if (const auto& graph = next.model->graph; !undoes) {
                const auto& changed = graph.value(next.results.back());
                std::vector<bool> follows(graph.values.size());
                follows[next.results.back()] = true;
                for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
                    const auto& layer = graph.layer(id);
                    const bool isDue = id == changed.producer
                        || std::ranges::any_of(layer.reads(), [&](ValueId read) { return follows[read]; });
                    for (const auto output : layer.outputs)
                        follows[output] = isDue;
                    if (!layer.isConstant)
                        QCOMPARE(run->recordSoFar().layers[id].state == LayerState::Pending, isDue);
                }
            }
            QVERIFY(run->outputs().front() == outputOf(next.model, m_boot));
            earlier = std::move(run);
            edits = next;
        }
    }

    void aSavedModelHasTheChanges()
    {
        std::mt19937 random(2);
        const auto source = std::make_shared<const Source>(sourceFile(transformer));
        const auto base = std::make_shared<const Model>(readOnnx(source));
        auto run = runOf(programOf(base), m_boot);
        run.advance();
        const auto norm = std::ranges::find(base->graph.layers, "LayerNormalization", &Layer::op);
        const auto& input = base->graph.value(base->graph.inputs[0]);
        std::vector<Change> changes{
            {.kind = Change::Kind::Attribute, .target = norm->name, .attribute = "epsilon", .text = "0.25"},
            {Scale, input.name, DType::Float32, m_boot.shape(), Shape(4, Change::all), 0.5}};
        QVERIFY(outputOf(applyChanges(base, {changes[0]}).model, m_boot) != run.outputs()[0]);
        while (changes.size() < 10)
            changes.push_back(randomChange(run, random));
        const auto edited = applyChanges(base, changes).model;
        writeFile(m_folder / "edited.onnx", patchOnnx(source, *edited, false));
        const auto output = outputOf(edited, m_boot);
        QVERIFY(outputOf(std::make_shared<Model>(readOnnx(m_folder / "edited.onnx")), m_boot) == output);

        NEEDS_PYTHON("onnx", "onnxruntime");
        writeNpy(m_folder / "output.npy", output);
        VERIFY_NO(pythonComplaint(R"(
import sys, numpy, onnx, onnxruntime
onnx.checker.check_model(sys.argv[1], full_check=True)
session = onnxruntime.InferenceSession(sys.argv[1])
result = session.run(None, {session.get_inputs()[0].name: numpy.load(sys.argv[2])})[0]
numpy.testing.assert_allclose(result, numpy.load(sys.argv[3]), atol=1e-4))",
            {m_folder / "edited.onnx", sourceFile("tests/data/samples/boot.npy"), m_folder / "output.npy"}));
    }

    void aCutGivesWhatItsLayersGave_data()
    {
        QTest::addColumn<QString>("file");
        QTest::newRow("cnn") << cnn;
        QTest::newRow("transformer") << transformer;
    }

    void aCutGivesWhatItsLayersGave()
    {
        QFETCH(const QString, file);
        const auto model = std::make_shared<const Model>(readOnnx(sourceFile(file.toStdString())));
        auto run = runOf(programOf(model), m_boot);
        run.advance();
        std::vector<LayerId> working;
        for (LayerId id = 0; id < std::ssize(model->graph.layers); ++id) {
            if (!model->graph.layer(id).isConstant)
                working.push_back(id);
        }
        const std::array ends{working[working.size() / 4], working[working.size() * 3 / 4]};
        const auto foreign = m_folder.write("fresh-inputs.npz", "someone else's");
        VERIFY_REFUSED(writeCut(m_folder / "fresh.onnx", cutOut(run, ends)), "would replace fresh-inputs.npz");
        QVERIFY(file_size(foreign) == 14 && !exists(m_folder / "fresh.onnx"));
        writeCut(m_folder / "part.onnx", cutOut(run, ends));

        const auto part = std::make_shared<const Model>(readOnnx(m_folder / "part.onnx"));
        QVERIFY(part->graph.layers.size() > 2 && part->graph.layers.size() < working.size());
        QCOMPARE(part->graph.layers.front().name, model->graph.layer(ends[0]).name);
        QCOMPARE(part->graph.layers.back().name, model->graph.layer(ends[1]).name);
        Feeds feeds;
        for (const auto& [name, data] : readNpz(m_folder / "part-inputs.npz"))
            feeds[part->graph.findValue(name)] = Tensor::from(data, *m_backend);
        const auto outputs = Run(programOf(part), feeds).outputs();
        const auto recorded = readNpz(m_folder / "part-outputs.npz");
        QCOMPARE(recorded.size(), outputs.size());
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            QVERIFY(recorded[i].data == run.tensor(model->graph.findValue(recorded[i].name)).toData());
            VERIFY_NO(difference(outputs[i], recorded[i].data, 1e-5, 1e-5));
        }

        NEEDS_PYTHON("onnx", "onnxruntime");
        VERIFY_NO(pythonComplaint(R"(
import sys, numpy, onnx, onnxruntime
onnx.checker.check_model(sys.argv[1] + ".onnx", full_check=True)
session = onnxruntime.InferenceSession(sys.argv[1] + ".onnx")
for name, wanted in numpy.load(sys.argv[1] + "-outputs.npz").items():
    numpy.testing.assert_allclose(session.run([name], dict(numpy.load(sys.argv[1] + "-inputs.npz")))[0], wanted, atol=1e-4))",
            {m_folder / "part"}));
    }
};

QTEST_GUILESS_MAIN(EditTest)
#include "EditTest.moc"
