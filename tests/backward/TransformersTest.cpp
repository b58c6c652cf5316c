#include "core/backward/Attribution.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/inspect/GraphAxes.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

/// The models and the answers are from tests/makers/record_transformer_cases.py.
class TransformersTest : public OnEveryBackend {
    Q_OBJECT

    void load(const std::string& name)
    {
        const auto file = sourceFile("tests/data/transformers/" + name).string();
        m_program = std::make_shared<Program>(std::make_shared<Model>(readOnnx(file + ".onnx")), m_registry, m_backend);
        const auto arrays = readNpz(file + ".npz");
        m_feeds = {{graph().inputs[0], Tensor::from(arrays[0].data, *m_backend)}};
        m_heat = arrays[1].data;
    }
    const Graph& graph() const { return m_program->graph(); }

    std::shared_ptr<const Registry> m_registry = standardOperators();
    std::shared_ptr<Program> m_program;
    Feeds m_feeds;
    Data m_heat;

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void gradCamIsOfThePatchesThatTheLastAttentionReads()
    {
        for (const auto* name : {"class-token", "registers", "token-last", "pooled"}) {
            load(name);
            const auto found =
                attribute(m_program, m_feeds, {AttributionMethod::GradCam, objectiveOfCells(graph(), "y[0, 2]")});
            const auto most = std::ranges::max(m_heat.toDoubles());
            QVERIFY(most > 0 && found.liesOverPicture);
            VERIFY_NO(difference(found.map, m_heat, 0, 1e-3 * most));
        }
    }

    void onlyPlacesLieOverThePicture()
    {
        load("class-token");
        Run run(m_program, m_feeds, {.keepAll = true});
        run.advance();
        const GraphAxes axes(graph(), run.record());
        for (const auto& layer : graph().layers)
            QVERIFY2(pictureRowsOf(axes.of(layer.outputs[0])) == (layer.op == "Conv" ? 2 : -1), layer.name.c_str());
        const auto shares = std::ranges::find(graph().layers, "Softmax", &Layer::op)->outputs[0];
        QVERIFY(!attribute(m_program, m_feeds, {.objective = objectiveOfCells(graph(), "y"), .value = shares})
                .liesOverPicture);
    }

    void tokensThatAreFoldedBackLieOverIt()
    {
        const auto sizes = [](const Shape& shape) { return Data::of(shape); };
        const auto model = Sketch()
                               .input("x", {{1}, {3}, {4}, {4}})
                               .weight("flat", sizes({3, 16}))
                               .weight("grid", sizes({1, 4, 4, 16}))
                               .weight("square", sizes({1, 16, 4, 4}))
                               .weight("w", Data::of(std::vector(48, 1.0F), {3, 16}))
                               .layer("lines", "Reshape", {"x", "flat"})
                               .layer("tokens", "Transpose", {"lines"})
                               .layer("mixed", "MatMul", {"tokens", "w"})
                               .layer("places", "Reshape", {"mixed", "grid"})
                               .layer("heads", "Reshape", {"mixed", "square"})
                               .model({"places", "heads"});
        const auto& made = model->graph;
        Run run(std::make_shared<Program>(model, m_registry, m_backend),
            {{made.inputs[0], Tensor::from(Data::of(std::vector(48, 1.0F), {1, 3, 4, 4}), *m_backend)}});
        run.advance();
        const GraphAxes axes(made, run.record());
        QCOMPARE(pictureRowsOf(axes.of(made.findValue("places"))), 1);
        QCOMPARE(pictureRowsOf(axes.of(made.findValue("heads"))), -1);
        QCOMPARE(pictureRowsOf(axes.of(made.findValue("mixed"))), -1);
    }
};

QTEST_APPLESS_MAIN(TransformersTest)
#include "TransformersTest.moc"
