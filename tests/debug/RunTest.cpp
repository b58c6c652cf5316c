#include "core/debug/ShapeInference.h"
#include "core/formats/Npy.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/inspect/Thumbnail.h"
#include "core/tensor/Operations.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

using States = std::vector<LayerState>;

std::shared_ptr<const Model> sample(const std::string& name)
{
    return std::make_shared<Model>(readOnnx(sourceFile("resources/samples/" + name + ".onnx")));
}

Data recorded(const std::string& name)
{
    return readNpy(sourceFile("tests/data/samples/" + name + ".npy"));
}

States statesOf(const RunRecord& record)
{
    States states;
    for (const auto& layer : record.layers)
        states.push_back(layer.state);
    return states;
}

/// x → before → odd → after, and beside them x → aside.
std::shared_ptr<const Model> withUnknownOperator()
{
    Sketch sketch;
    sketch.input("x", {{2}}).layer("before", "Neg", {"x"}).layer("odd", "FancyNorm", {"before"});
    return sketch.layer("after", "Abs", {"odd"}).layer("aside", "Relu", {"x"}).model({"after", "aside"});
}

} // namespace

class RunTest : public OnEveryBackend {
    Q_OBJECT

    Run start(const std::shared_ptr<const Model>& model, const Data& input, RunOptions options = {}) const
    {
        return {std::make_shared<Program>(model, m_registry, m_backend),
            {{model->graph.inputs[0], Tensor::from(input, *m_backend)}}, options};
    }

    static void addSampleRows()
    {
        QTest::addColumn<QString>("name");
        for (const auto* name : {"fashion-cnn", "fashion-vae", "fashion-transformer", "fashion-broken"})
            QTest::newRow(name) << name;
    }

    std::shared_ptr<const Registry> m_registry = standardOperators();
    Data m_boot = recorded("boot");

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void samplesAgreeWithPyTorch_data() { addSampleRows(); }
    void samplesAgreeWithPyTorch()
    {
        QFETCH(QString, name);
        const auto model = sample(name.toStdString());
        auto run = start(model, m_boot);
        const auto outputs = run.outputs();
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const auto wanted = recorded(name.toStdString() + "." + model->graph.value(model->graph.outputs[i]).name);
            VERIFY_NO(difference(outputs[i], wanted, 1e-5, 2e-5));
        }
        for (LayerId id = 0; id < std::ssize(model->graph.layers); ++id)
            QVERIFY(run.record().layers[id].flops < 1000 || !run.record().layers[id].onHost);
    }

    void lookingChangesNoBit_data() { addSampleRows(); }
    void lookingChangesNoBit()
    {
        QFETCH(QString, name);
        const auto model = sample(name.toStdString());
        const auto blind = start(model, m_boot).outputs();
        for (const RunOptions options : {RunOptions{.keepAll = true}, {.statistics = true}, {.timings = true}})
            QVERIFY(start(model, m_boot, options).outputs() == blind);

        auto stepped = start(model, m_boot, RunOptions::inspect());
        while (!stepped.finished()) {
            const auto id = stepped.next();
            const auto output = model->graph.layer(id).outputs[0];
            stepped.step();
            const auto first = stepped.tensor(output).toData();
            stepped.stepBack();
            QCOMPARE(stepped.next(), id);
            QVERIFY(!stepped.tensor(output) && !stepped.record().values[output].statistics);
            stepped.step();
            QVERIFY(stepped.tensor(output).toData() == first);
        }
        QVERIFY(stepped.outputs() == blind);
    }

    void findsTheFirstNan()
    {
        for (const auto* name : {"fashion-broken", "fashion-cnn"}) {
            const auto model = sample(name);
            auto run = start(model, m_boot, {.statistics = true});
            run.advance();
            QCOMPARE(run.record().firstNonFinite(model->graph), model->graph.findLayer("/features/norm/Div"));
        }
    }

    void pausesBeforeABreakpoint()
    {
        using enum LayerState;
        auto run = start(std::make_shared<Model>(Model{.graph = chain(4)}), floats({3}, {}), {.keepAll = true});
        run.stepBack();
        const auto atThird = [](LayerId next) { return next == 2; };
        run.advance(atThird);
        QCOMPARE(statesOf(run.record()), (States{Done, Done, Pending, Pending}));
        run.advance(atThird);
        QVERIFY(run.finished());
        run.stepBack();
        QCOMPARE(statesOf(run.record()), (States{Done, Done, Done, Pending}));
    }

    void summarisesAndTimesWhatItDoesNotKeep()
    {
        const auto model = Sketch().input("x").layer("a", "Relu", {"x"}).layer("b", "Exp", {"a"}).model({"b"});
        auto run = start(model, floats({-1, 0, 2, 6}, {4}), {.statistics = true, .timings = true});
        run.advance();
        const auto a = model->graph.findValue("a");
        QVERIFY(!run.tensor(a));
        const auto statistics = *run.record().values[a].statistics;
        QCOMPARE((std::vector{statistics.minimum, statistics.maximum, statistics.mean}), (std::vector{0.0, 6.0, 2.0}));
        QCOMPARE(statistics.zeros, 2);
        QVERIFY(run.record().layers[0].milliseconds > 0);
        VERIFY_REFUSED(run.stepBack(), "kept");
    }

    void runsUpToAnUnknownOperator()
    {
        using enum LayerState;
        const auto model = withUnknownOperator();
        const auto surveyed = inferShapes(model, m_registry, m_cpu, completeShapes(model->graph, {}));
        QCOMPARE(surveyed.unsupported, std::vector<std::string>{"FancyNorm"});
        QCOMPARE(surveyed.lacksOperator, (std::vector{false, true, false, false}));

        auto run = start(model, floats({1, -2}, {2}), RunOptions::inspect());
        VERIFY_REFUSED(run.outputs(), "odd (FancyNorm)", "not supported");
        QCOMPARE(statesOf(run.record()), (States{Done, Failed, Blocked, Done}));
        VERIFY_NO(difference(run.tensor(model->graph.findValue("before")).toData(), floats({-1, 2}, {2})));
        run.stepBack();
        run.stepBack();
        QCOMPARE(statesOf(run.record()), (States{Done, Pending, Pending, Pending}));
        QVERIFY(run.record().failures.empty());
    }

    void aReplacedTensorSkipsWhatOnlyItNeeded()
    {
        using enum LayerState;
        const auto model = withUnknownOperator();
        const auto values = Tensor::from(floats({-5, 6}, {2}), *m_backend);
        Run run(std::make_shared<Program>(model, m_registry, m_backend),
            {{model->graph.findValue("odd"), values}, {model->graph.findValue("x"), values}});
        VERIFY_NO(difference(run.outputs()[0], floats({5, 6}, {2})));
        QCOMPARE(statesOf(run.record()), (States{Skipped, Skipped, Done, Done}));
    }

    void blamesTheLayerWithABadIndex()
    {
        Sketch sketch;
        sketch.input("ids").weight("table", Data::of(std::vector(100, 1.0F)));
        const auto model =
            sketch.layer("lookup", "Gather", {"table", "ids"}).layer("y", "Neg", {"lookup"}).model({"y"});
        for (const auto options : {RunOptions(), RunOptions::inspect()}) {
            auto run = start(model, Data::of<std::int64_t>({0, 100}), options);
            VERIFY_REFUSED(run.outputs(), "lookup (Gather)", "index");
            QCOMPARE(statesOf(run.record()), (States{LayerState::Failed, LayerState::Blocked}));
        }
        QCOMPARE(start(model, Data::of<std::int64_t>({99})).outputs()[0].at(0), -1);
    }

    void namesWhatNothingGives()
    {
        const auto one = floats({1}, {});
        VERIFY_REFUSED(
            start(Sketch().input("x").layer("y", "Add", {"x", "lost"}).model({"y"}), one).outputs(), "y (Add)", "lost");
        VERIFY_REFUSED(start(Sketch().input("x").model({"lost"}), one).outputs(), "output lost");
    }

    void runsADeepChainInLittleMemory()
    {
        const auto model = std::make_shared<Model>(Model{.graph = chain(m_backend == m_cpu ? 50'001 : 1001)});
        const auto before = m_backend->liveBytes();
        auto run = start(model, floats({3}, {}));
        QCOMPARE(run.outputs()[0].at(0), -3);
        QVERIFY(m_backend->liveBytes() - before < 1000);
    }

    void shapeInferenceForetellsTheRun_data() { addSampleRows(); }
    void shapeInferenceForetellsTheRun()
    {
        QFETCH(QString, name);
        const auto model = sample(name.toStdString());
        const Shape batch{3, 1, 28, 28};
        const auto surveyed = inferShapes(model, m_registry, m_cpu, {{model->graph.inputs[0], batch}});
        auto run = start(model, randomInput(model->graph, model->graph.inputs[0], batch, 0));
        run.advance();
        const auto& record = run.record();
        QVERIFY(record.failures.empty() && surveyed.record.failures.empty());
        for (LayerId id = 0; id < std::ssize(record.layers); ++id) {
            const auto output = model->graph.layer(id).outputs[0];
            QCOMPARE(surveyed.record.layers[id].flops, record.layers[id].flops);
            if (const auto& type = record.values[output].type)
                QCOMPARE(surveyed.record.values[output].type.value().shape, type->shape);
        }
    }

    void shapeInferenceGivesTheShapeOfAHugeRangeWithoutMakingIt()
    {
        constexpr std::int64_t length = 3'000'000'000;
        const auto model = test::Sketch()
                               .weight("start", Data::scalar(0, DType::Int64))
                               .weight("limit", Data::scalar(length, DType::Int64))
                               .weight("step", Data::scalar(1, DType::Int64))
                               .layer("counts", "Range", {"start", "limit", "step"})
                               .model({"counts"});
        const auto host = makeCpuBackend(1);
        const auto record = inferShapes(model, m_registry, host, {}).record;
        QCOMPARE(record.values[model->graph.outputs[0]].type.value().shape, Shape{length});
        QVERIFY(record.failures.empty());
        QVERIFY(host->peakBytes() < 1000);
    }

    void aBroadcastLargerThanMemoryFailsItsLayer()
    {
        const auto model = Sketch()
                               .weight("one", Data::scalar(1, DType::Float32))
                               .weight("shape", Data::of<std::int64_t>({1 << 23, 1 << 23}))
                               .layer("vast", "Expand", {"one", "shape"})
                               .model({"vast"});
        Run run(std::make_shared<Program>(model, m_registry, m_backend), {}, RunOptions::inspect());
        VERIFY_REFUSED(run.outputs(), "vast (Expand)", "8388608×8388608", "memory");
    }

    void aThumbnailAveragesChannelsAndAreas()
    {
        const auto x = reshape(arange(2 * 128 * 3, DType::Float32, *m_backend), {1, 2, 128, 3});
        const auto small = thumbnail(x).toData();
        QCOMPARE(small.shape(), (Shape{64, 3}));
        QCOMPARE(small.at(1), (1 + 4 + 385 + 388) / 4.0);
        QCOMPARE(thumbnail(full({}, 1, DType::Bool, *m_backend)).toData().toDoubles(), std::vector{1.0});
    }
};

QTEST_APPLESS_MAIN(RunTest)
#include "RunTest.moc"
