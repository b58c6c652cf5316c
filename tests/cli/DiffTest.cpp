#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "tests/cli/CommandLine.h"
#include "tests/support/OnnxBytes.h"

#include <QJsonArray>
#include <QJsonObject>

#include <algorithm>
#include <ranges>

using namespace tensorscope;
using namespace tensorscope::test;

class DiffTest : public WithCommandLine {
    Q_OBJECT

    std::string m_cnn = sourceFile("resources/samples/fashion-cnn.onnx");
    std::string m_boot = sourceFile("tests/data/samples/boot.npy");

private Q_SLOTS:
    void init() { resetEnvironment(); }

    void namesTheLayerAndWhatChanged()
    {
        auto model = readOnnx(m_cnn);
        model.graph.layers[model.graph.findLayer("/stem/lrn/LRN")].attributes["beta"] = 0.1;
        const std::string changed = m_folder / "changed.onnx";
        writeOnnx(changed, model);
        const auto outcome = call({"diff", changed, "--against", m_cnn, "--input", m_boot, "--json"});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome["first_difference"], "/stem/lrn/LRN");
        QVERIFY(outcome.errors.contains("the attribute beta (0.1 against the reference's 0.75)"));
        const auto victim = outcome["layers"].toArray().last().toObject();
        QVERIFY(victim["max_rel"].toDouble() > 1e-3 && victim["own_error"].toDouble(1) == 0
            && victim["cosine"].toDouble(1) < 1);
        const auto tolerated = call({"diff", changed, "--against", m_cnn, "--input", m_boot, "--rtol", "100"});
        QCOMPARE(tolerated.status, 0);
        const auto printed = tolerated.out + tolerated.errors;
        QVERIFY(printed.contains("more than the tolerance allows") && !printed.contains("ounding"));
    }

    void saysThatAWeightIsTransposed()
    {
        using namespace proto;
        const auto saved = [&](const std::string& name, const std::vector<float>& values) -> std::string {
            return m_folder.write(name,
                model(input("x", {integer(1, 1), integer(1, 2)}) + weight(tensor("w", {2, 2}) + text(9, raw(values)))
                    + node("MatMul", {"x", "w"}, "y") + output("y")));
        };
        const auto right = saved("right.onnx", {1, 2, 3, 4});
        QVERIFY(call({"diff", saved("turned.onnx", {1, 3, 2, 4}), "--against", right})
                .errors.contains("axes 0 and 1 swapped"));
        const auto other = call({"diff", saved("other.onnx", {1, 3, 2, 5}), "--against", right});
        QVERIFY(other.errors.contains("the weight w") && !other.errors.contains("swapped"));
    }

    void aQuantiserWithoutAnOutputIsNoObstacle()
    {
        using namespace proto;
        const auto graph = input("x", {integer(1, 4)}) + node("Relu", {"x"}, "y") + output("y");
        const auto quantiser = weight(tensor("s", {}) + text(9, raw({1}))) + node("QuantizeLinear", {"y", "s"}, "");
        const std::string odd = m_folder.write("odd.onnx", model(graph + quantiser));
        QCOMPARE(call({"diff", odd, "--against", m_folder.write("plain.onnx", model(graph))}).status, 0);
    }

    void agreesWithPyTorchsDump()
    {
        const std::string dump = m_folder / "dump.npz";
        std::vector<NamedArray> arrays{{"logits", readNpy(sourceFile("tests/data/samples/fashion-cnn.logits.npy"))}};
        writeNpz(dump, arrays);
        VERIFY_NO(call({"diff", m_cnn, "--against", dump}).unlessRefusal({"dump.npz", "--input"}));
        arrays.push_back({"input", readNpy(m_boot)});
        writeNpz(dump, arrays);
        const auto outcome = call({"diff", m_cnn, "--against", dump, "--json"});
        QCOMPARE(outcome.status, 0);
        QVERIFY(outcome["first_difference"].isNull() && outcome["layers"].toArray().size() == 1);
        QVERIFY(outcome["unmatched"]["model"].toArray().size() > 5);
    }

    void halfPrecisionCostsLittleAndBlamesNoLayer()
    {
        const auto outcome = call({"diff", m_cnn, "--against", "f16", "--input", m_boot, "--json"});
        QCOMPARE(outcome.status, 0);
        for (const auto& each : outcome["layers"].toArray()) {
            const auto layer = each.toObject();
            const auto own = layer["own_error"].toDouble(1);
            const bool isProduct = QStringList{"Conv", "Gemm", "MatMul"}.contains(layer["op"].toString());
            QVERIFY2(isProduct ? own > 1e-5 && own < 2e-3 : own == 0, qPrintable(layer["name"].toString()));
        }
        QCOMPARE(call({"diff", m_cnn, "--precision", "f16", "--against", "f32", "--rtol", "1e-5"}).status, 1);
        VERIFY_NO(call({"diff", m_cnn, "--against", "f32"}).unlessRefusal({"f32", "itself"}));
    }

    void halfPrecisionsOverflowIsNamed()
    {
        auto model = readOnnx(m_cnn);
        const auto last = std::ranges::find(model.graph.layers | std::views::reverse, "Conv", &Layer::op);
        auto& weight = *model.graph.values[last->inputs[1]].constant;
        weight.load = [shape = weight.shape] { return Data::of(std::vector(elementCount(shape), 6e4F), shape); };
        const std::string loud = m_folder / "loud.onnx";
        writeOnnx(loud, model);
        const auto outcome = call({"diff", loud, "--against", "f16", "--input", m_boot, "--json"});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome["first_difference"], last->name.c_str());
        QVERIFY(outcome.errors.contains("overflows"));
        QVERIFY(call({"run", loud, "--input", m_boot, "--json"})["first_non_finite"].isNull());
        const auto run = call({"run", loud, "--input", m_boot, "--precision", "f16", "--json"});
        QCOMPARE(run["first_non_finite"], last->name.c_str());
        QCOMPARE(run["precision"], "f16");
    }

    void everyCommandTakesThePrecision()
    {
        QCOMPARE(call({"bench", m_cnn, "--runs", "1", "--precision", "f16", "--json"})["precision"], "f16");
        QCOMPARE(call({"grad", m_cnn, "--precision", "f16", "--json"})["precision"], "f16");
        VERIFY_NO(call({"grad", m_cnn, "--precision", "f16", "--check"}).unlessRefusal({"--precision f32"}));
        const std::string script = m_folder / "product.js";
        writeFile(script, "console.log(JSON.stringify(tensor([[2049]]).matmul(tensor([[1]])).toArray()));");
        QCOMPARE(call({"script", script}).out.trimmed(), "[[2049]]");
        QCOMPARE(call({"script", script, "--precision", "f16"}).out.trimmed(), "[[2048]]");
    }

    void runListsProblems()
    {
        const auto problem = call({"run", sourceFile("resources/samples/fashion-broken.onnx"), "--input", m_boot,
            "--keep", "all", "--json"})["problems"][0];
        QCOMPARE(problem["layer"], "/features/norm/Div");
        QCOMPARE(problem["severity"], "error");
    }
};

QTEST_GUILESS_MAIN(DiffTest)
#include "DiffTest.moc"
