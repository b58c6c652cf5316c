// What must hold on every backend.
#include "app/script/Lesson.h"
#include "core/backward/BackwardRun.h"
#include "core/formats/Npy.h"
#include "tests/script/Scripts.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

QString projectText(const std::string& path)
{
    return readScriptText(toQt(sourceFile(path).string()));
}

QStringList stated(const QString& code)
{
    QStringList lines;
    for (const auto& match : QRegularExpression("(?://|#) → (.*)").globalMatch(code))
        lines.push_back(match.captured(1).simplified());
    return lines;
}

} // namespace

class ScriptTest : public WithScripts {
    Q_OBJECT

    /// A gradient as the window finds it: from the trace's graph, without the script.
    std::vector<double> gradientInGraph(Outcome outcome, const std::string& name)
    {
        if (!outcome.graph || outcome.loss == noValue)
            fail("there is no graph with a loss: {}", outcome.error.toStdString());
        auto& backend = m_host.backend(m_backend);
        const auto model = std::make_shared<Model>(std::move(outcome.graph->model));
        Feeds feeds;
        for (const auto& [id, data] : outcome.graph->inputs)
            feeds[id] = Tensor::from(data, backend);
        Run run(std::make_shared<Program>(model, m_host.registry(), backend.shared_from_this()), feeds,
            RunOptions::inspect());
        run.outputs();
        BackwardRun pass(run, sumOf(model->graph, outcome.loss, false));
        pass.finish();
        return pass.gradient(tensorNamed(model->graph, name)).toData().toDoubles();
    }

private Q_SLOTS:
    static void initTestCase_data()
    {
        QTest::addColumn<QString>("backend");
        QTest::newRow("cpu") << "cpu";
        QTest::newRow("vulkan") << "vulkan";
    }

    void init()
    {
        QFETCH_GLOBAL(QString, backend);
        if (backend == "vulkan" && Devices(1).list().size() < 2)
            QSKIP("There is no Vulkan device.");
        m_backend = backend.toStdString();
        QCOMPARE(say("console.log(ones([2]).add(1).backend)"), backend);
    }

    void agreesWithPyTorch()
    {
        const auto said = say("const cases = " + projectText("tests/data/script/cases.json") + ";\n"
            + projectText("tests/data/script/cases.js"));
        VERIFY_HAS(said, QRegularExpression(R"(^(\d\d\d) of \1 cases pass$)"));
    }

    void manualsExamplesPrintWhatTheyState()
    {
        int examples = 0;
        for (const auto& block :
            QRegularExpression("```(js|formula)\n(.*?)```", QRegularExpression::DotMatchesEverythingOption)
                .globalMatch(projectText("docs/scripting.md"))) {
            const bool isFormula = block.captured(1) == "formula";
            Script script(m_host);
            QCOMPARE(
                script.run(requestFor(block.captured(2), isFormula ? Language::Formula : Language::JavaScript)).error,
                "");
            if (isFormula)
                script.evaluate("__formula.print()");
            QStringList lines;
            for (const auto& line : script.report().console)
                lines.push_back(line.text.simplified());
            QCOMPARE(lines, stated(block.captured(2)));
            ++examples;
        }
        QVERIFY(examples >= 10);
    }

    void runsTheCorpusOfCandleScripts()
    {
        const auto corpus = sourceFile("../shared/corpus/candle");
        if (!std::filesystem::exists(corpus))
            QSKIP("There is no ../shared/corpus/candle.");
        for (const auto& folder : std::filesystem::directory_iterator(corpus)) {
            if (!folder.is_directory())
                continue;
            const Scratch copy;
            std::filesystem::copy(folder, copy / "", std::filesystem::copy_options::recursive);
            const auto textOf = [&](const QString& name) {
                return readScriptText(toQt((copy / name.toStdString()).string()));
            };
            const auto about = QJsonDocument::fromJson(textOf("case.json").toUtf8()).object();
            auto request = requestFor(textOf(about["script"].toString()));
            request.folder = toQt((copy / "").string());
            QCOMPARE(Script(m_host).run(request).error, "");
            for (const auto& [file, expected] : about["outputs"].toObject().toVariantMap().toStdMap())
                VERIFY_NO(difference(
                    readNpy(copy / file.toStdString()), readNpy(copy / expected.toString().toStdString()), 1e-4, 1e-5));
        }
    }

    void loadsCandleFoldersByName()
    {
        const std::vector<float> weights{1, 2, 3, 4, 10, 20};
        m_folder.write("m/0.bin", {reinterpret_cast<const char*>(weights.data()), 24});
        m_folder.write("m/model.json", R"({"chunksize": 20480, "chunks": 1, "layers": {"fc": {
            "weight": {"size": [2, 2], "start": 0, "end": 4}, "bias": {"size": [2], "start": 4, "end": 6}}}})");
        const QString script = R"(import {Model, Linear as Dense, Loader, Tensor} from "./candle.js";
            class Net extends Model { constructor() { super(); ["%1"].forEach(name => { this[name] = new Dense(%2, 2); }); } }
            const net = new Net(), loader = new Loader("m");
            loader.load(net, () => console.log(net.fc.forward(x).T, loader.percent, loader.finished));
            const x = Tensor.fromArray([[1, 1]]);)";
        QCOMPARE(say(script.arg("fc", "2")), "[13, 27] 1 true");
        VERIFY_HAS(
            say(script.arg("dense", "2")), "file: fc.weight (2×2), fc.bias (2). Only in the model: dense.weight (2×2)");
        QCOMPARE(say(script.arg("fc", "3")), "4: fc.weight is 2×2 in m, but 2×3 in the model");
    }

    void graphsGoBackwardWithoutTheScript()
    {
        const QString x = "const x = tensor([1, 2]).requiresGrad();\n";
        using Numbers = std::vector<double>;
        QCOMPARE(gradientInGraph(run(x + "x.mul(x.detach()).backward()"), "x"), Numbers({1, 2}));
        // d/dx of 3x² is 6x.
        QCOMPARE(gradientInGraph(run(x + "x.mul(x).mul(x).backward().wrt(x).backward()"), "x"), Numbers({6, 12}));
        // The rule is not the true one, and it is the rule that counts.
        const auto own = x
            + "const k = tensor(5);\n"
              "const f = withGradient('f', (a, b) => a.add(b), (dy, y, a, b) => [dy.mul(y).mul(k), null]);\n"
              "console.log(f(x, x.mul(2)).mul(2).backward().wrt(x))";
        QCOMPARE(say(own), "float32 2 [30, 60]");
        QCOMPARE(gradientInGraph(run(own), "x"), Numbers({30, 60}));
    }

    void aRuleThatReadsItsGradientIsNotFrozenIntoTheGraph()
    {
        const QString script = "const x = tensor([1, 2]).requiresGrad();\n"
                               "const clipped = withGradient('clipped', a => a, dy => dy.div(%1));\n"
                               "console.log(clipped(x).mul([3, 4]).backward().wrt(x))";
        QCOMPARE(say(script.arg("dy.norm().item()")), "float32 2 [0.6, 0.8]");
        VERIFY_REFUSED(gradientInGraph(run(script.arg("dy.norm().item()")), "x"), "takes numbers out of dy");
        QVERIFY(std::abs(gradientInGraph(run(script.arg("dy.norm()")), "x").at(0) - 0.6) < 1e-6);
    }

    void penalisesAGradientThroughALayersWeights()
    {
        // ∂y/∂x is w, so the penalty is Σ w², whose gradient is 2w.
        const QString script =
            "const fc = new Linear(2, 1); fc.weight.assign([[3, 4]]);\n"
            "const x = ones([1, 2]).requiresGrad();\n"
            "console.log(fc.forward(x).backward().wrt(x).square().sum().backward().wrt(fc.weight).T)";
        QCOMPARE(say(script), "[6, 8]");
        QCOMPARE(gradientInGraph(run(script), "fc.weight"), std::vector<double>({6, 8}));
    }

    void gradientsCrossBackends()
    {
        QCOMPARE(say("const x = tensor([3]).to('cpu').requiresGrad();\n"
                     "const g = x.to('"
                     + toQt(m_backend)
                     + "').square().backward().wrt(x);\n"
                       "console.log(g.item(), g.backend)"),
            "6 cpu");
    }

    void callsModelsAsPyTorchDoes()
    {
        std::filesystem::copy_file(sourceFile("tests/data/samples/boot.npy"), m_folder / "boot.npy",
            std::filesystem::copy_options::overwrite_existing);
        QCOMPARE(say("const net = loadModel('sample:fashion-transformer.onnx'), x = load('boot.npy');\n"
                     "save('direct.npy', net.forward(x));\n"
                     "save('twice.onnx', net.forward(x).add(net.forward(x)).div(2), {inputs: x});\n"
                     "save('again.npy', loadModel('twice.onnx').forward(x))"),
            "");
        const auto expected = readNpy(sourceFile("tests/data/samples/fashion-transformer.logits.npy"));
        VERIFY_NO(difference(readNpy(m_folder / "direct.npy"), expected, 1e-4, 1e-4));
        VERIFY_NO(difference(readNpy(m_folder / "again.npy"), expected, 1e-4, 1e-4));
    }

    void refusesATerabyte()
    {
        for (const auto* text :
            {"zeros([1e6, 25e4])", "new Tensor(1e6, 25e4)", "randn([25e10])", "ones([1e6, 1]).add(ones([1, 25e4]))",
                "ones([1]).expand(1e6, 25e4).sum()", "ones([1e6, 1]).matmul(ones([1, 25e4]))", "new Linear(1e6, 25e4)",
                "arange(25e10)", "op('ConstantOfShape', [[1e6, 25e4]])", "new Float32Array(25e10)", "'x'.repeat(1e12)",
                "new Array(4e9).fill(0)", "let s = 'x'; for (let i = 0; i < 40; i++) s += s;",
                "let s = 'x'; for (let i = 0; i < 40; i++) s = s + s;",
                "tensor(new Array(1e6).fill(new Array(25e4).fill(0)))"})
            VERIFY_HAS(say(QString("\n") + text), QRegularExpression("^2: .*not enough memory"));
    }

    void loopsKeepNoMoreThanAFewSteps()
    {
        // Each step makes some 3 MiB, and the history of a running sum of gradients would keep them all.
        const auto before = m_host.backend(m_backend).peakBytes();
        QCOMPARE(say("let w = ones([1 << 17]).requiresGrad(), speed = zeros([1 << 17]);\n"
                     "for (let i = 0; i < 400; i++) {\n"
                     "  speed = speed.mul(0.5).add(w.square().sum().backward().wrt(w));\n"
                     "  w = w.sub(speed.mul(0.1)).requiresGrad();\n"
                     "}\n"
                     "console.log(Math.abs(w.get(0)) < 1e-6)"),
            "true");
        QVERIFY(m_host.backend(m_backend).peakBytes() < before + (std::size_t{256} << 20U));
    }
};

QTEST_GUILESS_MAIN(ScriptTest)
#include "ScriptTest.moc"
