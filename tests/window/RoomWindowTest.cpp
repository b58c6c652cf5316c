#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

QRectF placeOf(const QQuickItem& item)
{
    return item.mapRectToScene(item.boundingRect());
}

/// Whether nothing around an item cuts it.
bool isWhole(const QQuickItem& item)
{
    for (const auto* outer = item.parentItem(); outer != nullptr; outer = outer->parentItem()) {
        if ((outer->clip() || outer->parentItem() == nullptr) && !placeOf(*outer).contains(placeOf(item)))
            return false;
    }
    return true;
}

} // namespace

/// What matters is in view, and uncovered, in a small window.
class RoomWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void everyLessonShowsItsQuestion()
    {
        const Driver driver({"--backend", "cpu"});
        driver.press(Qt::Key_3, Qt::ControlModifier);
        int asked = 0;
        for (int lesson = 0; lesson < 8; ++lesson) {
            for (const auto* type : {"usual", "large"}) {
                if (const auto* field = driver.find("answer 0")) {
                    QVERIFY2(isWhole(*field), qPrintable(QString("lesson %1 in %2 type").arg(lesson + 1).arg(type)));
                    ++asked;
                }
                driver.press(Qt::Key_F8);
            }
            driver.press(Qt::Key_PageDown, Qt::ControlModifier);
        }
        QCOMPARE(asked, 16);
    }

    static void aPresentationEnlargesTheGraph()
    {
        const Driver driver({":/lessons/01-chain-rule.md", "--backend", "cpu"});
        const auto zoom = [&] { return driver.item("graph").property("zoom").toDouble(); };
        driver.press(Qt::Key_F10);
        const auto usual = zoom();
        driver.press(Qt::Key_F8);
        const auto large = zoom();
        QVERIFY2(large >= 1 && large > 1.1 * usual, qPrintable(QString("%1 after %2").arg(large).arg(usual)));
        const auto width = driver.item("graph").width();
        driver.press(Qt::Key_B, Qt::ControlModifier);
        QVERIFY(!driver.find("answer 0") && driver.item("graph").width() > width + 300);
        driver.press(Qt::Key_F4);
        QVERIFY(driver.item("answer 0").hasActiveFocus());
    }

    static void aPlotLeavesTheStepCardWhole()
    {
        const Driver driver({":/lessons/08-vanishing-gradients.md", "--backend", "cpu"});
        driver.press(Qt::Key_F8);
        driver.press(Qt::Key_F10);
        QVERIFY(isWhole(driver.item("plot 0")));
        QVERIFY(isWhole(driver.item("termCheck 0")));
    }

    static void noBoxLiesUnderTheControlsAfterFit()
    {
        for (const auto* lesson : {"01-chain-rule", "02-fan-out", "06-convolution", "08-vanishing-gradients"}) {
            const Driver driver({QString(":/lessons/%1.md").arg(lesson), "--backend", "cpu", "--size", "1100x720"});
            driver.item("graph").forceActiveFocus();
            driver.press(Qt::Key_F);
            QVERIFY2(!driver.find("minimap"), lesson);
            for (EntryId id = 1; id < driver.analysis().outline->size(); ++id) {
                const auto box = driver.item("graph").mapRectToScene(driver.boxOf(id));
                QVERIFY2(
                    driver.workbench().folding()->expansion()[id] || !box.intersects(placeOf(driver.item("zoomBar"))),
                    lesson);
            }
        }
    }

    static void everyTabCanBeReachedInANarrowWindow()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run" << "--size" << "1000x720");
        driver.press(Qt::Key_W);
        QVERIFY(isWhole(driver.item("tab Watch")) && isWhole(driver.item("More tabs")));
        QVERIFY(!driver.find("tab Parameters"));
        driver.pick(
            "More tabs", static_cast<int>(driver.item("More tabs").property("titles").toStringList().size()) - 1);
        QVERIFY(isWhole(driver.item("tab Parameters")));
    }

    static void aWeightSaysWhichSliceIsShown()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run" << "--select" << "/block/conv1/Conv");
        QVERIFY(!driver.find("slice 1"));
        driver.click("tab Weights");
        QCOMPARE(driver.text("slice 1"), "Axis 1, of 16");
    }

    static void enterFoldsWhatIsSelectedInTheOutline()
    {
        const Driver driver(withBoot("fashion-cnn") << "--select" << "block");
        driver.item("outline").forceActiveFocus();
        const auto rows = driver.workbench().outline()->rowCount({});
        driver.press(Qt::Key_Return);
        QCOMPARE(driver.selected(), "block");
        QVERIFY(driver.workbench().outline()->rowCount({}) != rows);
    }

    static void largeTypeKeepsTheInspectorInsideTheWindow()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run" << "--select" << "/block/conv1/Conv");
        driver.press(Qt::Key_F8);
        QVERIFY(driver.pointOf("Export").x() < driver.window().width() - 14);
    }
};

QTEST_MAIN(RoomWindowTest)
#include "RoomWindowTest.moc"
