#include "core/cpu/CpuBackend.h"
#include "core/debug/ShapeInference.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/inspect/Patches.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

class AxesTest : public QObject {
    Q_OBJECT

    void load(const std::shared_ptr<const Model>& model, const std::map<ValueId, AxisList>& stated = {})
    {
        m_model = model;
        const auto inferred = inferShapes(model, standardOperators(), m_cpu, completeShapes(model->graph, {}));
        QVERIFY(inferred.record.failures.empty());
        m_axes = GraphAxes(model->graph, inferred.record, stated);
    }

    const AxisList& axesOfValue(const std::string& name) const { return m_axes.of(m_model->graph.findValue(name)); }

    QString rolesOf(const std::string& name) const
    {
        constexpr std::array words{
            "?", "batch", "channel", "height", "width", "token", "head", "query", "key", "class", "time"};
        QStringList roles;
        for (const auto& axis : axesOfValue(name))
            roles.emplace_back(words.at(static_cast<std::size_t>(axis.role)));
        return roles.join(' ');
    }

    static Data sizes(const Shape& shape) { return Data::of(shape); }
    static Data ones(const Shape& shape) { return floats(std::vector(elementCount(shape), 1.0F), shape); }

    static std::shared_ptr<const Model> withAttributes(Graph graph, const std::map<std::string, Attributes>& byLayer)
    {
        for (const auto& [name, attributes] : byLayer)
            graph.layers[graph.findLayer(name)].attributes = attributes;
        return std::make_shared<Model>(Model{.graph = std::move(graph)});
    }

    std::shared_ptr<Backend> m_cpu = makeCpuBackend(1);
    std::shared_ptr<const Model> m_model;
    GraphAxes m_axes;

private Q_SLOTS:
    void aVisionTransformerHasHeadsQueriesKeysAndClasses()
    {
        load(std::make_shared<Model>(readOnnx(sourceFile("tests/data/transformers/class-token.onnx"))));
        const auto& graph = m_model->graph;
        const auto shares = std::ranges::find(graph.layers, "Softmax", &Layer::op)->outputs[0];
        QCOMPARE(rolesOf(graph.value(graph.inputs[0]).name), "batch channel height width");
        QCOMPARE(rolesOf(graph.value(shares).name), "batch head query key");
        QCOMPARE(rolesOf("y"), "batch class");
    }

    void aConvolutionSaysWhatSizesWouldHide()
    {
        // By its sizes, the input would have 3 channels last.
        load(Sketch()
                .input("x", {{1}, {8}, {8}, {3}})
                .weight("w", ones({2, 8, 2, 2}))
                .layer("r", "Relu", {"x"})
                .layer("y", "Conv", {"r", "w"})
                .model({"y"}));
        QCOMPARE(rolesOf("x"), "batch channel height width");
        QCOMPARE(rolesOf("w"), "channel ? height width");
        load(Sketch().input("x", {{1}, {8}, {8}, {3}}).layer("y", "Relu", {"x"}).model({"y"}));
        QCOMPARE(rolesOf("y"), "batch height width channel");
        load(Sketch()
                .input("x", {{1}, {8}, {20}})
                .weight("w", ones({2, 8, 3}))
                .layer("y", "Conv", {"x", "w"})
                .model({"y"}));
        QCOMPARE(rolesOf("y"), "batch channel time");
    }

    void patchesThatAreCutOutByReshapingKeepTheirGrid()
    {
        const auto graph = Sketch()
                               .input("x", {{2}, {3}, {12}, {8}})
                               .weight("cut", sizes({2, 3, 3, 4, 2, 4}))
                               .weight("flat", sizes({2, 6, 48}))
                               .weight("extra", ones({2, 1, 48}))
                               .layer("blocks", "Reshape", {"x", "cut"})
                               .layer("sorted", "Transpose", {"blocks"})
                               .layer("patches", "Reshape", {"sorted", "flat"})
                               .layer("y", "Concat", {"extra", "extra", "patches", "extra"})
                               .graph({"y"});
        load(withAttributes(
            graph, {{"sorted", {{"perm", Axes{0, 2, 4, 3, 5, 1}}}}, {"y", {{"axis", std::int64_t{1}}}}}));
        QCOMPARE(rolesOf("y"), "batch token channel");
        const auto grid = patchGridOf(axesOfValue("y")).value_or(PatchGrid());
        QCOMPARE((Shape{grid.tokens, grid.first, grid.rows, grid.columns}), (Shape{9, 2, 3, 2}));
        QCOMPARE(pictureRowsOf(axesOfValue("blocks")), -1);
    }

    void labelsFollowTheirAxisWhileItKeepsItsSize()
    {
        const auto model = Sketch()
                               .input("ids", {{2}, {3}}, DType::Int64)
                               .weight("table", ones({10, 4}))
                               .layer("embedded", "Gather", {"table", "ids"})
                               .layer("turned", "Transpose", {"embedded"})
                               .layer("y", "Concat", {"turned", "turned"})
                               .graph({"y"});
        auto stated = axesOf({2, 3}, {AxisRole::Batch, AxisRole::Token});
        stated[1].labels = std::make_shared<std::vector<std::string>>(std::vector<std::string>{"a", "red", "boot"});
        load(withAttributes(model, {{"y", {{"axis", std::int64_t{1}}}}}), {{model.inputs[0], stated}});
        QCOMPARE(rolesOf("turned"), "channel token batch");
        QVERIFY(axesOfValue("turned")[1].labels == stated[1].labels);
        QCOMPARE(rolesOf("y"), "channel token batch");
        QVERIFY(!axesOfValue("y")[1].labels);
    }

    static void aDeepGraphNeedsNoShapes()
    {
        const auto graph = chain(50'000);
        const GraphAxes axes(graph, {}, {{graph.inputs[0], axesOf({2, 5}, {AxisRole::Batch, AxisRole::Time})}});
        QCOMPARE(findAxis(axes.of(graph.outputs[0]), AxisRole::Time), 1);
    }
};

QTEST_APPLESS_MAIN(AxesTest)
#include "AxesTest.moc"
