#include "core/formats/Npy.h"
#include "tests/cli/CommandLine.h"
#include "tests/support/MockHelper.h"

#include <QJsonArray>

using namespace tensorscope;
using namespace tensorscope::test;

class ScriptCommandTest : public WithCommandLine {
    Q_OBJECT

private Q_SLOTS:
    void init() { resetEnvironment(); }

    void printsAndSavesBesideTheScript()
    {
        const std::string file = m_folder.write("größe test/a.js",
            "function f() { return later; }\nconst later = tensor([0.5, 2]);\nconsole.log(args, 'a\\nb'); "
            "save('out.npy', f().mul(2))");
        m_environment.insert("LC_ALL", "de_DE.UTF-8");
        const auto outcome = call({"script", file, "--backend", "cpu", "--", "--one", "two"});
        QCOMPARE(outcome.out, "[\"--one\", \"two\"] a\nb\n");
        QVERIFY(!outcome.errors.contains("declaration"));
        VERIFY_NO(difference(readNpy(m_folder / "größe test/out.npy"), floats({1, 4}, {2})));
        QCOMPARE(call({"script", file, "--json"})["console"][0], "[] a\nb");
    }

    void namesTheFileAndTheLineOfAFault()
    {
        const std::string file = m_folder.write("bad.js", "\nones([2]).add(ones([3]))");
        VERIFY_NO(call({"script", file}).unlessRefusal({"bad.js:2: add", "2 with 3"}));
        VERIFY_NO(call({"script", m_folder / "missing.js"}).unlessRefusal({"missing.js", "cannot read"}));
        VERIFY_NO(
            call({"script", m_folder.write("bad.md", "# T\n\n```formula\nL = (\n```")}).unlessRefusal({"bad.md:4"}));
    }

    void handsPythonToPython()
    {
        m_environment.insert("TENSORSCOPE_PYTHON", "/no/such/python");
        VERIFY_NO(call({"script", m_folder.write("a.py", "x = 1")}).unlessRefusal({"a.py", "pip install torch"}));
    }

    void usesFilesThatTheUserPointsTo()
    {
        const std::string target = m_folder / "out.npy";
        const std::string file = m_folder.write("inner/a.js", "save(args[0] ?? '../out.npy', 1)");
        VERIFY_NO(call({"script", file}).unlessRefusal({"outside"}));
        QCOMPARE(call({"script", file, "--", target}).status, 0);
        QCOMPARE(call({"script", file, "--allow", m_folder / ""}).status, 0);
    }

    void neverRunsAPyTorchFileUnderAnotherName()
    {
        rename(mockTorchScript(m_folder, "disguised"), m_folder / "disguised.onnx");
        m_environment.insert("TENSORSCOPE_PYTHON", mockPython(m_folder, R"(cp "$cnn" "$out")"));
        const std::string file = m_folder.write("load.js", "loadModel('disguised.onnx')");
        VERIFY_NO(call({"script", file}).unlessRefusal({"disguised.onnx", "can run any code"}));
        QVERIFY(!exists(m_folder / "calls"));
    }

    void aFullDiskEndsPrintingWithAMessage()
    {
        // After some calls the function is compiled, and an exception could not pass through it.
        const std::string file = m_folder.write(
            "print.js", "function f(i) { if (i === 50) console.log(i); }\nfor (let i = 0; i < 100; i++) f(i);");
        QProcess process;
        process.setStandardOutputFile("/dev/full");
        start(process, {"script", file});
        VERIFY_NO(outcomeOf(process).unlessRefusal({"print.js"}));
    }

    void checksALessonsStatedAnswers()
    {
        const auto lesson = [&](const std::string& answer) -> std::string {
            return m_folder.write("l.md",
                "```formula\nx = 3\nL = x^2\n```\n```question\nask: Slope?\ncheck: grad(x)\nanswer: " + answer
                    + "\n```");
        };
        QCOMPARE(call({"script", lesson("6")}).status, 0);
        const auto wrong = call({"script", lesson("9"), "--json"});
        QCOMPARE(wrong.status, 1);
        QCOMPARE(wrong["questions"][0]["answer"][0], 6);
    }

    void checksACourseToItsEnd()
    {
        const auto lesson = [&](const std::string& name, const std::string& code, const std::string& answer) {
            m_folder.write("course/" + name,
                "![](gone.png)\n```js\n" + code + "\n```\n```question\nask: Sign?\nchoice: plus\nchoice: minus\n"
                    + "check: x > 0 ? 'A' : 'B'\nanswer: " + answer + "\n```");
        };
        const auto check = [&] { return call({"script", (m_folder / "course").string(), "--json"}); };
        lesson("10.md", "const x = -1;", "B");
        QCOMPARE(check().status, 0);
        lesson("9.md", "const x = 1;", "B");
        QCOMPARE(check().status, 1);
        lesson("1.md", "const x = y;", "A");
        const auto broken = check();
        QCOMPARE(broken.status, 2);
        QVERIFY(broken["lessons"][0]["error"].toString().contains("1.md:3"));
        QCOMPARE(broken["lessons"][1]["questions"][0]["agrees"], false);
        QCOMPARE(broken["lessons"][2]["questions"][0]["choice"], "minus");
    }
};

QTEST_GUILESS_MAIN(ScriptCommandTest)
#include "ScriptCommandTest.moc"
