#include "core/formats/Weights.h"
#include "core/formats/tfjs/TfjsWriter.h"
#include "core/tensor/Operations.h"
#include "core/train/Trainer.h"
#include "tests/support/Backends.h"
#include "tests/support/Scratch.h"
#include "tests/support/TfjsAnswers.h"

using namespace tensorscope;
using namespace tensorscope::test;

class TfjsTrainingTest : public OnEveryBackend {
    Q_OBJECT

    /// On a recorded model's own inputs, as one batch.
    Trainer trainerOf(
        const Model& model, const std::string& name, const Data& target, TrainingOptions options = {}) const
    {
        std::vector<NamedArray> arrays{{"target", target}};
        for (const auto& [input, data] : answersOf(tfjsCase(name), "input"))
            arrays.push_back({input, data});
        options.optimiser.rate = 0.1;
        options.shuffle = false;
        return {model, m_registry, m_backend, datasetOf(model.graph, arrays, name), options};
    }

    static Data valuesOf(const Model& model, const std::string& name)
    {
        return model.graph.value(valueCalled(model.graph, name)).constant->load();
    }

    std::shared_ptr<const Registry> m_registry = standardOperators();

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void aLayersModelFollowsKerasAndIsSaved()
    {
        const auto folder = tfjsCase("keras3-classifier");
        const auto recorded = answersOf(folder, "training");
        const auto model = readTfjs(folder);
        auto trainer = trainerOf(model, "keras3-classifier", recorded.at("target"));
        for (const auto loss : recorded.at("losses").toDoubles())
            QVERIFY(std::abs(trainer.step().loss - loss) < 1e-4);

        const Scratch scratch;
        std::map<std::string, Data> changed;
        for (const auto& [name, data] : changedWeights(model, trainer.model()))
            changed[name] = data;
        const auto saved = readTfjs(writeTfjs(folder, changed, scratch / "tuned"));
        for (const auto& [name, data] : answersOf(folder, "trained"))
            VERIFY_NO(difference(valuesOf(saved, name), data, 1e-4, 1e-5));
    }

    void aLayerThatTheModelFrozeCanBeThawed()
    {
        const auto model = readTfjs(tfjsCase("keras2-classifier"));
        auto trainer = trainerOf(model, "keras2-classifier", Data::of(std::vector{0, 2, 1, 2}), {.freeze = {"!fixed"}});
        trainer.step();
        QVERIFY(valuesOf(trainer.model(), "fixed/gamma") != valuesOf(model, "fixed/gamma"));
        QCOMPARE(valuesOf(trainer.model(), "fixed/moving_mean"), valuesOf(model, "fixed/moving_mean"));
    }

    void aFusedBatchNormFollowsTheBatch()
    {
        const auto folder = tfjsCase("graph-classifier");
        const auto model = std::make_shared<Model>(readTfjs(folder));
        Run run(std::make_shared<Program>(model, m_registry, m_cpu), recordedFeeds(folder, model->graph, *m_cpu),
            {.keepAll = true});
        run.advance();
        const auto x = run.tensor(valueCalled(model->graph, "conv/Conv2D"));
        const auto centre = mean(x, {0, 1, 2});
        const auto unbiased = sum(pow(x - centre, 2), {0, 1, 2}) / (2 * 3 * 4 - 1);

        auto trainer = trainerOf(*model, "graph-classifier", Data::of(std::vector{2, 0}));
        const auto first = trainer.step().loss;
        for (const auto& [name, now] : {std::pair("norm/mean", centre), std::pair("norm/variance", unbiased)}) {
            const auto wanted = Tensor::from(valuesOf(*model, name), *m_cpu) * 0.99 + now * 0.01;
            VERIFY_NO(difference(valuesOf(trainer.model(), name), wanted.toData(), 1e-5, 1e-6));
        }
        QVERIFY(trainer.step().loss < first);
    }

    void dropoutDropsAnewInEachStepAndOnlyInTraining()
    {
        auto model = readTfjs(tfjsCase("keras2-classifier"));
        auto& layer = model.graph.layers[model.graph.findLayer("features")];
        layer.op = "Dropout";
        layer.attributes = {{"rate", 0.5}};
        const auto twoLosses = [&](Mode mode) {
            auto trainer = trainerOf(model, "keras2-classifier", Data::of(std::vector{0, 2, 1, 2}), {.mode = mode});
            auto options = trainer.options();
            options.optimiser.rate = 0;
            trainer.setOptions(options);
            return std::array{trainer.step().loss, trainer.step().loss};
        };
        const auto differ = [](const std::array<double, 2>& losses) { return losses[0] != losses[1]; };
        QVERIFY(differ(twoLosses(Mode::Train)));
        QVERIFY(!differ(twoLosses(Mode::Eval)));
        layer.attributes["called_with_training"] = std::int64_t{0};
        QVERIFY(!differ(twoLosses(Mode::Train)));
    }

    void weightsInsideWrappersLearnAndAdaptedStatisticsDoNot()
    {
        const auto model = readTfjs(tfjsCase("keras2-video"));
        auto trainer =
            trainerOf(model, "keras2-video", floats({0.5, 0, 0, 0.5}, {2, 2}), {.loss = Loss::MeanSquaredError});
        trainer.step();
        std::vector<std::string> changed;
        for (const auto& each : changedWeights(model, trainer.model()))
            changed.push_back(each.name);
        std::ranges::sort(changed);
        std::vector<std::string> learntByKeras;
        for (const auto& [name, gradient] : answersOf(tfjsCase("keras2-video"), "gradient"))
            learntByKeras.push_back(name);
        QCOMPARE(changed, learntByKeras);
    }
};

QTEST_APPLESS_MAIN(TfjsTrainingTest)
#include "TfjsTrainingTest.moc"
