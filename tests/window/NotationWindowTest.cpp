#include "core/formats/Files.h"
#include "tests/support/Python.h"
#include "tests/support/Scratch.h"
#include "tests/window/PlaygroundDriver.h"

#include <QScopeGuard>

using namespace tensorscope;
using namespace tensorscope::test;

class NotationWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init()
    {
        startAfresh();
        QDir(draftsFolder()).removeRecursively();
    }

    static void formulasOpenAtTheirLastStepAndOfferPython()
    {
        const auto restore =
            qScopeGuard([before = qgetenv("TENSORSCOPE_PYTHON")] { qputenv("TENSORSCOPE_PYTHON", before); });
        qputenv("TENSORSCOPE_PYTHON", "/no/such/python");
        const PlaygroundDriver driver;
        driver.click("Type a formula");
        QCOMPARE(driver.workbench().debugger()->stepsTaken(), 5);
        QVERIFY2(driver.workbench().card()->position().startsWith("multiply, step 5 of 5"),
            qPrintable(driver.workbench().card()->position()));

        QMetaObject::invokeMethod(driver.window().findChild<QObject*>("listFunctions"), "trigger");
        driver.settle();
        driver.type("deviation");
        QVERIFY(driver.text("function 0").startsWith("std(x, dim?"));
        driver.press(Qt::Key_Escape);

        auto& document = *driver.playground().document();
        document.showNotation(ScriptDocument::Python);
        driver.settle();
        QVERIFY(driver.text("scriptError").contains("pip install torch"));
        driver.item("editor").setProperty("text", "mine = 1");
        driver.click("tab Formula");
        driver.item("editor").setProperty("text", "print(torch.ones(2))");
        driver.settle();
        driver.click("Open it in Python");
        QCOMPARE(driver.text("editor"), "import torch\nprint(torch.ones(2))");
        document.restoreAside();
        QCOMPARE(driver.text("editor"), "mine = 1");
    }

    static void pythonRunsOnlyWhenAsked()
    {
        NEEDS_PYTHON("torch");
        const Scratch folder;
        const std::string text = "import torch\nopen(__file__.replace('theirs.py', 'ran'), 'w')\nw = "
                                 "torch.tensor([1.0, 2.0], requires_grad=True)\n"
                                 "w_sum = (3 * w).sum()\nw_sum.backward()\nprint(w.grad)\n";
        writeFile(folder / "theirs.py", text);
        const PlaygroundDriver driver;
        auto& document = *driver.playground().document();
        driver.click("Type a formula");
        driver.drop(folder / "theirs.py");
        QCOMPARE(driver.text("editor").toStdString(), text);
        driver.click("line 1");
        driver.press(Qt::Key_Return, Qt::ControlModifier);
        driver.click("Cancel");
        QVERIFY(!std::filesystem::exists(folder / "ran"));

        driver.press(Qt::Key_Return, Qt::ControlModifier);
        driver.click("Trust and run");
        QVERIFY(std::filesystem::remove(folder / "ran"));
        QCOMPARE(driver.said(), "tensor([3., 3.])");
        QCOMPARE(driver.gradient("w"), 3);
        QCOMPARE(driver.text("shape 3"), "2");
        driver.click("line 4");
        QCOMPARE(driver.selected(), "w_sum");

        driver.item("editor").setProperty("text", toQt(text).replace("3 *", "oops *"));
        driver.settle();
        QVERIFY(!std::filesystem::exists(folder / "ran"));
        QCOMPARE(driver.text("shape 4"), "");
        driver.press(Qt::Key_Return, Qt::ControlModifier);
        QVERIFY(driver.text("scriptError").startsWith("Line 4: NameError"));

        driver.item("editor").setProperty("text", "print('on')\nwhile True: pass");
        driver.playground().script()->run();
        QTRY_COMPARE(driver.said(), "on");
        driver.press(Qt::Key_Escape);
        QCOMPARE(driver.text("scriptError"), "Stopped.");

        document.save(fromPath(folder / "mine"));
        driver.settle();
        document.open(fromPath(folder / "mine.py"));
        driver.settle();
        QCOMPARE(driver.text("editor"), "print('on')\nwhile True: pass");
        QVERIFY(!document.needsConsent());
    }
};

QTEST_MAIN(NotationWindowTest)
#include "NotationWindowTest.moc"
