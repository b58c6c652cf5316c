#include "core/backward/ReceptiveField.h"
#include "core/formats/Npy.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/inspect/AttentionMaps.h"
#include "core/inspect/ChannelPeaks.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

#include <cmath>

using namespace tensorscope;
using namespace tensorscope::test;

class InspectTest : public OnEveryBackend {
    Q_OBJECT

    std::shared_ptr<const Registry> m_registry = standardOperators();
    Data m_boot = readNpy(sourceFile("tests/data/samples/boot.npy"));

    std::shared_ptr<Program> programOf(Model model) const
    {
        return std::make_shared<Program>(std::make_shared<Model>(std::move(model)), m_registry, m_backend);
    }

    Run finishedRun(Model model, const Data& input) const
    {
        Feeds feeds;
        for (const auto id : model.graph.inputs)
            feeds[id] = Tensor::from(input, *m_backend);
        Run run(programOf(std::move(model)), feeds, {.keepAll = true});
        run.outputs();
        return run;
    }

    static Data zeros(const Shape& shape) { return floats(std::vector<float>(elementCount(shape)), shape); }

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void aReceptiveFieldFollowsWindowsWhateverTheValues()
    {
        auto graph = Sketch()
                         .input("x")
                         .weight("w", zeros({1, 1, 3, 3}))
                         .layer("first", "Conv", {"x", "w"})
                         .layer("relu", "Relu", {"first"})
                         .layer("pool", "MaxPool", {"relu"})
                         .layer("second", "Conv", {"pool", "w"})
                         .layer("softmax", "Softmax", {"second"})
                         .graph({"softmax"});
        using List = std::vector<std::int64_t>;
        graph.layers[2].attributes = {{"kernel_shape", List{2, 2}}, {"strides", List{2, 2}}};
        auto run = finishedRun({.graph = graph}, zeros({1, 1, 20, 20}));

        // 20 → 18 → 9 → 7 cells a side. Cell k reads pooled k to k + 2, so 2k to 2k + 5, so inputs 2k to 2k + 7.
        const auto field = receptiveField(run, graph.findValue("second"), 1 * 7 + 3, graph.inputs[0]);
        QCOMPARE(field.from, (Shape{0, 0, 2, 6}));
        QCOMPARE(field.to, (Shape{1, 1, 10, 14}));
        QCOMPARE(std::ranges::count(field.reach.values<float>(), 1), 64);
        const auto row = receptiveField(run, graph.findValue("softmax"), 1 * 7 + 3, graph.inputs[0]);
        QCOMPARE(row.from, (Shape{0, 0, 2, 0}));
        QCOMPARE(row.to, (Shape{1, 1, 10, 20}));
        VERIFY_REFUSED(receptiveField(run, graph.findValue("second"), 49, graph.inputs[0]), "second");
    }

    void aReceptiveFieldPassesThroughQuantisers()
    {
        const auto fieldIn = [&](const char* file) {
            const auto model = readOnnx(sourceFile(file));
            auto run = finishedRun(model, m_boot);
            const auto& layers = model.graph.layers;
            const auto last = std::ranges::find(layers.rbegin(), layers.rend(), "Conv", &Layer::op);
            return receptiveField(run, last->outputs[0], 0, model.graph.inputs[0]);
        };
        const auto plain = fieldIn("resources/samples/fashion-cnn.onnx");
        const auto quantised = fieldIn("tests/data/samples/fashion-cnn.qdq.onnx");
        QVERIFY(plain.to.back() > 3 && plain.to.back() < 28);
        QVERIFY(quantised.reach == plain.reach);
        QCOMPARE(quantised.obstacle, noLayer);
    }

    void attentionIsToldFromOtherSoftmaxes()
    {
        const auto graph = Sketch()
                               .input("x")
                               .layer("keys", "Transpose", {"x"})
                               .layer("scores", "MatMul", {"x", "keys"})
                               .layer("weights", "Softmax", {"scores"})
                               .layer("mixed", "MatMul", {"weights", "x"})
                               .layer("classes", "Softmax", {"mixed"})
                               .graph({"classes"});
        QVERIFY(attends(graph, graph.findLayer("weights")));
        QVERIFY(!attends(graph, graph.findLayer("classes")));
    }

    void fusedAttentionShowsItsWeightsByHead()
    {
        auto graph = Sketch().input("x").layer("fused", "Attention", {"x", "x", "x"}).graph({"fused"});
        graph.layers[0].version = 23;
        // Two heads of two tokens with one feature: the scores are x xᵀ.
        auto run = finishedRun({.graph = graph}, floats({0, 1, 2, 2}, {1, 2, 2, 1}));
        QVERIFY(attends(graph, 0));
        const float more = 1 / (1 + std::exp(-1.0F));
        VERIFY_NO(difference(attentionMaps(run, 0).toData(),
            floats({0.5, 0.5, 1 - more, more, 0.5, 0.5, 0.5, 0.5}, {1, 2, 2, 2}), 1e-6));
    }

    void eachChannelRanksItsInputs()
    {
        const auto graph = Sketch().input("x").layer("y", "Neg", {"x"}).graph({"y"});
        const auto program = programOf({.graph = graph});
        ChannelPeaks peaks;
        for (int input = 0; input < 20; ++input) {
            std::vector<float> cells(2 * 8 * 8);
            cells[2 * 8 + 5] = static_cast<float>(-input);
            cells[8 * 8] = static_cast<float>(input - 20);
            peaks.add(program, {}, {{graph.inputs[0], Tensor::from(floats(cells, {1, 2, 8, 8}), *m_backend)}}, input);
        }
        QCOMPARE(peaks.axisOf(graph.outputs[0]), 1);
        const auto first = peaks.of(graph.outputs[0], 0);
        QCOMPARE(first.size(), ChannelPeaks::keptPerChannel);
        QCOMPARE(first.front().input, 19);
        QCOMPARE(first.back().value, 8.0F);
        QCOMPARE(first.front().x, 5.5F / 8);
        QCOMPARE(first.front().y, 2.5F / 8);
        QCOMPARE(peaks.of(graph.outputs[0], 1).front().input, 0);
        QVERIFY(peaks.of(graph.outputs[0], 2).empty());
    }
};

QTEST_GUILESS_MAIN(InspectTest)
#include "InspectTest.moc"
