#include "core/session/Recording.h"
#include "app/desktop/Strings.h"
#include "core/formats/Files.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "core/inspect/Figures.h"
#include "tests/cli/CommandLine.h"
#include "tests/support/Python.h"
#include "tests/support/Sketch.h"

#include <QJsonArray>
#include <QJsonObject>

using namespace tensorscope;
using namespace tensorscope::test;

class RecordingTest : public WithCommandLine {
    Q_OBJECT

    Outcome runTransformer(const Words& more) const
    {
        Words words{"run", sourceFile("resources/samples/fashion-transformer.onnx"), "--backend", "cpu", "--input",
            sourceFile("resources/samples/pictures/boot.png"), "--json"};
        words.insert(words.end(), more.begin(), more.end());
        return call(words);
    }

    std::filesystem::path written(const std::string& name, std::string_view text) const
    {
        return m_folder.write(name, text);
    }

private Q_SLOTS:
    void init() { resetEnvironment(); }

    static void readsAmountsOfMemory()
    {
        QCOMPARE(parseBytes("1G"), 1U << 30U);
        QCOMPARE(parseBytes("1.5 MiB"), 3U << 19U);
        QCOMPARE(parseBytes("2kb"), 2048U);
        QCOMPARE(parseBytes("100"), 100U);
        for (const auto* text : {"", "G", "-1G", "nan", "1X", "1GiBs", "1e30"})
            VERIFY_REFUSED(parseBytes(text), "no amount of memory");
    }

    void aBudgetChangesNoBit()
    {
        QCOMPARE(runTransformer({"--keep", "all", "--out", m_folder / "whole.npz"}).status, 0);
        QCOMPARE(runTransformer({"--keep", "all", "--out", m_folder / "lean.npz", "--memory-budget", "40K"}).status, 0);
        const auto whole = readNpz(m_folder / "whole.npz");
        QVERIFY(whole.size() > 50);
        QVERIFY(std::ranges::equal(whole, readNpz(m_folder / "lean.npz"), {}, &NamedArray::data, &NamedArray::data));
        VERIFY_NO(runTransformer({"--memory-budget", "lots"}).unlessRefusal({"lots", "2G"}));

        NEEDS_PYTHON("numpy");
        VERIFY_NO(pythonComplaint(
            "import sys, numpy; assert numpy.load(sys.argv[1])['logits'].shape == (1, 10)", {m_folder / "lean.npz"}));
    }

    void aComparisonUnderABudgetNamesTheSameLayer()
    {
        for (const float factor : {2.0F, 3.0F}) {
            writeOnnx(m_folder / fmt::format("by-{}.onnx", factor),
                *Sketch()
                    .input("x", {{300}, {300}})
                    .weight("factor", floats({factor}, {}))
                    .layer("before", "Tanh", {"x"})
                    .layer("culprit", "Mul", {"before", "factor"})
                    .layer("after", "Exp", {"culprit"})
                    .model({"after"}));
        }
        const auto outcome = call(
            {"diff", m_folder / "by-2.onnx", "--against", m_folder / "by-3.onnx", "--memory-budget", "1K", "--json"});
        QCOMPARE(outcome["first_difference"], "culprit");
        QCOMPARE(outcome["layers"][0]["max_abs"], 0);
        QCOMPARE(outcome["layers"][2]["own_error"], 0);
    }

    void repeatedRunsGiveSpreadsAndRates()
    {
        const auto outcome = runTransformer({"--runs", "5"});
        QCOMPARE(outcome["runs"], 5);
        QVERIFY(outcome["roof"]["flops_per_s"].toDouble() > 0);
        int rated = 0;
        for (const QJsonValue layer : outcome["layers"].toArray()) {
            const auto median = layer["ms"].toDouble();
            QVERIFY(layer["min_ms"].toDouble() <= median && median <= layer["max_ms"].toDouble());
            if (layer["op"] != "MatMul")
                continue;
            ++rated;
            QCOMPARE(layer["flops_per_s"].toDouble(), layer["flops"].toDouble() / median * 1000);
        }
        QVERIFY(rated > 4);
    }

    void namesStayTextInTheTable()
    {
        writeOnnx(m_folder / "odd.onnx",
            *Sketch()
                .input("x", {{2}})
                .layer("=1+\"2\",3", "Abs", {"x"})
                .layer("层", "Sign", {"=1+\"2\",3"})
                .model({"层"}));
        QCOMPARE(call({"run", m_folder / "odd.onnx", "--table", m_folder / "odd.csv"}).status, 0);
        const auto lines = toQt(asText(readFile(m_folder / "odd.csv"))).split("\r\n");
        QCOMPARE(lines.size(), 4);
        QVERIFY(lines[0].contains("layer,op,output,dtype,shape,ms,"));
        QVERIFY2(lines[1].startsWith("\"'=1+\"\"2\"\",3\",\"Abs\","), qPrintable(lines[1]));
        QVERIFY(lines[2].startsWith("\"层\",\"Sign\",\"层\",float32,2,"));
        QVERIFY2(lines[2].endsWith(",1,1,1,0,0,0,0,,"), qPrintable(lines[2]));
    }

    void aDamagedRecordingIsRefusedByName()
    {
        VERIFY_NO(runTransformer({"--record", m_folder / "run.zip"}).unlessRefusal({"run.zip", ".tsrun"}));
        QCOMPARE(runTransformer({"--record", m_folder / "run.tsrun"}).status, 0);
        const auto bytes = readFile(m_folder / "run.tsrun");
        VERIFY_REFUSED(Recording(written("half.tsrun", asText(bytes).substr(0, bytes.size() / 2))), "half.tsrun");

        std::vector<NamedArray> arrays{{"x", floats({1}, {1})}};
        writeNpz(m_folder / "plain.tsrun", arrays);
        VERIFY_REFUSED(Recording(m_folder / "plain.tsrun"), "plain.tsrun", "not a recorded run");
        arrays[0].name = ".tensorscope/../escaped";
        writeNpz(m_folder / "climbing.tsrun", arrays);
        VERIFY_REFUSED(Recording(m_folder / "climbing.tsrun"), "climbing.tsrun", "outside");
    }

    void aWorkspaceIsReadAsPeopleSaveIt()
    {
        const auto workspace = readWorkspace(written("é dir/A.TENSORSCOPE",
            "\xEF\xBB\xBF{\r\n\"format\": \"tensorscope-workspace\", \"version\": 1,\r\n\"model\": \"../m.onnx\", "
            "\"later\": 1}"));
        QCOMPARE(workspace.model, m_folder / "m.onnx");
        const std::string head = R"({"format": "tensorscope-workspace", "model": "m.onnx", )";
        VERIFY_REFUSED(
            readWorkspace(written("a.tensorscope", head + R"("version": 3})")), "a.tensorscope", "version 3");
        VERIFY_REFUSED(readWorkspace(written("b.tensorscope", head)), "b.tensorscope", "not whole JSON");
        VERIFY_REFUSED(readWorkspace(written("c.tensorscope", head + R"("version": 1, "breakpoints": 3})")),
            "breakpoints", "a list");
        VERIFY_REFUSED(readWorkspace(written("d.tensorscope", "[]")), "d.tensorscope", "not a tensorscope-workspace");
    }
};

QTEST_GUILESS_MAIN(RecordingTest)
#include "RecordingTest.moc"
