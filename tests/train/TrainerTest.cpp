#include "core/train/Trainer.h"
#include "core/backward/BackwardRun.h"
#include "core/backward/LayerFormulas.h"
#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/OnnxPatch.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <set>
#include <sstream>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

using Integers = std::vector<std::int64_t>;
using Method = OptimiserOptions::Method;

std::filesystem::path recorded(const std::string& name)
{
    return sourceFile("tests/data/training/" + name);
}

Data arrayCalled(const std::vector<NamedArray>& arrays, std::string_view name)
{
    return std::ranges::find(arrays, name, &NamedArray::name)->data;
}

Data weightOf(const Model& model, std::string_view name)
{
    return model.graph.value(model.graph.findValue(name)).constant->load();
}

/// y = Dropout(x * w) with half dropped, where x and w are 1 and the target is 0.
std::shared_ptr<const Model> dropping()
{
    return Sketch()
        .input("x", {{-1}, {1000}})
        .weight("w", Data::of(std::vector<float>(1000, 1)))
        .layer("product", "Mul", {"x", "w"})
        .layer("y", "Dropout", {"product"})
        .model({"y"});
}

const std::vector<NamedArray> onesAndZeros{
    {"x", floats(std::vector<float>(1000, 1), {1, 1000})}, {"target", floats(std::vector<float>(1000), {1, 1000})}};

} // namespace

class TrainerTest : public OnEveryBackend {
    Q_OBJECT

    Trainer trainerOf(const Model& model, const std::vector<NamedArray>& arrays, const TrainingOptions& options = {})
    {
        return {model, m_registry, m_backend, datasetOf(model.graph, arrays, "data.npz"), options};
    }

    std::shared_ptr<const Registry> m_registry = standardOperators();
    Model m_cnn = readOnnx(recorded("cnn.onnx"));
    std::vector<NamedArray> m_data = readNpz(recorded("cnn.npz"));

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void stepsAreReplayedUnlessTheyDraw()
    {
        const TrainingOptions still{.loss = Loss::MeanSquaredError, .optimiser = {.rate = 0}, .batch = 1};
        auto trainer = trainerOf(*dropping(), onesAndZeros, still);
        std::set<std::vector<double>> masks;
        for (int step = 0; step < 5; ++step) {
            trainer.step();
            masks.insert(trainer.lastChanges().begin()->second.gradient.toData().toDoubles());
        }
        QCOMPARE(masks.size(), 5U);
        QCOMPARE(trainer.replays(), 0);

        auto inEval = still;
        inEval.mode = Mode::Eval;
        trainer.setOptions(inEval);
        for (int step = 0; step < 5; ++step)
            QCOMPARE(trainer.step().loss, 1.0);
        QCOMPARE(trainer.replays(), 3);
    }

    void followsPyTorch_data()
    {
        QTest::addColumn<QJsonObject>("settings");
        const auto text = readFile(recorded("cases.json"));
        const auto cases = QJsonDocument::fromJson(QByteArrayView(asText(text)).toByteArray()).object();
        for (const auto& name : cases.keys())
            QTest::newRow(qPrintable(name)) << cases[name].toObject();
    }

    /// The answers are from tests/makers/record_training_cases.py.
    void followsPyTorch()
    {
        QFETCH(QJsonObject, settings);
        const std::string name = QTest::currentDataTag();
        const auto source = std::make_shared<const Source>(recorded(name + ".onnx"));
        const auto model = readOnnx(source);
        const auto arrays = readNpz(recorded(name + ".npz"));
        TrainingOptions options{.loss = settings["loss"] == "mse" ? Loss::MeanSquaredError : Loss::CrossEntropy,
            .optimiser = {settings["adam"].toBool() ? Method::Adam : Method::Sgd, 0.01, 0.9},
            .batch = 8,
            .shuffle = false,
            .mode = settings["mode"] == "eval" ? Mode::Eval : Mode::Train};
        for (const auto pattern : settings["freeze"].toArray())
            options.freeze.push_back(pattern.toString().toStdString());
        auto trainer = trainerOf(model, arrays, options);
        QCOMPARE(trainer.fixedBatch().has_value(), name.starts_with("class-token"));

        std::vector<double> losses(20);
        std::ranges::generate(losses, [&] { return trainer.step().loss; });
        VERIFY_NO(difference(Data::of(losses), arrayCalled(arrays, "losses"), 0, 1e-4));
        const auto finalLoss = trainer.evaluate(datasetOf(model.graph, arrays, name)).loss;
        VERIFY_NO(difference(Data::scalar(finalLoss, DType::Float32), arrayCalled(arrays, "final_loss"), 0, 1e-4));

        std::istringstream saved(patchOnnx(source, trainer.model(), true));
        const auto program =
            std::make_shared<Program>(std::make_shared<Model>(readOnnx(saved, name)), m_registry, m_cpu);
        const auto first = datasetOf(program->graph(), arrays, name).take(Integers{0}).inputs.begin()->second;
        const auto outputs = Run(program, {{program->graph().inputs[0], Tensor::from(first, *m_cpu)}}).outputs();
        VERIFY_NO(difference(outputs[0], arrayCalled(arrays, "first_output"), 0, 1e-4));
    }

    void listsAndFreezesParameters()
    {
        auto trainer = trainerOf(m_cnn, m_data, {.freeze = {"features", "!*.5.bias"}});
        QStringList list;
        for (const auto& each : trainer.parameters()) {
            const auto* mark = each.role == Parameter::Role::Statistic ? "~" : each.frozen ? "-" : "+";
            list << QString::fromStdString(mark + each.name).remove("features.");
        }
        QCOMPARE(list.join(' '),
            "-0.weight -1.weight -1.bias ~1.running_mean ~1.running_var -4.weight -5.weight +5.bias ~5.running_mean "
            "~5.running_var +fc.weight +fc.bias");
        trainer.step();
        QVERIFY(weightOf(trainer.model(), "features.5.weight") == weightOf(m_cnn, "features.5.weight"));
        QVERIFY(weightOf(trainer.model(), "features.5.bias") != weightOf(m_cnn, "features.5.bias"));

        VERIFY_REFUSED(trainer.setOptions({.freeze = {"head.*"}}), "head.*", "matches no weight", "fc.bias");
        QVERIFY(trainer.parameters()[0].frozen);
        trainer.setOptions({.freeze = {"*"}});
        VERIFY_REFUSED(trainer.step(), "every weight is frozen");
    }

    void dropsAnewInEachStepAndNotInEvalMode()
    {
        TrainingOptions options{.loss = Loss::MeanSquaredError, .optimiser = {.rate = 0}};
        auto trainer = trainerOf(*dropping(), onesAndZeros, options);
        const auto gradient = [&] { return trainer.lastChanges().begin()->second.gradient.toData(); };
        // Half of the values are 2, so the mean square is 2, give or take 0.063.
        QVERIFY(std::abs(trainer.step().loss - 2) < 0.25);
        const auto first = gradient();
        trainer.step();
        QVERIFY(gradient() != first);
        QCOMPARE(trainer.evaluate(datasetOf(dropping()->graph, onesAndZeros, "")).loss, 1.0);
        options.mode = Mode::Eval;
        trainer.setOptions(options);
        QCOMPARE(trainer.step().loss, 1.0);
    }

    void aRehearsalIsTheNextStep()
    {
        auto trainer = trainerOf(*dropping(), onesAndZeros, {.loss = Loss::MeanSquaredError, .optimiser = {.rate = 9}});
        trainer.step();
        const auto [model, batch, objective] = trainer.rehearsal();
        QCOMPARE(formulaOf(model->graph.layers.back()).forward, "\\frac{m x}{1 − p}");
        const auto& [input, values] = *batch.inputs.begin();
        Run run(std::make_shared<Program>(model, m_registry, m_backend), {{input, Tensor::from(values, *m_backend)}},
            RunOptions::inspect());
        run.advance();
        BackwardRun pass(run, objective);
        pass.finish();
        QCOMPARE(objective.valueIn(run), trainer.step().loss);
        const auto& [weight, change] = *trainer.lastChanges().begin();
        VERIFY_NO(difference(pass.gradient(weight).toData(), change.gradient.toData()));
        VERIFY_NO(difference(run.tensor(weight).toData(), change.before.toData()));
    }

    void countsRightAnswers()
    {
        const auto model = Sketch()
                               .input("x", {{-1}, {2}})
                               .weight("w", floats({1, 1}, {2}))
                               .layer("y", "Mul", {"x", "w"})
                               .model({"y"});
        const std::vector<NamedArray> arrays{
            {"pictures", floats({1, 0, 0, 1, 3, 2}, {3, 2})}, {"y", Data::of(Integers{0, 0, 0})}};
        auto trainer = trainerOf(*model, arrays, {.batch = 2});
        QCOMPARE(static_cast<float>(*trainer.evaluate(datasetOf(model->graph, arrays, "")).accuracy), 2.0F / 3);
    }

    void keepsSmallUpdatesOfHalfWeights()
    {
        const auto one = floats({1}, {1, 1}).converted(DType::Float16);
        const auto model = Sketch()
                               .input("x", {{-1}, {1}}, DType::Float16)
                               .weight("w", one)
                               .layer("y", "Mul", {"x", "w"})
                               .model({"y"});
        auto trainer = trainerOf(*model, {{"x", one}, {"target", floats({0}, {1, 1})}},
            {.loss = Loss::MeanSquaredError, .optimiser = {.rate = 5e-5}});
        for (int step = 0; step < 100; ++step)
            trainer.step();
        const auto wanted = Data::scalar(std::pow(1 - 1e-4, 100), DType::Float16).reshaped({1, 1});
        VERIFY_NO(difference(weightOf(trainer.model(), "w"), wanted, 0, 5e-4));
    }

    void stopsAtALossThatIsNotFinite()
    {
        auto trainer =
            trainerOf(*dropping(), onesAndZeros, {.loss = Loss::MeanSquaredError, .optimiser = {.rate = 1e30}});
        trainer.step();
        const auto before = weightOf(trainer.model(), "w");
        VERIFY_REFUSED(trainer.step(), "loss of step 2 is infinite", "lower the learning rate");
        QCOMPARE(trainer.stepsTaken(), 1);
        QVERIFY(weightOf(trainer.model(), "w") == before);
    }

    void namesWhatIsWrongWithTheData()
    {
        const auto x = arrayCalled(m_data, "x");
        const auto step = [&](const std::vector<NamedArray>& arrays, Loss loss = Loss::CrossEntropy) {
            return trainerOf(m_cnn, arrays, {.loss = loss}).step();
        };
        const auto labels = [](std::size_t count, float label) { return Data::of(std::vector<float>(count, label)); };
        VERIFY_REFUSED(step({{"x", x}}), "data.npz", "no array called target");
        VERIFY_REFUSED(step({{"a", x}, {"b", x}, {"target", labels(22, 0)}}), "no array for the input x", "a, b");
        VERIFY_REFUSED(step({{"x", x}, {"target", labels(21, 0)}}), "x has 22 examples, but target has 21");
        VERIFY_REFUSED(step({{"x", x}, {"target", labels(0, 0)}}), "no examples");
        VERIFY_REFUSED(step({{"x", x.reshaped({22, 6, 6, 2})}, {"target", labels(22, 0)}}), "channels first");
        VERIFY_REFUSED(step({{"x", x}, {"target", labels(22, 3)}}), "a target is 3", "from 0 to 2");
        VERIFY_REFUSED(step({{"x", x}, {"target", labels(22, 0.5)}}), "a target is 0.5");
        VERIFY_REFUSED(step({{"x", x}, {"target", labels(22, 0)}}, Loss::MeanSquaredError), "22×3", "the same shape");
        VERIFY_REFUSED(step({{"x", x}, {"target", labels(22, -100)}}), "every target is -100");
        VERIFY_REFUSED(step({{"x", x}, {"target", labels(66, 7).reshaped({22, 3})}}), "no probability", "mean squared");
        VERIFY_REFUSED(trainerOf(m_cnn, m_data, {.optimiser = {.rate = -1}}), "learning rate");
    }

    void visitsEachExampleOnceAnEpoch()
    {
        Sampler sampler(10, 4, 7);
        QCOMPARE(sampler.stepsPerEpoch(), 3);
        std::array<Integers, 2> epochs;
        for (std::int64_t step = 0; step < 6; ++step)
            std::ranges::copy(sampler.positions(step), std::back_inserter(epochs[step / 3]));
        QVERIFY(epochs[0] != epochs[1]);
        for (const auto& epoch : epochs)
            QVERIFY(std::ranges::is_permutation(epoch, Integers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
        QCOMPARE(Sampler(10, 4, {}).positions(5), (Integers{8, 9}));
    }

    void aSoftmaxCannotGiveSeveralLabels()
    {
        auto trainer = trainerOf(readOnnx(recorded("softmax.onnx")), readNpz(recorded("multi-label.npz")));
        VERIFY_REFUSED(trainer.step(), "softmax", "add up to 1");
    }

    void weightsInBranchesAreSavedApartAndLoadedAgain()
    {
        const auto source = std::make_shared<const Source>(recorded("branches.onnx"));
        const auto model = readOnnx(source);
        auto trainer = trainerOf(model, readNpz(recorded("branches.npz")), {.batch = 8});
        trainer.step();
        const auto changed = changedWeights(model, trainer.model());
        QCOMPARE(changed.size(), 12U);
        QVERIFY(std::ranges::all_of(
            changed, [](const auto& each) { return each.name.starts_with("choice/then_branch/"); }));
        const auto loaded =
            loadWeights(model, modelOfWeights(asValues(weightsOf(trainer.model())), "set", npzFormat()));
        std::istringstream saved(patchOnnx(source, loaded.model, true));
        const auto reopened = readOnnx(saved, "saved");
        QVERIFY(changedWeights(trainer.model(), reopened).empty());
        QVERIFY(reopened.graph.layer(0).captures.size() == 1);
    }

    void dropoutInASubgraphDropsAnewInEachStep()
    {
        auto model = *Sketch()
                          .input("x", {{-1}, {1000}})
                          .weight("yes", Data::scalar(1, DType::Bool))
                          .layer("chosen", "If", {"yes"})
                          .model({"chosen"});
        auto body = dropping()->graph;
        body.inputs.clear();
        auto& choice = model.graph.layers[0];
        choice.attributes["then_branch"] = std::make_shared<const Graph>(body);
        choice.captures = model.graph.inputs;
        auto trainer = trainerOf(model, onesAndZeros, {.loss = Loss::MeanSquaredError, .optimiser = {.rate = 0}});
        const auto first = trainer.step().loss;
        QVERIFY(std::abs(first - 2) < 0.25);
        QVERIFY(trainer.step().loss != first);
        QCOMPARE(trainer.evaluate(datasetOf(model.graph, onesAndZeros, "")).loss, 1.0);
    }

    void oneClassOfSigmoidsHasBinaryCrossEntropy()
    {
        const auto model = Sketch().weight("z", floats({0, 1, -2}, {1, 3})).layer("y", "Sigmoid", {"z"}).model({"y"});
        Run run(std::make_shared<Program>(model, m_registry, m_backend), {}, RunOptions::inspect());
        run.advance();
        const auto wanted = (std::log(2) + std::log1p(std::exp(-1)) + std::log1p(std::exp(-2))) / 3;
        QVERIFY(std::abs(crossEntropy(model->graph, model->graph.outputs[0], 1).valueIn(run) - wanted) < 1e-6);
    }

    void aStoredMeanAndAMaskAreFrozen()
    {
        const auto pair = floats({1, 2}, {1, 2});
        const auto model = Sketch()
                               .input("x", {{-1}, {2}})
                               .weight("mean", pair)
                               .weight("deviation", pair)
                               .weight("bias", pair)
                               .weight("mask", floats({0, -1e9}, {1, 2}))
                               .layer("centred", "Sub", {"x", "mean"})
                               .layer("scaled", "Div", {"centred", "deviation"})
                               .layer("shifted", "Add", {"scaled", "bias"})
                               .layer("y", "Add", {"shifted", "mask"})
                               .model({"y"});
        const auto parameters = parametersOf(*model);
        QCOMPARE(parameters.size(), 4U);
        for (const auto& each : parameters)
            QCOMPARE(each.frozen, each.name != "bias");
    }

    void aBatchNormThatCannotSeeTheBatchIsRefused()
    {
        const auto one = floats({1}, {1});
        const auto model = Sketch()
                               .input("x", {{1}, {1}, {2}})
                               .weight("scale", floats({2}, {1}))
                               .weight("bias", floats({3}, {1}))
                               .weight("mean", one)
                               .weight("variance", one)
                               .weight("total", Data::of(Integers{0}))
                               .layer("norm", "BatchNormalization", {"x", "scale", "bias", "mean", "variance"})
                               .layer("y", "ReduceSum", {"norm", "total"})
                               .model({"y"});
        const auto x = floats({1, 2, 3, 4}, {2, 1, 2});
        auto trainer = trainerOf(*model, {{"x", x}, {"target", x}}, {.loss = Loss::MeanSquaredError, .batch = 2});
        VERIFY_REFUSED(trainer.step(), "batches of 1", "BatchNorm");
        trainer.setOptions({.loss = Loss::MeanSquaredError, .batch = 1});
        QVERIFY(trainer.step().loss > 0);
    }
};

QTEST_APPLESS_MAIN(TrainerTest)
#include "TrainerTest.moc"
