#include "core/formats/Files.h"
#include "tests/cli/CommandLine.h"
#include "tests/support/MockHelper.h"
#include "tests/support/Python.h"

#include <csignal>

using namespace tensorscope;
using namespace tensorscope::test;

namespace fs = std::filesystem;

class PyTorchTest : public WithCommandLine {
    Q_OBJECT

    void usePython(const std::string& body) { m_environment.insert("TENSORSCOPE_PYTHON", mockPython(m_folder, body)); }
    std::string calls() const
    {
        return exists(m_folder / "calls") ? std::string(asText(readFile(m_folder / "calls"))) : "";
    }
    Words conversion() const { return {"convert", m_model, "--out", m_folder / "out/model.onnx"}; }
    bool nothingIsLeft() const
    {
        return is_empty(m_folder / "out") && is_empty(m_folder / "tmp") && !exists(m_folder / "cache");
    }

    std::string m_model = mockTorchScript(m_folder, "net");

private Q_SLOTS:
    void init()
    {
        resetEnvironment();
        for (const auto* name : {"cache", "calls", "out", "tmp"})
            remove_all(m_folder / name);
        for (const auto* name : {"out", "tmp"})
            create_directory(m_folder / name);
        m_environment.insert("TMPDIR", QString::fromStdString(m_folder / "tmp"));
    }

    void capturesOnceAndThenNeedsNoPython()
    {
        usePython("echo 'what a model prints'; cp \"$cnn\" \"$out\"");
        const auto first = call({"info", m_model, "--json"});
        QCOMPARE(first["format"], "torchscript");
        QCOMPARE(first["inputs"][0]["name"], "x");
        QVERIFY(is_empty(m_folder / "tmp"));

        m_environment.insert("TENSORSCOPE_PYTHON", "/no/python");
        QCOMPARE(call(conversion()).status, 0);
        QCOMPARE(call({"diff", m_folder / "out/model.onnx", "--against", m_model}).status, 0);
        const auto bytes = readFile(m_model);
        QCOMPARE(call({"info", "-", "--json"}, QByteArrayView(asText(bytes)).toByteArray()).out, first.out);
        VERIFY_NO(call({"info", mockTorchScript(m_folder, "other")}).unlessRefusal({"other.pt", "/no/python"}));
        VERIFY_NO(call({"info", m_model, "--shape", "2x2x6x6"}).unlessRefusal({"/no/python"}));
    }

    void capturesAgainIfTheCacheIsDamagedOrUnusable()
    {
        usePython("cp \"$cnn\" \"$out\"");
        QCOMPARE(call({"info", m_model}).status, 0);
        resize_file(*fs::directory_iterator(m_folder / "cache/tensorscope/pytorch"), 100);
        QCOMPARE(call({"run", m_model, "--backend", "cpu"}).status, 0);
        m_environment.insert("XDG_CACHE_HOME", QString::fromStdString(m_model));
        QCOMPARE(call({"run", m_model, "--backend", "cpu"}).status, 0);
        QCOMPARE(std::ranges::count(calls(), '\n'), 3);
    }

    void asksForTheShapeAndPassesItOn()
    {
        usePython(helperThatNeedsAShape);
        VERIFY_NO(call({"info", m_model}).unlessRefusal({"net.pt", "does not hold the shape"}));
        QCOMPARE(call({"info", m_model, "--shape", "x=1x2x6x6"}).status, 0);
        QVERIFY2(calls().find("\"name\":\"x\",\"origin\":\"shape\",\"shape\":[1,2,6,6]") != std::string::npos,
            calls().c_str());
    }

    void saysWhatToInstall()
    {
        m_environment.remove("TENSORSCOPE_PYTHON");
        const auto path = m_environment.value("PATH");
        m_environment.insert("PATH", QString::fromStdString(m_folder / "out"));
        VERIFY_NO(call(conversion()).unlessRefusal({"net.pt", "install Python", "pip install torch"}));

        NEEDS_PYTHON("json");
        m_environment.insert("PATH", path);
        // Without its site packages, any Python lacks them.
        usePython(fmt::format("exec '{}' -S \"$@\"", python().toStdString()));
        VERIFY_NO(call(conversion()).unlessRefusal({"net.pt", "lacks torch", "-m pip install torch`"}));
        QVERIFY(nothingIsLeft());
    }

    void aFailingHelperLeavesNothing_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QByteArray>("words");
        const auto add = [](const char* body, const char* words) {
            QTest::newRow(words) << QString(body) << QByteArray(words);
        };
        add("echo half >\"$out\"; say '{\"error\": \"no such operator\"}'; exit 2", "net.pt: no such operator");
        add("echo Traceback >&2; echo 'OSError: libcuda' >&2; exit 1", "OSError: libcuda");
        add("echo half >\"$out\"; kill -KILL $$", "crashed or was killed");
        add("exit 0", "wrote nothing");
        add("head -c 100 \"$cnn\" >\"$out\"", "cannot be read");
    }

    void aFailingHelperLeavesNothing()
    {
        QFETCH(QString, body);
        QFETCH(QByteArray, words);
        usePython(body.toStdString());
        VERIFY_NO(call(conversion()).unlessRefusal({"net.pt", words.data()}));
        QVERIFY(nothingIsLeft());
    }

    void aCancelledCaptureLeavesNothing()
    {
        const auto started = m_folder / "started";
        usePython(fmt::format(
            "trap '' TERM; echo half >\"$out\"; echo $$ >'{0}~'; mv '{0}~' '{0}'; exec sleep 100", started.string()));
        QProcess process;
        start(process, conversion());
        QVERIFY(QTest::qWaitFor([&] { return exists(started); }, 60'000));
        for (int repeat = 0; repeat < 2; ++repeat) {
            kill(static_cast<pid_t>(process.processId()), SIGINT);
            QTest::qSleep(20);
        }
        VERIFY_NO(outcomeOf(process).unlessRefusal({"net.pt", "cancelled"}));
        QVERIFY(nothingIsLeft());
        QCOMPARE(kill(std::stoi(std::string(asText(readFile(started)))), 0), -1);
    }

    void refusesAFileThatIsCutShortWithoutPython()
    {
        m_environment.insert("TENSORSCOPE_PYTHON", "/no/python");
        const auto cut = m_folder.write("cut.pt", asText(readFile(m_model)).substr(0, 70));
        VERIFY_NO(call({"info", cut}).unlessRefusal({"cut.pt", "cut short"}));
    }

    void readsAnExportedProgramAndACheckpointWithoutPython()
    {
        m_environment.insert("TENSORSCOPE_PYTHON", "/no/python");
        const std::string weights = sourceFile("tests/data/pytorch/checkpoint.pth");
        VERIFY_NO(call({"run", weights}).unlessRefusal({"checkpoint.pth", "is a state_dict", "--weights"}));
        QCOMPARE(call({"info", weights, "--json"})["weights"][0]["name"], "conv.weight");
        const auto run = call({"run", sourceFile("tests/data/pytorch/exported.pt2"), "--weights", weights, "--json"});
        QCOMPARE(run["layers"][0]["name"], "/conv/conv2d");
        QCOMPARE(run.status, 0);
    }

    void aCapturedStepSaysWhetherItAgreesAndWhereItsNanBegins()
    {
        m_environment.insert("TENSORSCOPE_PYTHON", "/no/python");
        const std::string healthy = sourceFile("tests/data/pytorch/healthy.tsrun");
        const auto agreement = call({"grad", healthy, "--json"})["problems"][0];
        QCOMPARE(agreement["kind"], "agreement");
        QVERIFY(agreement["detail"].toString().contains("7 gradients"));
        const auto problem = call({"run", sourceFile("tests/data/pytorch/nan.tsrun"), "--json"})["problems"][0];
        QCOMPARE(problem["layer"], "/spread/sqrt_1");
        QCOMPARE(problem["source"]["file"], "model.py");
        QCOMPARE(problem["source"]["line"], 8);
    }
};

QTEST_GUILESS_MAIN(PyTorchTest)
#include "PyTorchTest.moc"
