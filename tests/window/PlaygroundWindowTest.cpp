#include "core/formats/Files.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Scratch.h"
#include "tests/window/PlaygroundDriver.h"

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
        const PlaygroundDriver driver;
        const QAbstractItemModelTester tester(driver.playground().controls());
        driver.click("Type a formula");
        driver.write("w = 2; x = 3\nz = w*x - y\nL = z^2");
        driver.click("cell y 0");
        driver.type("1");
        driver.press(Qt::Key_Return);
        QCOMPARE(driver.text("editor"), "w = 2; x = 3\ny = 1\nz = w*x - y\nL = z^2");
        QCOMPARE(driver.gradient("w"), 30);

        driver.press(Qt::Key_F10);
        QCOMPARE(driver.selected(), "L");
        QCOMPARE(driver.text("term 0"), "10");
        QVERIFY(driver.text("termCheck 0").startsWith("✓"));
        QVERIFY(std::isnan(driver.gradient("w")));
        driver.press(Qt::Key_F10);
        QCOMPARE(driver.text("term 1"), "-10");
        QCOMPARE(driver.playground().trace()->selectedLines(), QList{3});

        // A drag to the slider's end leaves the pass where it is.
        driver.click("slider w", QPointF(0, 14));
        QCOMPARE(driver.workbench().debugger()->stepsTaken(), 2);
        QCOMPARE(driver.gradient("z"), -20);
        driver.click("Take a gradient step");
        QCOMPARE(driver.text("cell w 0"), "3.00");
        QCOMPARE(driver.text("cell x 0"), "3.00");

        driver.click("prompt");
        driver.type("z.value");
        driver.press(Qt::Key_Return);
        QCOMPARE(driver.said(), "z.value\n8");
    }

    static void followsSlowTypingAndKeepsValues()
    {
        const PlaygroundDriver driver;
        driver.click("Type a formula");
        // Variables come and go with each key.
        for (const std::string_view text : {"M = L", "L = (W @ v + b - y)^2", "L = a*b"}) {
            driver.write(text.substr(0, 1));
            for (const auto& letter : text.substr(1))
                driver.type({&letter, 1});
        }
        driver.click("slider a", QPointF(0, 14));
        const auto dragged = driver.text("editor");
        QVERIFY(dragged.startsWith("a = -3\nb = "));
        driver.click("tab Script");
        driver.click("tab Formula");
        QCOMPARE(driver.gradient("b"), -3);
        QVERIFY(driver.text("documentName").endsWith("unsaved"));

        driver.playground().document()->revert();
        driver.settle();
        QVERIFY(driver.text("editor").contains("tanh"));
        driver.press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(driver.playground().document()->text(), dragged);
    }

    static void theTextIsTheTruth()
    {
        const PlaygroundDriver driver;
        driver.click("Type a formula");
        driver.write("w = 2\nL = w^2");
        driver.click("Take a gradient step");
        driver.click("Take a gradient step");
        QCOMPARE(driver.text("editor"), "w = 1.28\nL = w^2");
        driver.click("Put the values back");
        QCOMPARE(driver.text("editor"), "w = 2\nL = w^2");

        // The second step waits for the first one's gradient.
        driver.playground().script()->descend(0.25);
        driver.playground().script()->descend(0.25);
        driver.settle();
        QCOMPARE(driver.text("editor"), "w = 0.5\nL = w^2");
        driver.write("w = 2\nL = w^3");
        QCOMPARE(driver.gradient("w"), 12);

        // A slider's end stays where it is, and one Ctrl+Z undoes all of a drag.
        const auto end = QPointF(driver.item("slider w").width() - 1, 14);
        driver.click("slider w", QPointF(0, 14));
        driver.click("slider w", end);
        driver.click("slider w", end);
        QCOMPARE(driver.text("editor"), "w = 3\nL = w^3");
        driver.click("line 2");
        driver.press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(driver.gradient("w"), 12);

        driver.write("w = 0\nL = sqrt(w)");
        driver.click("Take a gradient step");
        QVERIFY(driver.text("problem").contains("gradient of w is not finite"));
    }

    static void tiesLinesToNodesAndCompletes()
    {
        const PlaygroundDriver driver;
        driver.click("Write a script");
        driver.write("const x = ones([2, 3]);\nconst h = x.exp().sum(0);\nconst y = h.softp");
        QVERIFY(driver.text("completionHelp").contains("log(1 + exp(x))"));
        driver.press(Qt::Key_Tab);
        driver.type("()");
        QVERIFY(driver.text("editor").endsWith("h.softplus()"));
        QCOMPARE(driver.text("shape 1") + ' ' + driver.text("shape 3"), "2×3 3");
        driver.click("line 2");
        QCOMPARE(driver.selected(), "h");
        QCOMPARE(driver.workbench().graph()->scene().marked.size(), 2);
        driver.select("x");
        QCOMPARE(driver.playground().trace()->selectedLines(), QList{1});
    }

    static void survivesBadScripts()
    {
        const PlaygroundDriver driver;
        driver.click("Write a script");
        const std::pair<const char*, const char*> faults[]{{"const = 1", "SyntaxError"},
            {"ones([2, 3]).matmul(ones([2, 3]))", "2×3"}, {"zeros([1e6, 25e4])", "not enough memory"},
            {"for (;;);", "Stopped"}};
        for (const auto& [fault, words] : faults) {
            const auto text = QString("let a = 1;\n") + fault;
            driver.begin(text.toStdString());
            if (text.contains("for")) {
                QTRY_VERIFY(driver.text("runScript") == "Stop the script" && !driver.playground().script()->isDue());
                QTest::keyClick(&driver.window(), Qt::Key_Escape);
            }
            driver.settle();
            QVERIFY2(driver.text("scriptError").contains(words), qPrintable(driver.text("scriptError")));
            QVERIFY(text.contains("for") || driver.text("scriptError").startsWith("Line 2"));
            QCOMPARE(driver.text("editor"), text);
        }
        driver.write("console.log(tensor(2).mul(3))");
        QCOMPARE(driver.said() + driver.text("scriptError"), "6");
    }

    static void keepsEachTextAndTheModel()
    {
        const PlaygroundDriver driver(withBoot("fashion-cnn").mid(0, 3) << "--run");
        driver.click("tab Playground");
        driver.write("L = a * b");
        driver.click("tab Script");
        QVERIFY(driver.text("editor").contains("matmul"));
        driver.click("tab Lessons");
        driver.click("tab Model");
        QCOMPARE(driver.workbench().document()->name(), "fashion-cnn.onnx");
        QVERIFY(driver.workbench().debugger()->isStarted() && !driver.workbench().inputs()->picture().isNull());
        driver.press(Qt::Key_2, Qt::ControlModifier);
        driver.click("tab Formula");
        QCOMPARE(driver.text("editor"), "L = a * b");
    }

    static void savesAndWritesOnlyWhenAsked()
    {
        const Scratch folder;
        const auto file = folder.write("a script.js", "\xEF\xBB\xBFlet n = 1;\r\n");
        const PlaygroundDriver driver({toQt(file.string())});
        QCOMPARE(driver.text("editor"), "let n = 1;\n");
        driver.write("save('x.npy', ones([2]).exp())");
        QVERIFY(driver.window().title().contains("•") && !std::filesystem::exists(folder / "x.npy"));
        driver.press(Qt::Key_Return, Qt::ControlModifier);
        QVERIFY(std::filesystem::exists(folder / "x.npy"));
        driver.press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(asText(readFile(file)), "save('x.npy', ones([2]).exp())");
        QVERIFY(!driver.window().title().contains("•"));
        driver.playground().script()->saveTrace(toQt((folder / "t.onnx").string()));
        driver.settle();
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

        const PlaygroundDriver driver;
        driver.click("Write a script");
        QCOMPARE(driver.text("editor"), "for (;;);");
        QVERIFY(driver.text("held").contains("has not been run"));
    }

    static void checksAnswersAgainstTheLiveValues()
    {
        const Scratch folder;
        const auto file = folder.write("own.md",
            "# Mine\nSome *text* <img src=\"x.png\"> ![y](y.png)\n```formula\nx = 3\nL = x^2\n```\n"
            "```question\nask: The slope at {x}?\ncheck: grad(x)\nwhy: Twice x.\n```\n");
        const PlaygroundDriver driver({toQt(file.string())});
        QVERIFY(driver.text("lessonText").startsWith("Some text <img src=\"x.png\"> [y]"));
        QVERIFY(std::isnan(driver.gradient("x")));
        driver.click("answer 0");
        driver.type("6,5");
        driver.press(Qt::Key_Return);
        QVERIFY(driver.text("verdict").contains("Not yet"));
        driver.press(Qt::Key_Backspace);
        driver.type("0");
        driver.click("check 0");
        QCOMPARE(driver.text("check 0"), "Right");
        driver.press(Qt::Key_F10);
        QCOMPARE(driver.gradient("x"), 6);
        driver.click("slider x", QPointF(0, 14));
        QCOMPARE(driver.text("check 0"), "Check");

        const auto size = driver.item("editor").property("font").value<QFont>().pixelSize();
        driver.press(Qt::Key_F8);
        QVERIFY(driver.item("editor").property("font").value<QFont>().pixelSize() > size);
    }

    static void showsEveryLesson()
    {
        const PlaygroundDriver driver;
        driver.click("Take or give a lesson");
        for (int lesson = 0; lesson < driver.playground().course()->titles().size(); ++lesson) {
            QCOMPARE(driver.playground().course()->index(), lesson);
            driver.press(Qt::Key_F5, Qt::ShiftModifier);
            QCOMPARE(driver.text("scriptError") + driver.text("problem") + driver.text("failure")
                    + driver.text("inputError"),
                "");
            QVERIFY(driver.workbench().debugger()->stepsTaken() > 0 && driver.find("ask") != nullptr);
            driver.press(Qt::Key_PageDown, Qt::ControlModifier);
        }
    }
};

QTEST_MAIN(PlaygroundWindowTest)
#include "PlaygroundWindowTest.moc"
