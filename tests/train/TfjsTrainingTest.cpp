#include "core/formats/Weights.h"
#include "core/formats/tfjs/TfjsWriter.h"
#include "core/tensor/Operations.h"
#include "core/train/Trainer.h"
#include "tests/support/Backends.h"
#include "tests/support/KerasJson.h"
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

    Trainer regressionOf(
        const Model& model, const Data& x, const Data& target, double rate, Mode mode = Mode::Train) const
    {
        const std::vector<NamedArray> arrays{{"x", x}, {"target", target}};
        return {model, m_registry, m_backend, datasetOf(model.graph, arrays, "data"),
            {.loss = Loss::MeanSquaredError, .optimiser = {.rate = rate}, .batch = 4000, .mode = mode}};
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

    void dropoutActsInsideLayers_data()
    {
        QTest::addColumn<QString>("layer");
        QTest::addColumn<double>("atRest");
        QTest::addColumn<double>("dropping");
        const auto row = [](const char* name, const std::string& layer) -> QTestData& {
            return QTest::newRow(name) << QString::fromStdString(layer);
        };
        // The mean squares, where each factor is 0 or 2 and two steps of 1 come in.
        const std::string summing = "'activation': 'linear', 'use_bias': false, ";
        row("inputs", kerasLayer("SimpleRNN", "y", summing + "'dropout': 0.5")) << 4.0 << 8.0;
        row("state", kerasLayer("SimpleRNN", "y", summing + "'recurrent_dropout': 0.5")) << 4.0 << 5.0;
        row("wrapped",
            kerasLayer("TimeDistributed", "t", "'layer': " + kerasLayer("Dropout", "drop", "'rate': 0.5")) + ", "
                + kerasLayer("SimpleRNN", "y", summing + "'dropout': 0"))
            << 4.0 << 6.0;
    }

    void dropoutActsInsideLayers()
    {
        QFETCH(QString, layer);
        QFETCH(double, atRest);
        QFETCH(double, dropping);
        const auto model = layersModel(byKeras,
            {kerasLayer("InputLayer", "x", "'batch_input_shape': [null, 2, 1]"), layer.toStdString()},
            {{"y/kernel", floats({1}, {1, 1})}, {"y/recurrent_kernel", floats({1}, {1, 1})}});
        const auto x = Data::of(std::vector(8000, 1.0F), {4000, 2, 1});
        const Data zeros = Data::of(std::vector(4000, 0.0F), {4000, 1});
        QCOMPARE(regressionOf(model, x, zeros, 0, Mode::Eval).step().loss, atRest);
        // No square's deviation is above 8, so this is four standard errors.
        QVERIFY(std::abs(regressionOf(model, x, zeros, 0).step().loss - dropping) < 0.51);
    }

    void attentionDropsItsWeights()
    {
        std::map<std::string, Data> weights;
        for (const std::string part : {"query", "key", "value", "attention_output"})
            weights["y/" + part + "/kernel"] = floats({1}, {1, 1, 1});
        const auto model = layersModel(byKeras,
            {kerasLayer("InputLayer", "x", "'batch_input_shape': [null, 1, 1]"),
                kerasLayer("MultiHeadAttention", "y", "'use_bias': false, 'dropout': 0.5", {"x", "x"})},
            weights, "'input_layers': [['x', 0, 0]], 'output_layers': [['y', 0, 0]]");
        // The one weight of 1 becomes 0 or 2.
        const auto ones = Data::of(std::vector(8, 1.0F), {8, 1, 1});
        QCOMPARE(regressionOf(model, ones, ones, 0).step().loss, 1.0);
        QCOMPARE(regressionOf(model, ones, ones, 0, Mode::Eval).step().loss, 0.0);
    }

    void regularisersAndConstraintsApply()
    {
        const auto trainerWith = [&](const std::string& config) {
            const auto layer = kerasLayer("Dense", "y", "'use_bias': false, 'batch_input_shape': [null, 2], " + config);
            return regressionOf(layersModel(byKeras, {layer}, {{"y/kernel", floats({3, -4}, {2, 1})}}),
                floats({0, 0}, {1, 2}), floats({0}, {1, 1}), 0.1);
        };
        const auto kernelWith = [&](const std::string& config) {
            auto trainer = trainerWith(config);
            trainer.step();
            return valuesOf(trainer.model(), "y/kernel").reshaped({2});
        };
        const std::string penalty = "'kernel_regularizer': {'class_name': 'L1L2', 'config': {'l1': 2, 'l2': 0.5}}";
        QCOMPARE(trainerWith(penalty).step().loss, 2 * 7 + 0.5 * 25);
        VERIFY_NO(difference(kernelWith(penalty), floats({2.5, -3.4F}, {2}), 1e-6));
        VERIFY_NO(difference(kernelWith("'kernel_constraint': {'class_name': 'NonNeg'}"), floats({3, 0}, {2})));
        VERIFY_NO(difference(kernelWith("'kernel_constraint': {'class_name': 'MaxNorm', 'config': {'max_value': 2.5}}"),
            floats({1.5, -2}, {2}), 1e-6));
        VERIFY_REFUSED(
            kernelWith("'activity_regularizer': {'class_name': 'L1'}"), "y (Dense)", "activity_regularizer L1");
    }

    void augmentationIsRefusedInTrainMode()
    {
        const auto model = layersModel(byKeras,
            {kerasLayer("RandomFlip", "flip", "'batch_input_shape': [null, 1]"),
                kerasLayer("Dense", "y", "'use_bias': false")},
            {{"y/kernel", floats({3}, {1, 1})}});
        const auto one = floats({1}, {1, 1});
        VERIFY_REFUSED(regressionOf(model, one, one, 0).step(), "flip (RandomFlip)", "eval mode");
        QCOMPARE(regressionOf(model, one, one, 0, Mode::Eval).step().loss, 4.0);
    }
};

QTEST_APPLESS_MAIN(TfjsTrainingTest)
#include "TfjsTrainingTest.moc"
