#include "core/formats/Files.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Scratch.h"
#include "tests/window/Pupil.h"

#include <QAbstractItemModelTester>
#include <QProcess>

using namespace tensorscope;
using namespace tensorscope::test;

class PlaygroundWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init()
    {
        startAfresh();
        QDir(draftsFolder()).removeRecursively();
    }

    static void stepsThroughATypedFormula()
    {
        const Pupil pupil;
        const QAbstractItemModelTester tester(pupil.playground().controls());
        pupil.click("Type a formula");
        pupil.write("w = 2; x = 3\nz = w*x - y\nL = z^2");
        pupil.click("cell y 0");
        pupil.type("1");
        pupil.press(Qt::Key_Return);
        QCOMPARE(pupil.text("editor"), "w = 2; x = 3\ny = 1\nz = w*x - y\nL = z^2");
        QCOMPARE(pupil.gradient("w"), 30);

        pupil.press(Qt::Key_F10);
        QCOMPARE(pupil.selected(), "L");
        QCOMPARE(pupil.text("term 0"), "10");
        QVERIFY(pupil.text("termCheck 0").startsWith("✓"));
        QVERIFY(std::isnan(pupil.gradient("w")));
        pupil.press(Qt::Key_F10);
        QCOMPARE(pupil.text("term 1"), "-10");
        QCOMPARE(pupil.playground().trace()->selectedLines(), QList{3});

        // A drag to the slider's end leaves the pass where it is.
        pupil.click("slider w", QPointF(0, 14));
        QCOMPARE(pupil.workbench().debugger()->stepsTaken(), 2);
        QCOMPARE(pupil.gradient("z"), -20);
        pupil.click("Take a gradient step");
        QCOMPARE(pupil.text("cell w 0"), "3.00");
        QCOMPARE(pupil.text("cell x 0"), "3.00");

        pupil.click("prompt");
        pupil.type("z.value");
        pupil.press(Qt::Key_Return);
        QCOMPARE(pupil.said(), "z.value\n8");
    }

    static void followsSlowTypingAndKeepsValues()
    {
        const Pupil pupil;
        pupil.click("Type a formula");
        // Variables come and go with each key.
        for (const std::string_view text : {"M = L", "L = (W @ v + b - y)^2", "L = a*b"}) {
            pupil.write(text.substr(0, 1));
            for (const auto& letter : text.substr(1))
                pupil.type({&letter, 1});
        }
        pupil.click("slider a", QPointF(0, 14));
        const auto dragged = pupil.text("editor");
        QVERIFY(dragged.startsWith("a = -3\nb = "));
        pupil.click("tab Script");
        pupil.click("tab Formula");
        QCOMPARE(pupil.gradient("b"), -3);
        QVERIFY(pupil.text("documentName").endsWith("unsaved"));

        pupil.playground().sheet()->revert();
        pupil.settle();
        QVERIFY(pupil.text("editor").contains("tanh"));
        pupil.press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(pupil.playground().sheet()->text(), dragged);
    }

    static void theTextIsTheTruth()
    {
        const Pupil pupil;
        pupil.click("Type a formula");
        pupil.write("w = 2\nL = w^2");
        pupil.click("Take a gradient step");
        pupil.click("Take a gradient step");
        QCOMPARE(pupil.text("editor"), "w = 1.28\nL = w^2");
        pupil.click("Put the values back");
        QCOMPARE(pupil.text("editor"), "w = 2\nL = w^2");

        // The second step waits for the first one's gradient.
        pupil.playground().script()->descend(0.25);
        pupil.playground().script()->descend(0.25);
        pupil.settle();
        QCOMPARE(pupil.text("editor"), "w = 0.5\nL = w^2");
        pupil.write("w = 2\nL = w^3");
        QCOMPARE(pupil.gradient("w"), 12);

        // A slider's end stays where it is, and one Ctrl+Z undoes all of a drag.
        const auto end = QPointF(pupil.item("slider w").width() - 1, 14);
        pupil.click("slider w", QPointF(0, 14));
        pupil.click("slider w", end);
        pupil.click("slider w", end);
        QCOMPARE(pupil.text("editor"), "w = 3\nL = w^3");
        pupil.click("line 2");
        pupil.press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(pupil.gradient("w"), 12);

        pupil.write("w = 0\nL = sqrt(w)");
        pupil.click("Take a gradient step");
        QVERIFY(pupil.text("problem").contains("gradient of w is not finite"));
    }

    static void tiesLinesToNodesAndCompletes()
    {
        const Pupil pupil;
        pupil.click("Write a script");
        pupil.write("const x = ones([2, 3]);\nconst h = x.exp().sum(0);\nconst y = h.softp");
        QVERIFY(pupil.text("completionHelp").contains("log(1 + exp(x))"));
        pupil.press(Qt::Key_Tab);
        pupil.type("()");
        QVERIFY(pupil.text("editor").endsWith("h.softplus()"));
        QCOMPARE(pupil.text("shape 1") + ' ' + pupil.text("shape 3"), "2×3 3");
        pupil.click("line 2");
        QCOMPARE(pupil.selected(), "h");
        QCOMPARE(pupil.workbench().graph()->scene().marked.size(), 2);
        pupil.select("x");
        QCOMPARE(pupil.playground().trace()->selectedLines(), QList{1});
    }

    static void survivesBadScripts()
    {
        const Pupil pupil;
        pupil.click("Write a script");
        const std::pair<const char*, const char*> faults[]{{"const = 1", "SyntaxError"},
            {"ones([2, 3]).matmul(ones([2, 3]))", "2×3"}, {"zeros([1e6, 25e4])", "not enough memory"},
            {"for (;;);", "Stopped"}};
        for (const auto& [fault, words] : faults) {
            const auto text = QString("let a = 1;\n") + fault;
            pupil.begin(text.toStdString());
            if (text.contains("for")) {
                QTRY_VERIFY(pupil.text("runScript") == "Stop the script" && !pupil.playground().script()->isDue());
                QTest::keyClick(&pupil.window(), Qt::Key_Escape);
            }
            pupil.settle();
            QVERIFY2(pupil.text("scriptError").contains(words), qPrintable(pupil.text("scriptError")));
            QVERIFY(text.contains("for") || pupil.text("scriptError").startsWith("Line 2"));
            QCOMPARE(pupil.text("editor"), text);
        }
        pupil.write("console.log(tensor(2).mul(3))");
        QCOMPARE(pupil.said() + pupil.text("scriptError"), "6");
    }

    static void keepsEachTextAndTheModel()
    {
        const Pupil pupil(withBoot("fashion-cnn").mid(0, 3) << "--run");
        pupil.click("tab Playground");
        pupil.write("L = a * b");
        pupil.click("tab Script");
        QVERIFY(pupil.text("editor").contains("matmul"));
        pupil.click("tab Lessons");
        pupil.click("tab Model");
        QCOMPARE(pupil.workbench().document()->name(), "fashion-cnn.onnx");
        QVERIFY(pupil.workbench().debugger()->isStarted() && !pupil.workbench().inputs()->picture().isNull());
        pupil.press(Qt::Key_2, Qt::ControlModifier);
        pupil.click("tab Formula");
        QCOMPARE(pupil.text("editor"), "L = a * b");
    }

    static void savesAndWritesOnlyWhenAsked()
    {
        const Scratch folder;
        const auto file = folder.write("a script.js", "\xEF\xBB\xBFlet n = 1;\r\n");
        const Pupil pupil({toQt(file.string())});
        QCOMPARE(pupil.text("editor"), "let n = 1;\n");
        pupil.write("save('x.npy', ones([2]).exp())");
        QVERIFY(pupil.window().title().contains("•") && !std::filesystem::exists(folder / "x.npy"));
        pupil.press(Qt::Key_Return, Qt::ControlModifier);
        QVERIFY(std::filesystem::exists(folder / "x.npy"));
        pupil.press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(asText(readFile(file)), "save('x.npy', ones([2]).exp())");
        QVERIFY(!pupil.window().title().contains("•"));
        pupil.playground().script()->saveTrace(toQt((folder / "t.onnx").string()));
        pupil.settle();
        QCOMPARE(readOnnx(folder / "t.onnx").graph.layers.front().op, "Exp");
    }

    static void unsavedTextSurvivesAKill()
    {
        if (QStandardPaths::findExecutable("xdotool").isEmpty())
            QSKIP("There is no xdotool.");
        const Scratch folder;
        const auto file = toQt(folder.write("work.js", "").string());
        QProcess window;
        window.start(TENSORSCOPE_WINDOW, {file, "--backend", "cpu", "--size", "1280x720"});
        const auto drafts = [] {
            QFile stored(draftsFolder() + "/drafts-1.json");
            return stored.open(QIODevice::ReadOnly) ? stored.readAll() : QByteArray();
        };
        QTRY_VERIFY_WITH_TIMEOUT(drafts().contains("work.js"), 60000);
        // The window may not take keys at once.
        for (int attempt = 0; attempt < 30 && !drafts().contains(": \"for (;;);\""); ++attempt) {
            QProcess::execute(
                "xdotool", {"mousemove", "200", "300", "click", "1", "key", "ctrl+a", "type", "for (;;);"});
            QTest::qWait(1000);
        }
        window.kill();
        QVERIFY(window.waitForFinished());

        const Pupil pupil;
        pupil.click("Write a script");
        QCOMPARE(pupil.text("editor"), "for (;;);");
        QVERIFY(pupil.text("held").contains("has not been run"));
    }

    static void checksAnswersAgainstTheLiveValues()
    {
        const Scratch folder;
        const auto file = folder.write("own.md",
            "# Mine\nSome *text* <img src=\"x.png\"> ![y](y.png)\n```formula\nx = 3\nL = x^2\n```\n"
            "```question\nask: The slope at {x}?\ncheck: grad(x)\nwhy: Twice x.\n```\n");
        const Pupil pupil({toQt(file.string())});
        QVERIFY(pupil.text("lessonText").contains("<i>text</i>") && !pupil.text("lessonText").contains("<img"));
        QVERIFY(std::isnan(pupil.gradient("x")));
        pupil.click("answer 0");
        pupil.type("6,5");
        pupil.press(Qt::Key_Return);
        QVERIFY(pupil.text("note 0").contains("Not yet"));
        pupil.press(Qt::Key_Backspace);
        pupil.type("0");
        pupil.click("check 0");
        QCOMPARE(pupil.text("check 0"), "Right");
        pupil.press(Qt::Key_F10);
        QCOMPARE(pupil.gradient("x"), 6);
        pupil.click("slider x", QPointF(0, 14));
        QCOMPARE(pupil.text("check 0"), "Check");

        const auto size = pupil.item("editor").property("font").value<QFont>().pixelSize();
        pupil.press(Qt::Key_F8);
        QVERIFY(pupil.item("editor").property("font").value<QFont>().pixelSize() > size);
    }

    static void showsEveryLesson()
    {
        const Pupil pupil;
        pupil.click("Take a lesson");
        for (int lesson = 0; lesson < 12; ++lesson) {
            QCOMPARE(pupil.playground().sheet()->lessonIndex(), lesson);
            pupil.press(Qt::Key_F5, Qt::ShiftModifier);
            QCOMPARE(
                pupil.text("scriptError") + pupil.text("problem") + pupil.text("failure") + pupil.text("inputError"),
                "");
            QVERIFY(pupil.workbench().debugger()->stepsTaken() > 0 && pupil.find("answer 0") != nullptr);
            pupil.press(Qt::Key_PageDown, Qt::ControlModifier);
        }
    }
};

QTEST_MAIN(PlaygroundWindowTest)
#include "PlaygroundWindowTest.moc"
