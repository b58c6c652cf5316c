#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "tests/cli/CommandLine.h"
#include "tests/support/OnnxBytes.h"
#include "tests/support/QuantisedModel.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QXmlStreamReader>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

std::string sample(const std::string& name)
{
    return sourceFile("resources/samples/" + name);
}

std::string recorded(const std::string& name)
{
    return sourceFile("tests/data/samples/" + name + ".npy");
}

QByteArray contentsOf(const std::filesystem::path& path)
{
    return QByteArray::fromStdString(std::string(asText(readFile(path))));
}

QByteArray compact(const QJsonValue& list)
{
    return QJsonDocument(list.toArray()).toJson(QJsonDocument::Compact);
}

QJsonValue named(const QJsonValue& list, const char* name)
{
    for (const auto& entry : list.toArray()) {
        if (entry.toObject().value("name") == name)
            return entry;
    }
    return QJsonValue::Undefined;
}

/// y = op(-x), of two values.
std::string twoLayers(const std::string& op, const std::string& name)
{
    using namespace proto;
    return model(node("Neg", {"x"}, "inner", text(3, "first")) + node(op, {"inner"}, "y", text(3, name))
        + input("x", {integer(1, 2)}) + output("y"));
}

} // namespace

class CliTest : public WithCommandLine {
    Q_OBJECT

    std::string m_cnn = sample("fashion-cnn.onnx");
    std::string m_boot = recorded("boot");

private Q_SLOTS:
    void init() { resetEnvironment(); }

    void listsDevices()
    {
        const auto first = call({"devices", "--json"})["devices"][0];
        QCOMPARE(first["id"], "cpu");
        QCOMPARE(first["kind"], "cpu");
        QVERIFY(call({"devices"}).out.contains(first["name"].toString("no name").toUtf8()));
    }

    void checksRecordedCases()
    {
        using namespace proto;
        const auto array = [](const std::vector<float>& values) {
            return tensor("", {std::ssize(values)}) + text(9, raw(values));
        };
        const auto record = [&](const std::string& name, const std::string& op, int set, const std::vector<float>& y) {
            m_folder.write("cases/" + name + "/model.onnx", twoLayers(op, "second"));
            m_folder.write(fmt::format("cases/{}/test_data_set_{}/input_0.pb", name, set), array({-4, 1}));
            m_folder.write(fmt::format("cases/{}/test_data_set_{}/output_0.pb", name, set), array(y));
            return (m_folder / ("cases/" + name)).string();
        };
        const auto right = record("deep/right", "Sqrt", 0, {2, NAN});
        record("wrong", "Relu", 0, {4, 0});
        const auto wrong = record("wrong", "Relu", 1, {4, 0.25});
        const auto unknown = record("unknown", "Fancy", 0, {4, 0});
        record("shape", "Relu", 0, {4});
        record("finite", "Sqrt", 0, {2, 0});
        std::filesystem::remove(record("short", "Relu", 0, {4, 0}) + "/test_data_set_0/input_0.pb");

        const auto all = call({"check", m_folder / "cases", right, "--backend", "cpu", "--json"});
        QCOMPARE(all.status, 1);
        QCOMPARE(all["passed"], 1);
        QCOMPARE(all["failed"], 4);
        QCOMPARE(all["unsupported"], 1);
        QCOMPARE(all["cases"][5]["cause"], "test_data_set_1: y[1] is 0, not 0.25 (1 of 2 differ)");
        QVERIFY(call({"check", right}).out.startsWith("1 passed, 0 failed, 0 unsupported"));
        QCOMPARE(call({"check", wrong, "--atol", "0.3"}).status, 0);
        const auto refused = call({"check", right, unknown});
        VERIFY_NO(refused.unlessRefusal({"1 of 2", "not supported"}));
        QVERIFY(refused.out.contains("second (Fancy)"));
        VERIFY_NO(call({"check", m_folder / "nowhere"}).unlessRefusal({"nowhere", "no such folder"}));
        VERIFY_NO(call({"check", right + "/test_data_set_0"}).unlessRefusal({"model.onnx"}));
    }

    void theOperatorPageIsCurrent()
    {
        const auto tables = call({"operators", "--markdown"}).out;
        QVERIFY(tables.contains("| LSTM | all | CPU, Vulkan | yes |") && tables.contains("### com.microsoft"));
        QVERIFY2(contentsOf(sourceFile("docs/operators.md")).endsWith("-->\n" + tables),
            "Run tools/generators/update_operator_page.");
        const auto suppression = named(call({"operators", "--json"})["operators"], "NonMaxSuppression");
        QCOMPARE(suppression["on_host"], true);
        QCOMPARE(suppression["gradient"], false);
    }

    void describesAModel()
    {
        const auto info = call({"info", m_cnn, "--json"});
        QCOMPARE(info.status, 0);
        QCOMPARE(info["format"], "onnx");
        QCOMPARE(info["nodes"], 11);
        QCOMPARE(info["parameters"], 12'650);
        QCOMPARE(compact(info["unsupported"]), "[]");
        QCOMPARE(named(info["inputs"], "image")["dtype"], "float32");
        QCOMPARE(compact(info["inputs"][0]["shape"]), R"(["batch",1,28,28])");

        const auto batch = call({"info", m_cnn, "--shape", "image=4x1x28x28", "--json"});
        QCOMPARE(compact(named(batch["outputs"], "logits")["shape"]), "[4,10]");
        QVERIFY(info["flops"].toInteger() > 0 && batch["flops"].toInteger() == 4 * info["flops"].toInteger());
        QVERIFY(call({"info", "-"}, QByteArray::fromStdString(twoLayers("Abs", "last"))).out.contains("Abs"));
    }

    void countsSaturatedValues_data() { runsAndReports_data(); }
    void countsSaturatedValues()
    {
        QFETCH(QString, backend);
        if (backend == "vulkan" && call({"devices", "--json"})["devices"].toArray().size() < 2)
            QSKIP("There is no Vulkan device.");
        writeNpy(m_folder / "x.npy", floats(quantisedModelInput, {2, 3}));
        const Words run{"run", m_folder.write("quantised.onnx", quantisedModel()), "--input", m_folder / "x.npy",
            "--backend", backend.toStdString()};
        QVERIFY(call(run).out.contains("3 saturated"));
        auto withJson = run;
        withJson.emplace_back("--json");
        const auto layers = call(withJson)["layers"];
        QCOMPARE(named(layers, "quantise")["outputs"][0]["saturated"], 3);
        QCOMPARE(named(layers, "turn")["outputs"][0]["saturated"], 3);
        QVERIFY(named(layers, "weigh")["outputs"][0]["saturated"].isUndefined());
    }

    void runsAndReports_data()
    {
        QTest::addColumn<QString>("backend");
        QTest::newRow("cpu") << "cpu";
        QTest::newRow("vulkan") << "vulkan";
    }

    void runsAndReports()
    {
        QFETCH(QString, backend);
        if (backend == "vulkan" && call({"devices", "--json"})["devices"].toArray().size() < 2)
            QSKIP("There is no Vulkan device.");
        const auto report = call({"run", m_cnn, "--input", m_boot, "--backend", backend.toStdString(), "--out",
            m_folder / "out.npz", "--trace", m_folder / "trace.json", "--json"});
        QCOMPARE(report.errors, "");
        QCOMPARE(report.status, 0);
        const auto wanted = readNpy(recorded("fashion-cnn.logits"));
        const auto saved = readNpz(m_folder / "out.npz");
        QCOMPARE(saved.size(), 1U);
        QCOMPARE(saved[0].name, "logits");
        VERIFY_NO(difference(saved[0].data, wanted, 1e-5, 2e-5));

        QCOMPARE(report["backend"], backend);
        QVERIFY(
            report["device"].isString() && report["total_ms"].toDouble() > 0 && report["first_non_finite"].isNull());
        QCOMPARE(report["top"][0]["label"], "Ankle boot");
        const auto layer = named(report["layers"], "/fc/Gemm");
        QCOMPARE(layer["op"], "Gemm");
        QCOMPARE(layer["ran_on"], backend);
        QVERIFY(layer["ms"].toDouble() > 0);
        QCOMPARE(compact(named(layer["outputs"], "logits")["shape"]), "[1,10]");

        const auto events = QJsonDocument::fromJson(contentsOf(m_folder / "trace.json"))["traceEvents"];
        QCOMPARE(named(events, "/fc/Gemm")["ph"], "X");
        QCOMPARE(named(events, "/fc/Gemm")["dur"].toDouble(), 1000 * layer["ms"].toDouble());
    }

    void summarisesEveryTensor()
    {
        writeNpy(m_folder / "x.npy", floats({0, -4}, {2}));
        const auto report = call({"run", m_folder.write("log.onnx", twoLayers("Log", "last")), "--input",
            "x=" + (m_folder / "x.npy").string(), "--keep", "all", "--out", m_folder / "all.npz", "--json"});
        QCOMPARE(compact(report["layers"][0]["outputs"]),
            R"([{"dtype":"float32","inf":0,"max":4,"mean":2,"min":0,"name":"inner","nan":0,"shape":[2],"std":2,"zeros":1}])");
        QCOMPARE(report["layers"][1]["outputs"][0]["inf"], 1);
        QCOMPARE(report["first_non_finite"], "last");
        Words names;
        for (const auto& array : readNpz(m_folder / "all.npz"))
            names.push_back(array.name);
        std::ranges::sort(names);
        QCOMPARE(names, (Words{"inner", "x", "y"}));
    }

    void namesTheFirstNan()
    {
        const auto report = call({"run", sample("fashion-broken.onnx"), "--input", m_boot, "--json"});
        QCOMPARE(report.status, 0);
        QCOMPARE(report["first_non_finite"], "/features/norm/Div");
        QVERIFY(named(report["layers"], "/fc/Gemm")["outputs"][0]["mean"].isNull());
    }

    void takesPicturesArchivesAndRandomValues()
    {
        QVERIFY(call({"run", m_cnn, "--input", sample("pictures/bag.png")}).out.contains("%  Bag\n"));
        writeNpz(m_folder / "in.npz", std::array{NamedArray{"image", readNpy(m_boot).converted(DType::Float64)}});
        const auto labels = m_folder.write("labels.txt", "a\nb\nc\nd\ne\nf\ng\nh\ni\nStiefel\n");
        const auto report = call({"run", m_cnn, "--input", m_folder / "in.npz", "--labels", labels, "--json"});
        QCOMPARE(report["top"][0]["label"], "Stiefel");
        QVERIFY(call({"run", m_cnn}).out.contains("random values, seed 0"));
        const auto top = [&](const char* seed) { return call({"run", m_cnn, "--random-seed", seed, "--json"})["top"]; };
        QVERIFY(top("1") == top("1") && top("1") != top("2"));
    }

    void runsUpToAnUnknownOperator()
    {
        const std::string model = m_folder.write("odd.onnx", twoLayers("FancyNorm", "head"));
        QCOMPARE(compact(call({"info", model, "--json"})["unsupported"]), R"(["FancyNorm"])");
        QCOMPARE(call({"graph", model, "--json"})["boxes"].toArray().size(), 2);
        const auto report = call({"run", model, "--json"});
        VERIFY_NO(report.unlessRefusal({"head", "FancyNorm"}));
        QCOMPARE(report["layers"][0]["name"], "first");
    }

    void benchmarks()
    {
        std::vector<qint64> peaks;
        for (const auto* mode : {"forward", "inspect"}) {
            const auto report = call({"bench", m_cnn, "--backend", "cpu", "--mode", mode, "--runs", "3", "--json"});
            QCOMPARE(report["backend"], "cpu");
            QCOMPARE(report["mode"], mode);
            QCOMPARE(report["precision"], "f32");
            QVERIFY(
                report["device"].isString() && report["first_ms"].toDouble() > 0 && report["median_ms"].toDouble() > 0);
            QVERIFY(report["device_ms"].toDouble() > 0 && report["layers_ms"].toDouble() > 0);
            peaks.push_back(report["peak_bytes"].toInteger());
        }
        QVERIFY(0 < peaks[0] && peaks[0] < peaks[1]);
    }

    void drawsAGraphWithoutADisplay()
    {
        const auto report = call({"graph", m_cnn, "--expand", "all", "--out", m_folder / "graph.png", "--json"});
        QCOMPARE(report.errors, "");
        QVERIFY(report["load_ms"].isDouble() && report["layout_ms"].isDouble());
        const auto first = named(report["boxes"], "/stem/conv/Conv");
        const auto last = named(report["boxes"], "/fc/Gemm");
        QVERIFY(first["x"].isDouble() && first["width"].toDouble() > 0 && first["height"].toDouble() > 0);
        QVERIFY(last["y"].toDouble() > first["y"].toDouble() + first["height"].toDouble());
        QVERIFY(asText(readFile(m_folder / "graph.png")).starts_with("\x89PNG"));
    }

    void textInAModelStaysText()
    {
        const std::string model = m_folder.write("names.onnx", twoLayers("Abs", "<b>&\x1B[2J\xFF"));
        QVERIFY(call({"run", model}).out.contains("<b>& [2J"));
        QCOMPARE(call({"run", model, "--json"})["layers"][1]["name"], QString::fromUtf8("<b>&\x1B[2J\uFFFD"));

        QCOMPARE(call({"graph", model, "--out", m_folder / "graph.svg"}).status, 0);
        QXmlStreamReader svg(contentsOf(m_folder / "graph.svg"));
        QString text;
        while (!svg.atEnd())
            text += svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : "";
        QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
        QVERIFY(text.contains("<b>&"));
    }

    void refusesFilesThatAreNoModel()
    {
        const std::string cut = m_folder.write("cut.onnx", asText(readFile(m_cnn)).substr(0, 20'000));
        for (const auto* command : {"info", "run", "bench", "graph"}) {
            VERIFY_NO(call({command, m_folder / "absent.onnx"}).unlessRefusal({"absent.onnx", "no such file"}));
            VERIFY_NO(call({command, cut}).unlessRefusal({"cut.onnx", "truncated"}));
            VERIFY_NO(call({command, sample("pictures/bag.png")}).unlessRefusal({"bag.png", "not an ONNX model"}));
        }
    }

    void refusesInputsThatDoNotFit()
    {
        const auto run = [&](const char* option, const std::string& value) {
            return call({"run", m_cnn, option, value});
        };
        VERIFY_NO(
            run("--input", recorded("fashion-cnn.logits")).unlessRefusal({"logits.npy", "batch×1×28×28", "1×10"}));
        VERIFY_NO(run("--shape", "1x3x28x28").unlessRefusal({"image", "batch×1×28×28", "1×3×28×28"}));
        VERIFY_NO(run("--input", "picture=" + m_boot).unlessRefusal({"picture", "inputs are image"}));
        VERIFY_NO(run("--input", m_folder / "absent.npy").unlessRefusal({"absent.npy"}));
        VERIFY_NO(
            run("--labels", m_folder.write("one.txt", "name")).unlessRefusal({"one.txt", "names 1 class", "1×10"}));
        VERIFY_NO(run("--out", m_folder / "absent/out.npz").unlessRefusal({"absent/out.npz", "cannot write"}));
        VERIFY_NO(run("--out", m_folder / "out.npy").unlessRefusal({"out.npy", ".npz"}));
    }

    void saysWhenItsOutputIsLost()
    {
        QProcess process;
        process.setStandardOutputFile("/dev/full");
        process.start(TENSORSCOPE_CLI, {"info", QString::fromStdString(m_cnn), "--json"});
        QVERIFY(process.waitForFinished());
        QCOMPARE(process.exitCode(), 2);
        QVERIFY(process.readAllStandardError().contains("cannot write to standard output"));
    }

    void gradSavesPyTorchsGradients()
    {
        const std::string out = m_folder / "gradients.npz";
        const auto outcome = call(
            {"grad", m_cnn, "--input", recorded("boot"), "--of", "logits[0, 9]", "--out", out, "--check", "--json"});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome["steps"].toArray().size(), 11);
        QCOMPARE(outcome["steps"][0]["layer"], "/fc/Gemm");
        QCOMPARE(named(outcome["steps"][0]["gradients"], "fc.bias")["norm"].toDouble(), 1.0);
        QVERIFY(outcome["checks"].toArray().size() >= 9);
        const auto saved = readNpz(out);
        const auto wanted = readNpz(sourceFile("tests/data/samples/fashion-cnn.gradients.npz"));
        QCOMPARE(saved.size(), wanted.size());
        for (const auto& [name, data] : wanted)
            VERIFY_NO(difference(std::ranges::find(saved, name, &NamedArray::name)->data, data, 1e-3, 1e-5));
    }

    void gradTakesSeedsAndLosses()
    {
        const auto model = m_folder.write("square.onnx", twoLayers("Exp", "second"));
        const std::string array = m_folder / "array.npy";
        const std::string out = m_folder / "out.npz";
        const std::string zeros = m_folder / "zeros.npy";
        writeNpy(array, floats({2, 4}, {2}));
        writeNpy(zeros, floats({0, 0}, {2}));
        // y = exp(-x) is 1, and its slope is -1.
        const auto gradientFor = [&](const char* option, const std::string& value) {
            call({"grad", model, "--input", zeros, option, value, "--out", out});
            return readNpz(out).at(0).data;
        };
        VERIFY_NO(difference(gradientFor("--seed", "y=" + array), floats({-2, -4}, {2})));
        VERIFY_NO(difference(gradientFor("--target", array), floats({1, 3}, {2})));
        VERIFY_NO(difference(gradientFor("--label", "1"), floats({-0.5, 0.5}, {2}), 1e-6));
        VERIFY_NO(difference(gradientFor("--of", "inner[-1]"), floats({0, -1}, {2})));
        VERIFY_NO(call({"grad", m_cnn, "--seed", array}).unlessRefusal({"logits", "seed is 2", "1×10"}));
        VERIFY_NO(call({"grad", m_cnn, "--of", "logits[0, 10]"}).unlessRefusal({"logits", "axis 1", "1×10"}));
        VERIFY_NO(call({"grad", m_cnn, "--of", "logits[0, x]"}).unlessRefusal({"“x” is no position"}));
        VERIFY_NO(call({"grad", m_cnn, "--label", "Hat"}).unlessRefusal({"Hat"}));
        VERIFY_NO(call({"grad", m_folder.write("best.onnx", twoLayers("ArgMax", "best")), "--of", "y"})
                .unlessRefusal({"y", "int64"}));
    }

    void aGradientThatIsNotFiniteFailsTheCheck()
    {
        const std::string zeros = m_folder / "zeros.npy";
        writeNpy(zeros, floats({0, 0}, {2}));
        const auto outcome = call(
            {"grad", m_folder.write("root.onnx", twoLayers("Sqrt", "root")), "--input", zeros, "--check", "--json"});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome["first_non_finite"], "root");
        QCOMPARE(outcome["problems"][0]["kind"], "non_finite_gradient");
        QCOMPARE(outcome["problems"][0]["layer"], "root");
        QVERIFY(call({"grad", m_folder / "root.onnx", "--input", zeros}).out.contains("error: root: A NaN gradient"));
    }

    void explainAndBenchGoBackward()
    {
        const std::string picture = m_folder / "why.png";
        const auto outcome = call({"explain", m_cnn, "--input", sample("pictures/boot.png"), "--method", "integrated",
            "--out", picture, "--json"});
        QCOMPARE(outcome["of"], "logits[0, 9]");
        QVERIFY(std::abs(outcome["sum"].toDouble() / outcome["change"].toDouble() - 1) <= 0.01);
        QVERIFY(contentsOf(picture).startsWith("\x89PNG"));
        QCOMPARE(call({"bench", m_cnn, "--mode", "backward", "--runs", "2", "--json"})["mode"], "backward");
    }

    void refusesBadUsage()
    {
        VERIFY_NO(call({}).unlessRefusal({"--help"}));
        VERIFY_NO(call({"walk"}).unlessRefusal({"no command walk"}));
        VERIFY_NO(call({"run"}).unlessRefusal({"MODEL"}));
        VERIFY_NO(call({"run", m_cnn, "--backend", "cuda"}).unlessRefusal({"cuda", "vulkan"}));
        VERIFY_NO(call({"bench", m_cnn, "--runs", "0"}).unlessRefusal({"--runs"}));
        QCOMPARE(call({"run", "--help"}).status, 0);
    }

    void withoutVulkanOnlyAutoBecomesTheCpu()
    {
        for (const auto* name : {"VK_ICD_FILENAMES", "VK_DRIVER_FILES"})
            m_environment.insert(name, QString::fromStdString(m_folder / "no-driver.json"));
        QCOMPARE(call({"devices", "--json"})["devices"].toArray().size(), 1);
        QCOMPARE(call({"run", m_cnn, "--backend", "auto", "--json"})["backend"], "cpu");
        VERIFY_NO(call({"run", m_cnn, "--backend", "vulkan"}).unlessRefusal({"no Vulkan device", "cpu"}));
    }
};

QTEST_GUILESS_MAIN(CliTest)
#include "CliTest.moc"
