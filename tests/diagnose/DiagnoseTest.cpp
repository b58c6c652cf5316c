#include "core/diagnose/Comparison.h"
#include "core/diagnose/Problems.h"
#include "core/formats/Npy.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/graph/Edits.h"
#include "core/tensor/Operations.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/KerasJson.h"
#include "tests/support/Sketch.h"

#include <fmt/ranges.h>

#include <random>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

constexpr auto cnn = "resources/samples/fashion-cnn.onnx";
constexpr auto transformer = "resources/samples/fashion-transformer.onnx";
constexpr auto qdq = "tests/data/samples/fashion-cnn.qdq.onnx";
constexpr auto qlinear = "tests/data/samples/fashion-cnn.qlinear.onnx";
constexpr float infinity = std::numeric_limits<float>::infinity();

Model modelIn(const char* file)
{
    return readOnnx(sourceFile(file));
}

void changeConstant(Model& model, ValueId id, const std::function<void(std::vector<double>&)>& change)
{
    const auto data = model.graph.value(id).constant->load();
    auto numbers = data.toDoubles();
    change(numbers);
    replaceConstants(model.graph, {{id, constantOf(Data::of(numbers, data.shape()).converted(data.dtype()))}});
}

/// The matrices and kernels that one layer alone reads.
std::vector<ValueId> ownWeights(const Graph& graph)
{
    std::vector<ValueId> weights;
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        const auto& value = graph.value(id);
        if (value.constant && value.constant->shape.size() >= 2 && value.consumers.size() == 1
            && !graph.layer(value.consumers[0]).isConstant)
            weights.push_back(id);
    }
    return weights;
}

} // namespace

class DiagnoseTest : public OnEveryBackend {
    Q_OBJECT

    std::shared_ptr<const Registry> m_registry = standardOperators();
    Data m_boot = readNpy(sourceFile("tests/data/samples/boot.npy"));

    std::shared_ptr<Program> programOf(const Model& model, const std::shared_ptr<Backend>& backend) const
    {
        return std::make_shared<Program>(std::make_shared<Model>(model), m_registry, backend);
    }

    static Feeds feedsOf(const Model& model, const Data& input, Backend& backend)
    {
        return {{model.graph.inputs.front(), Tensor::from(input, backend)}};
    }

    /// References are always from the CPU.
    Reference referenceOf(const Model& model) const
    {
        return Reference::ofRun(programOf(model, m_cpu), feedsOf(model, m_boot, *m_cpu));
    }

    Comparison comparison(const Model& model, const Reference& reference) const
    {
        return compare(programOf(model, m_backend), feedsOf(model, m_boot, *m_backend), reference);
    }

    /// Every layer that differs by itself.
    std::string blamed(const Model& model, const Reference& reference) const
    {
        std::vector<std::string> names;
        for (const auto& finding : comparison(model, reference).findings) {
            if (finding.differs)
                names.push_back(model.graph.layer(finding.match.layer).name);
        }
        return fmt::format("{}", fmt::join(names, ", "));
    }

    std::vector<Problem> problemsIn(const Model& model, const Data& input) const
    {
        Run run(programOf(model, m_backend), feedsOf(model, input, *m_backend), RunOptions::inspect());
        run.outputs();
        return problemsOf(model, run.record(), [&](ValueId id) { return run.tensor(id); });
    }

    /// "kind at tensor", for each that is at least so grave.
    std::string report(
        const Model& model, const Data& input, Problem::Severity least = Problem::Severity::Warning) const
    {
        std::vector<std::string> lines;
        for (const auto& problem : problemsIn(model, input)) {
            if (problem.severity <= least)
                lines.push_back(fmt::format("{} at {}", nameOf(problem.kind), model.graph.value(problem.value).name));
        }
        return fmt::format("{}", fmt::join(lines, ", "));
    }

private Q_SLOTS:
    static void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void healthyModelsRaiseNoAlarm()
    {
        for (const auto* file : {cnn, transformer, qdq, qlinear, "resources/samples/fashion-vae.onnx"}) {
            QCOMPARE(blamed(modelIn(file), referenceOf(modelIn(file))), "");
            QCOMPARE(report(modelIn(file), m_boot), "");
        }
        for (const auto* file : {qdq, qlinear}) {
            QVERIFY(comparison(modelIn(file), referenceOf(modelIn(cnn))).findings.size() >= 6);
            QCOMPARE(blamed(modelIn(file), referenceOf(modelIn(cnn))), "");
            QCOMPARE(blamed(modelIn(cnn), referenceOf(modelIn(file))), "");
        }
    }

    void blamesAChangedWeightAndNoneOfItsVictims()
    {
        std::mt19937 random(1);
        for (const auto* file : {cnn, transformer, qdq, qlinear}) {
            const auto reference = referenceOf(modelIn(file));
            for (int round = 0; round < 4; ++round) {
                auto model = modelIn(file);
                const auto weights = ownWeights(model.graph);
                const auto weight = weights[random() % weights.size()];
                changeConstant(model, weight, [&](auto& numbers) {
                    for (auto i = random() % 8; i < numbers.size(); i += 8)
                        numbers[i] = -numbers[i];
                });
                QCOMPARE(blamed(model, reference), model.graph.layer(model.graph.value(weight).consumers[0]).name);
                QCOMPARE(comparison(model, reference).culprit()->cause,
                    "The models differ there in the weight " + model.graph.value(weight).name + '.');
            }
        }
    }

    void blamesAWrongEpsilonWhateverTheNames()
    {
        const auto reference = referenceOf(modelIn(transformer));
        int tried = 0;
        for (LayerId id = 0; id < std::ssize(reference.graph().layers); ++id) {
            if (reference.graph().layer(id).op != "LayerNormalization")
                continue;
            auto model = modelIn(transformer);
            model.graph.layers[id].attributes["epsilon"] = 1e-2;
            for (auto& value : model.graph.values)
                value.name = fmt::format("t{}", &value - model.graph.values.data());
            QCOMPARE(blamed(model, reference), model.graph.layer(id).name);
            ++tried;
        }
        QVERIFY(tried >= 4);
    }

    void blamesABadScaleAgainstTheFloatModel()
    {
        auto model = modelIn(qlinear);
        const auto layer = *std::ranges::find(model.graph.layers, "QLinearConv", &Layer::op);
        changeConstant(model, layer.inputs[4], [](auto& numbers) { numbers[0] *= 2; });
        QCOMPARE(blamed(model, referenceOf(modelIn(cnn))), layer.name);
    }

    void matchesADumpByModuleAndLayout()
    {
        auto model = modelIn(cnn);
        const auto healthy = referenceOf(model);
        const auto dumped = [&](const char* layer) {
            return healthy.tensors[model.graph.layer(model.graph.findLayer(layer)).outputs[0]];
        };
        const std::vector<NamedArray> arrays{{"stem.conv", moveAxis(dumped("/stem/conv/Conv"), 1, -1).toData()},
            {"anonymous", dumped("/stem/lrn/LRN").toData()}, {"block.conv1", dumped("/block/conv1/Conv").toData()},
            {"stray", floats({1}, {1})}};
        const auto reference = Reference::ofArrays("dump", arrays, *m_cpu);
        const auto clean = comparison(model, reference);
        QCOMPARE(clean.findings.size(), 3);
        QVERIFY(clean.findings[0].match.isRearranged && clean.findings[1].match.basis == Match::Basis::Values
            && clean.culprit() == nullptr);
        QCOMPARE(clean.unmatchedInReference, std::vector<std::string>{"stray"});
        changeConstant(
            model, model.graph.findValue("block.conv1.weight"), [](auto& numbers) { std::ranges::reverse(numbers); });
        QCOMPARE(blamed(model, reference), "/block/conv1/Conv");
        QCOMPARE(comparison(model, Reference::ofArrays("dump", std::span(arrays).last(1), *m_cpu)).outcome(),
            Comparison::Outcome::Undecided);
    }

    void measuresDiscrepancies()
    {
        const auto apart = discrepancyOf(floats({3, 0, -infinity}, {3}), floats({3, 4, -infinity}, {3}));
        QCOMPARE(std::vector({apart.maxAbsolute, apart.maxRelative(), apart.cosine, apart.ofNorm}),
            std::vector({4.0, 1.0, 0.6, 0.8}));
        QCOMPARE(apart.worstCell, 1);
        QVERIFY(std::isinf(discrepancyOf(floats({std::nanf("")}, {1}), floats({1}, {1})).maxAbsolute));
    }

    void findsAPlantedOverflow()
    {
        std::mt19937 random(2);
        for (const auto* file : {cnn, cnn, transformer, transformer}) {
            auto model = modelIn(file);
            auto weights = ownWeights(model.graph);
            std::erase_if(weights, [&](ValueId id) { return !model.graph.value(id).name.ends_with("weight"); });
            const auto weight = weights[random() % weights.size()];
            changeConstant(model, weight, [](auto& numbers) {
                std::ranges::transform(numbers, numbers.begin(), [](double w) { return std::copysign(3e38, w); });
            });
            const auto& layer = model.graph.layer(model.graph.value(weight).consumers[0]);
            QCOMPARE(problemsIn(model, m_boot).at(0).value, layer.outputs[0]);
            QCOMPARE(blamed(model, referenceOf(modelIn(file))), layer.name);
        }
    }

    void namesTheCellsThatMadeANan()
    {
        const auto model = Sketch()
                               .input("x", {{2}, {2}})
                               .weight("w", floats({1, 0}, {2}))
                               .layer("q", "Div", {"x", "w"})
                               .layer("y", "Neg", {"q"})
                               .model({"y"});
        const auto problem = problemsIn(*model, floats({1, 0, 2, 0}, {2, 2})).at(0);
        QCOMPARE(problem.cell, 1);
        QCOMPARE(problem.detail,
            "The cell [0, 1] = NaN is the Div of x[0, 1] = 0 and w[1] = 0. It spreads through 1 more layer, and "
            "reaches an output.");
        QCOMPARE(problem.path, std::vector{model->graph.findLayer("y")});
    }

    void masksAreNotTheCause()
    {
        const auto attention = [](const std::vector<float>& mask) {
            return *Sketch()
                        .input("x", {{2}})
                        .weight("mask", floats(mask, {2}))
                        .layer("masked", "Add", {"x", "mask"})
                        .layer("shares", "Softmax", {"masked"})
                        .layer("y", "Neg", {"shares"})
                        .model({"y"});
        };
        const auto x = floats({1, 2}, {2});
        QCOMPARE(report(attention({0, -infinity}), x, Problem::Severity::Note), "");
        QCOMPARE(report(attention({0, -1e9}), x, Problem::Severity::Note), "");
        QCOMPARE(report(attention({-infinity, -infinity}), x), "non_finite at shares");
        QCOMPARE(report(attention({0, 3e38}), floats({1, 3e38}, {2})), "non_finite at masked");
    }

    void findsTheActivationsBuiltIntoKerasLayers()
    {
        // Of the two channels, the first gets −50 everywhere and the second 50.
        const auto findings = [&](const std::string& kind, const std::string& config, const Shape& kernel) {
            const auto model = layersModel(byKeras,
                {kerasLayer(kind, "y", "'batch_input_shape': [null, 4, 4, 1], 'use_bias': false, " + config)},
                {{"y/kernel", floats({-50, 50}, kernel)}});
            std::vector<std::string> lines;
            for (const auto& problem : problemsIn(model, floats(std::vector(16, 1.0F), {1, 4, 4, 1})))
                lines.push_back(problem.title);
            return fmt::format("{}", fmt::join(lines, ", "));
        };
        QCOMPARE(findings("Dense", "'units': 2, 'activation': 'tanh'", {1, 2}), "100% of it is saturated");
        QCOMPARE(findings("Dense", "'units': 2, 'activation': 'relu'", {1, 2}), "1 of 2 channels are dead");
        QCOMPARE(findings("Dense", "'units': 2, 'activation': 'linear'", {1, 2}), "");
        QCOMPARE(findings("Conv2D", "'filters': 2, 'kernel_size': [1, 1], 'activation': 'tanh'", {1, 1, 1, 2}),
            "100% of it is saturated");
        QCOMPARE(findings("Conv2DTranspose", "'filters': 2, 'kernel_size': [1, 1], 'activation': 'relu'", {1, 1, 2, 1}),
            "1 of 2 channels are dead");
    }

    void findsDeadFlatSaturatedAndLargeTensors()
    {
        const auto constant = [](double value) {
            return Data::of(std::vector(64, static_cast<float>(value)), {1, 2, 4, 8});
        };
        const auto after = [](const char* op) {
            return *Sketch().input("x", {{1}, {2}, {4}, {8}}).layer("y", op, {"x"}).model({"y"});
        };
        const auto ramp =
            (Tensor::from(constant(20), *m_cpu) + reshape(arange(64, DType::Float32, *m_cpu), {1, 2, 4, 8}) / 8)
                .toData();
        const auto negated = (-Tensor::from(ramp, *m_cpu)).toData();
        QCOMPARE(report(after("Relu"), negated), "constant_output at y, dead_channels at y");
        QCOMPARE(report(after("Sigmoid"), negated, Problem::Severity::Note), "saturation at y");
        QCOMPARE(report(after("Exp"), ramp, Problem::Severity::Note), "float16_overflow at y");
        QCOMPARE(report(after("Relu"), ramp, Problem::Severity::Note), "");
    }

    void noticesAnInputOfTheWrongRange()
    {
        const auto one = floats({1}, {1});
        const auto model = Sketch()
                               .input("x", {{1}, {1}, {2}})
                               .weight("one", one)
                               .weight("zero", floats({0}, {1}))
                               .layer("y", "BatchNormalization", {"x", "one", "zero", "zero", "one"})
                               .model({"y"});
        QCOMPARE(report(*model, floats({0.5, -1}, {1, 1, 2})), "");
        QCOMPARE(report(*model, floats({30, 255}, {1, 1, 2})), "input_range at x");
    }
};

QTEST_GUILESS_MAIN(DiagnoseTest)
#include "DiagnoseTest.moc"
