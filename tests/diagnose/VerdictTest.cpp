#include "core/diagnose/Comparison.h"
#include "core/formats/Npy.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/graph/Edits.h"
#include "core/layout/Outline.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Random.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

using Outcome = Comparison::Outcome;
using ModelPointer = std::shared_ptr<const Model>;

Data normals(const Shape& shape, int seed)
{
    return Random(seed).normals(shape, DType::Float32);
}

/// Two products with these operators between them, and those after. The tensors are called by a counter from `first`
/// on.
ModelPointer perceptron(const Sketch::Names& between, const Sketch::Names& after = {}, int first = 0)
{
    Sketch sketch;
    sketch.input("x", {{6}, {16}}).weight("a", normals({16, 16}, 1)).weight("b", normals({16, 16}, 2));
    std::string last = "x";
    const auto add = [&](const std::string& op, Sketch::Names weights) {
        weights.insert(weights.begin(), last);
        last = fmt::format("val_{}", first++);
        sketch.layer(last, op, weights);
    };
    add("MatMul", {"a"});
    for (const auto& op : between)
        add(op, {});
    add("MatMul", {"b"});
    for (const auto& op : after)
        add(op, {});
    return sketch.model({last});
}

} // namespace

class VerdictTest : public OnEveryBackend {
    Q_OBJECT

    std::shared_ptr<const Registry> m_registry = standardOperators();
    Data m_rows = normals({6, 16}, 3);

    std::shared_ptr<Program> programOf(const ModelPointer& model, const std::shared_ptr<Backend>& backend) const
    {
        return std::make_shared<Program>(model, m_registry, backend);
    }

    Reference runOf(const ModelPointer& model, const Data& input) const
    {
        return Reference::ofRun(programOf(model, m_cpu), {{model->graph.inputs.front(), Tensor::from(input, *m_cpu)}});
    }

    struct Judgement : Comparison {
        std::string verdict;
        Sketch::Names suspectNames;
    };

    Judgement judged(const ModelPointer& model, const Data& input, const Reference& reference,
        const ComparisonOptions& options = {}) const
    {
        Judgement result{compare(programOf(model, m_backend),
            {{model->graph.inputs.front(), Tensor::from(input, *m_backend)}}, reference, options)};
        result.verdict = verdictOf(result, model->graph, Outline(model->graph));
        for (const auto id : result.suspects())
            result.suspectNames.push_back(model->graph.layer(id).name);
        return result;
    }

    Judgement judged(const ModelPointer& model, const ModelPointer& other, const ComparisonOptions& options = {}) const
    {
        return judged(model, m_rows, runOf(other, m_rows), options);
    }

private Q_SLOTS:
    static void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void countersThatAreOutOfStepMisleadNothing()
    {
        const auto result = judged(perceptron({"Tanh"}, {"Softmax"}), perceptron({"Tanh"}, {"Softmax"}, 1));
        QCOMPARE(result.outcome(), Outcome::Same);
        QCOMPARE(result.findings.size(), 4U);
    }

    void aMissingLastLayerDiffers()
    {
        const auto result = judged(perceptron({"Tanh"}), perceptron({"Tanh"}, {"Softmax"}));
        QCOMPARE(result.suspectNames, Sketch::Names{"val_2"});
        QCOMPARE(
            result.culprit()->cause, "The model ends too early: it gives what the reference has before its Softmax.");
    }

    void aMissingInnerLayerLeavesBothItsSidesInDoubt()
    {
        const auto result = judged(perceptron({}), perceptron({"Relu"}));
        QCOMPARE(result.suspectNames, Sketch::Names({"val_0", "val_1"}));
        QVERIFY2(result.verdict.find("The reference has Relu after it") != std::string::npos, result.verdict.c_str());
    }

    void anOutputOfAnotherShapeDiffers()
    {
        QCOMPARE(judged(perceptron({}, {"Transpose"}), perceptron({})).outcome(), Outcome::Differs);
    }

    void aQuantisedOutputOfAnotherSizeDiffers()
    {
        const auto tiled = Sketch()
                               .input("x", {{6}, {16}})
                               .weight("scale", Data::scalar(0.01, DType::Float32))
                               .weight("zero", Data::scalar(0, DType::Int8))
                               .weight("repeats", Data::of(std::vector<std::int64_t>{1024, 1}))
                               .layer("t", "Tanh", {"x"})
                               .layer("q", "QuantizeLinear", {"t", "scale", "zero"})
                               .layer("d", "DequantizeLinear", {"q", "scale", "zero"})
                               .layer("y", "Tile", {"d", "repeats"})
                               .model({"y"});
        const auto result = judged(tiled, Sketch().input("x", {{6}, {16}}).layer("y", "Cos", {"x"}).model({"y"}));
        QCOMPARE(result.outcome(), Outcome::Differs);
        QVERIFY2(result.verdict.find("and the reference 6×16") != std::string::npos, result.verdict.c_str());
    }

    void largeValuesOfBothSignsAreNoMask()
    {
        const auto adding = [](float number) {
            return Sketch()
                .input("x", {{4}})
                .weight("c", floats({30'000, 0, 0, number}, {4}))
                .layer("y", "Add", {"x", "c"})
                .model({"y"});
        };
        const auto x = floats({0.25F, 0.5F, 0.75F, 1.5F}, {4});
        QCOMPARE(judged(adding(-20'000), x, runOf(adding(-50'000), x)).outcome(), Outcome::Differs);
    }

    void anOutputThatOnlyAMaskWouldExcuseIsUndecided()
    {
        const auto adding = [](float number) {
            return Sketch()
                .input("x", {{4}})
                .weight("c", floats({0, 0, 0, number}, {4}))
                .layer("y", "Add", {"x", "c"})
                .model({"y"});
        };
        const auto x = floats({0.25F, 0.5F, 0.75F, 1.5F}, {4});
        QCOMPARE(judged(adding(-10'000), x, runOf(adding(-50'000), x)).outcome(), Outcome::Undecided);
        QCOMPARE(judged(adding(-10'000), x, runOf(adding(-10'000), x)).outcome(), Outcome::Same);
    }

    void anInputWithoutANamesakeTakesNoOtherOnesPlace()
    {
        const auto graph = Sketch().input("b").input("mask").input("a").layer("y", "Sub", {"a", "b"}).graph({"y"});
        const auto other = Sketch().input("a").input("b").layer("y", "Sub", {"a", "b"}).graph({"y"});
        Feeds feeds;
        for (const auto id : graph.inputs)
            feeds[id] = Tensor::from(m_rows, *m_cpu);
        const std::map<ValueId, ValueId> wanted{{graph.inputs[0], other.inputs[1]}, {graph.inputs[2], other.inputs[0]}};
        QVERIFY(inputsInOther(graph, feeds, other) == wanted);
    }

    void aFaultAmongUnmatchedLayersHasARegionAndNoCause()
    {
        const auto result = judged(perceptron({"Tanh", "Sin", "Erf", "Softsign"}), perceptron({"Tanh", "Atan"}));
        QCOMPARE(result.suspectNames, Sketch::Names({"val_2", "val_3", "val_4"}));
        QCOMPARE(result.culprit()->cause, "");
    }

    void anAttributeThatChangesNothingIsNoCause()
    {
        auto model = std::make_shared<Model>(*perceptron({"Softmax"}));
        model->graph.layers[1].attributes["axis"] = std::int64_t{1};
        QCOMPARE(judged(model, perceptron({"Softmax"})).outcome(), Outcome::Same);
        replaceConstants(model->graph, {{model->graph.findValue("b"), constantOf(normals({16, 16}, 9))}});
        QCOMPARE(judged(model, perceptron({"Softmax"})).culprit()->cause, "The models differ there in the weight b.");
    }

    void anApproximateGeluIsMoreThanRounding()
    {
        auto model = std::make_shared<Model>(*perceptron({"Gelu"}));
        model->graph.layers[1].attributes["approximate"] = std::string("tanh");
        const auto result = judged(model, perceptron({"Gelu"}));
        QCOMPARE(result.suspectNames, Sketch::Names{"val_1"});
        QVERIFY(result.culprit()->own.maxRelative() < 1e-4);
    }

    void agreementInNansIsUndecided()
    {
        const auto result = judged(perceptron({"Log"}), perceptron({"Log"}));
        QCOMPARE(result.outcome(), Outcome::Undecided);
        QVERIFY2(result.verdict.find("not finite") != std::string::npos, result.verdict.c_str());
    }

    void inputsAreComparedFirst()
    {
        const auto model = Sketch().input("x", {{1}, {3}, {8}, {8}}).layer("y", "Tanh", {"x"}).model({"y"});
        const auto x = Tensor::from(normals({1, 3, 8, 8}, 4), *m_cpu);
        const std::vector<NamedArray> arrays{
            {"x", x.toData()}, {"y", runOf(model, x.toData()).tensors[model->graph.outputs[0]].toData()}};
        const auto differenceOf = [&](const Tensor& given) {
            const auto result = judged(model, given.toData(), Reference::ofArrays("dump", arrays, *m_cpu));
            return result.outcome() == Outcome::Differs && result.firstDifference() == noLayer
                ? result.inputDifferences.at(0)
                : "";
        };
        QCOMPARE(differenceOf(x * 255), "The input x is the reference's times 255.");
        QCOMPARE(differenceOf(x * Tensor::from(floats({2, 3, 4}, {3, 1, 1}), *m_cpu) + 1),
            "The input x is the reference's times (2, 3, 4) plus (1, 1, 1) by channel.");
        QCOMPARE(differenceOf(take(x, 2 - arange(3, DType::Int64, *m_cpu), 1)),
            "The input x is the reference's with its channels reversed, as BGR is to RGB.");
        QCOMPARE(differenceOf(transpose(x)), "The input x is the reference's transposed.");
        QCOMPARE(differenceOf(x), "");
    }

    void gradientsPartWhereTheValuesDoNot()
    {
        const auto smooth = perceptron({"Tanh"});
        const auto healthy = judged(smooth, perceptron({"Tanh"}, {}, 5), {.gradients = true});
        QCOMPARE(healthy.outcome(), Outcome::Same);
        QCOMPARE(healthy.gradients.size(), 3U);

        const auto best = Sketch().input("x", {{6}, {16}}).layer("y", "ArgMax", {"x"}).model({"y"});
        QCOMPARE(judged(best, best).outcome(), Outcome::Same);
        QCOMPARE(judged(best, best, {.gradients = true}).outcome(), Outcome::Undecided);

        // A dump whose input's gradient is that of another function.
        const auto model = Sketch().input("x", {{6}, {16}}).layer("y", "Exp", {"x"}).model({"y"});
        const auto y = runOf(model, m_rows).tensors[model->graph.outputs[0]];
        const auto seed = Tensor::from(normals({6, 16}, 5), *m_cpu);
        const auto against = [&](const Tensor& gradient) {
            const std::vector<NamedArray> arrays{
                {"x", m_rows}, {"y", y.toData()}, {"y.grad", seed.toData()}, {"x.grad", gradient.toData()}};
            return judged(model, m_rows, Reference::ofArrays("dump", arrays, *m_cpu));
        };
        QCOMPARE(against(seed * y).outcome(), Outcome::Same);
        QCOMPARE(against(seed).suspectNames, Sketch::Names{"y"});
        VERIFY_REFUSED(against(narrow(seed, 0, 0, 2)), "dump", "x.grad is 2×16");
    }

    void quantisedLayersAreRankedAndSaturationIsShown()
    {
        const auto modelIn = [](const char* file) { return std::make_shared<const Model>(readOnnx(sourceFile(file))); };
        const auto [quantised, original] = std::pair(
            modelIn("tests/data/samples/fashion-cnn.qdq.onnx"), modelIn("resources/samples/fashion-cnn.onnx"));
        const auto boot = readNpy(sourceFile("tests/data/samples/boot.npy"));
        const auto calibrated = judged(quantised, boot, runOf(original, boot));
        QCOMPARE(calibrated.outcome(), Outcome::Same);
        QVERIFY(calibrated.costs.size() >= 4 && calibrated.costs.back().atOutput);
        QVERIFY(std::ranges::is_sorted(calibrated.costs, std::greater(), &QuantisationCost::atOutput));

        const auto bright = (Tensor::from(boot, *m_cpu) * 4).toData();
        const auto saturated = judged(quantised, bright, runOf(original, bright));
        QCOMPARE(saturated.outcome(), Outcome::Differs);
        QVERIFY(std::ranges::count(saturated.clippings, quantised->graph.inputs.front(), &Clipping::value) == 1);
    }
};

QTEST_GUILESS_MAIN(VerdictTest)
#include "VerdictTest.moc"
