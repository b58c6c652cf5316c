#include "app/window/items/CommandSearch.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

class ControlsWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aLessonsRulesAreWholeAndItsQuestionIsAKeyAway()
    {
        const Driver driver({":/lessons/03-broadcasting.md", "--backend", "cpu"});
        driver.press(Qt::Key_F10);
        driver.press(Qt::Key_F10);
        // Y = H · s, where s is a column that is repeated across H.
        const auto rules = driver.workbench().card()->rule().backward;
        QCOMPARE(rules.size(), 2);
        QVERIFY(!rules[0].value.contains("∑"));
        QVERIFY(rules[1].value.startsWith("∑"));
        driver.press(Qt::Key_F8);
        driver.press(Qt::Key_F4);
        QVERIFY(driver.item("answer 0").hasActiveFocus());
    }

    static void thePaletteRunsACommand()
    {
        const QStringList titles{"Export graph", "Light theme", "Toggle breakpoint", "Clear breakpoints", "Undo step"};
        QCOMPARE(CommandSearch::find("breakpoint", titles), (QList{2, 3}));
        QCOMPARE(CommandSearch::find("US", titles), QList{4});
        QCOMPARE(CommandSearch::find("", titles).size(), 5);
        const Driver driver(withBoot("fashion-cnn"));
        for (const auto* words : {"light th", "colour flops", "forward"}) {
            driver.press(Qt::Key_P, Qt::ControlModifier);
            driver.type(words);
            driver.press(Qt::Key_Return);
        }
        QVERIFY(!driver.workbench().preferences()->isDark());
        QCOMPARE(driver.workbench().graph()->metric(), static_cast<int>(Metric::Flops));
        QVERIFY(driver.workbench().debugger()->isStarted());
    }

    static void aDraggedPaneIsRemembered()
    {
        double width = 0;
        {
            const Driver driver(withBoot("fashion-cnn"));
            const auto edge = driver.pointOf("graph", QPointF(-1, 200));
            const auto before = driver.item("search").width();
            QTest::mousePress(&driver.window(), Qt::LeftButton, {}, edge);
            QTest::mouseMove(&driver.window(), edge + QPoint(40, 0));
            QTest::mouseMove(&driver.window(), edge + QPoint(80, 0));
            QTest::mouseRelease(&driver.window(), Qt::LeftButton, {}, edge + QPoint(80, 0));
            driver.settle();
            width = driver.item("search").width();
            QVERIFY(width > before + 30);
        }
        QCOMPARE(Driver(withBoot("fashion-cnn")).item("search").width(), width);
    }
};

QTEST_MAIN(ControlsWindowTest)
#include "ControlsWindowTest.moc"
