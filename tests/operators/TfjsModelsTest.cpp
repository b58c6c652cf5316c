#include "core/backward/BackwardRun.h"
#include "core/debug/ShapeInference.h"
#include "core/tensor/Operations.h"
#include "tests/operators/ModelCases.h"
#include "tests/support/Backends.h"
#include "tests/support/TfjsAnswers.h"

using namespace tensorscope;
using namespace tensorscope::test;

/// Whole TensorFlow.js models against what TensorFlow and Keras gave for them.
class TfjsModelsTest : public OnEveryBackend {
    Q_OBJECT

    static void addModelRows()
    {
        QTest::addColumn<QString>("name");
        for (const auto& folder : tfjsCases())
            QTest::newRow(folder.filename().c_str()) << folder.filename().c_str();
    }

    static std::filesystem::path folderOfRow()
    {
        QFETCH(QString, name);
        return tfjsCase(name.toStdString());
    }

    Run startedRun(const std::filesystem::path& folder, RunOptions options) const
    {
        const auto model = std::make_shared<Model>(readTfjs(folder));
        return {std::make_shared<Program>(model, m_registry, m_backend),
            recordedFeeds(folder, model->graph, *m_backend), options};
    }

    /// What a layer makes of ones.
    Data inTraining(const std::string& op, const Shape& shape, decltype(Layer::attributes) attributes) const
    {
        attributes["training"] = std::int64_t{1};
        const Layer layer{.name = "noise", .vocabulary = "keras", .op = op, .version = 3, .attributes = attributes};
        const std::array inputs{full(shape, 1, DType::Float32, *m_backend)};
        return m_registry->find(layer)->compute(Call(layer, inputs, *m_backend))[0].toData();
    }

    std::shared_ptr<const Registry> m_registry = standardOperators();

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void givesTheRecordedOutputs_data() { addModelRows(); }
    void givesTheRecordedOutputs()
    {
        VERIFY_NO(differenceFromAnswers(readTfjs(folderOfRow()), folderOfRow(), m_backend));
    }

    void lookingChangesNoBit_data() { addModelRows(); }
    void lookingChangesNoBit()
    {
        auto stepped = startedRun(folderOfRow(), RunOptions::inspect());
        stepped.advance();
        stepped.stepBack();
        QVERIFY(stepped.outputs() == startedRun(folderOfRow(), {}).outputs());
    }

    void givesTheRecordedGradients()
    {
        std::string faults;
        int compared = 0;
        for (const auto& folder : tfjsCases()) {
            const auto wanted = answersOf(folder, "gradient");
            if (wanted.empty())
                continue;
            auto run = startedRun(folder, {.keepAll = true});
            run.advance();
            const auto& graph = run.program().graph();
            Objective objective;
            for (const auto& [name, seed] : answersOf(folder, "seed")) {
                objective.terms.push_back({valueCalled(graph, name),
                    [seed = seed](const Tensor& y) { return sum(y * Tensor::from(seed, y.backend()), allAxes(y)); }});
            }
            BackwardRun pass(run, objective);
            pass.finish();
            for (const auto& [name, gradient] : wanted) {
                const auto fault = difference(pass.gradient(valueCalled(graph, name)).toData(), gradient, 1e-3, 1e-5);
                faults += fault.empty() ? "" : fmt::format("\n{}, {}: {}", folder.filename().string(), name, fault);
                ++compared;
            }
        }
        VERIFY_NO(faults);
        QVERIFY(compared > 100);
    }

    void shapeInferenceFindsNoFaultAndTheRightShapes_data() { addModelRows(); }
    void shapeInferenceFindsNoFaultAndTheRightShapes()
    {
        const auto model = std::make_shared<Model>(readTfjs(folderOfRow()));
        InputShapes shapes;
        for (const auto& [name, data] : answersOf(folderOfRow(), "input"))
            shapes[valueCalled(model->graph, name)] = data.shape();
        const auto found = inferShapes(model, m_registry, m_cpu, shapes);
        VERIFY_NO(found.record.failures.empty() ? "" : found.record.failures[0].message);
        QVERIFY(found.unsupported.empty());
        for (const auto& [name, data] : answersOf(folderOfRow(), "output")) {
            // A graph's shapes may depend on values.
            const auto& type = found.record.values[valueCalled(model->graph, name)].type;
            QVERIFY2(type ? type->shape == data.shape() : model->vocabularies.contains("tensorflow"), name.c_str());
        }
    }

    void aLoopOfFramesIsOneLayerWhoseIterationsCanBeVisited()
    {
        auto run = startedRun(tfjsCase("graph-frames"), {.keepAll = true});
        run.advance();
        const auto& graph = run.program().graph();
        const auto loop = graph.findLayer("while");
        QVERIFY(loop != noLayer);
        QCOMPARE(graph.layer(loop).op, "While");
        QCOMPARE(graph.layer(loop).bodyNames(), (std::vector<std::string>{"body", "cond"}));
        QCOMPARE(run.visit(loop, "body", 2).iterations, 4);
        QVERIFY(graph.layer(loop).body("body")->findLayer("while/while") != noLayer);
        QVERIFY(std::ranges::none_of(graph.layers, [](const Layer& layer) { return layer.op == "Enter"; }));
    }

    void noiseHasItsMeanAndVarianceInTraining()
    {
        // Keras's definitions: each but the alpha dropout keeps the mean, and adds rate / (1 − rate) or stddev².
        const std::tuple<std::string, double, double> cases[]{{"Dropout", 1, 0.25}, {"GaussianDropout", 1, 0.25},
            {"GaussianNoise", 1, 4}, {"AlphaDropout", 0.7031, 0.9402}};
        for (const auto& [op, centre, variance] : cases) {
            const auto values = Tensor::from(inTraining(op, {200, 200}, {{"rate", 0.2}, {"stddev", 2.0}}), *m_cpu);
            QVERIFY2(std::abs(mean(values, {0, 1}).toData().at(0) - centre) < 0.03, op.c_str());
            QVERIFY2(std::abs(mean(pow(values - centre, 2), {0, 1}).toData().at(0) / variance - 1) < 0.03, op.c_str());
        }
    }

    void wholeChannelsOrStepsAreDroppedTogether()
    {
        for (const auto& data : {inTraining("SpatialDropout1D", {4, 5, 16}, {{"rate", 0.5}}),
                 inTraining("Dropout", {4, 5, 16}, {{"rate", 0.5}, {"noise_shape", Shape{-1, 1, -1}}})}) {
            const auto totals = sum(Tensor::from(data, *m_cpu), {1}).toData().toDoubles();
            QCOMPARE(std::ranges::count(totals, 0) + std::ranges::count(totals, 10), 64);
            QVERIFY(std::ranges::count(totals, 0) > 16 && std::ranges::count(totals, 10) > 16);
        }
    }
};

QTEST_APPLESS_MAIN(TfjsModelsTest)
#include "TfjsModelsTest.moc"
