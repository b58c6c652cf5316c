#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "tests/cli/CommandLine.h"

#include <QJsonArray>
#include <QJsonObject>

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
        QVERIFY(outcome.errors.contains("the attribute beta"));
        const auto victim = outcome["layers"].toArray().last().toObject();
        QVERIFY(victim["max_rel"].toDouble() > 1e-3 && victim["own_error"].toDouble(1) == 0
            && victim["cosine"].toDouble(1) < 1);
        QCOMPARE(call({"diff", changed, "--against", m_cnn, "--input", m_boot, "--rtol", "100"}).status, 0);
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
