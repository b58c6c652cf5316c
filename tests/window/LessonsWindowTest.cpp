#include "tests/support/Scratch.h"
#include "tests/window/PlaygroundDriver.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

QRectF placeOf(const QQuickItem& item)
{
    return item.mapRectToScene(item.boundingRect());
}

} // namespace

class LessonsWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aCourseIsAnsweredAndRemembered()
    {
        const Scratch folder;
        folder.write("course/10.md", "# Last\n```formula\nL = x\n```\n");
        folder.write("course/2.md",
            "# First\n[Onwards](10.md) $\\frac{a}{b}$\n\n![A boot](boot.png)\n\n" + std::string(900, 'w')
                + "\n```formula\nx = -3\nL = x^2\n```\n"
                  "```question\nask: Slope?\nhint: Twice {x}.\ncheck: grad(x)\nwhy: One\n```\n"
                  "```question\nask: Way?\nchoice: Up\nchoice: Down\ncheck: 'A'\nwhy: Two\n```\n");
        copy_file(sourceFile("resources/samples/pictures/boot.png"), folder / "course/boot.png");
        const QStringList arguments{toQt((folder / "course").string())};
        {
            const PlaygroundDriver driver(arguments);
            QCOMPARE(driver.playground().course()->titles(), (QStringList{"1. First", "2. Last"}));
            // A picture that is not shown has brackets around its words.
            QVERIFY(driver.text("lessonText").startsWith("Onwards \\frac{a}{b}\nA boot\n"));
            driver.press(Qt::Key_F8);
            driver.click("Hint");
            QCOMPARE(driver.text("note"), "Twice -3.");
            driver.click("Fold the question away");
            QVERIFY(!driver.find("ask"));
            driver.press(Qt::Key_F4);
            driver.type("2*3");
            driver.press(Qt::Key_Return);
            QCOMPARE(driver.text("verdict"), "Nearly: check the sign.");
            QVERIFY(!driver.find("Next question"));
            driver.type("*-1");
            driver.press(Qt::Key_Return);
            QCOMPARE(driver.text("note"), "One");
            QVERIFY(placeOf(driver.item("quizPage")).contains(placeOf(driver.item("note"))));
        }
        const PlaygroundDriver driver(arguments);
        driver.click("choice B");
        QCOMPARE(driver.text("verdict"), "Not that one.");
        driver.click("choice A");
        QCOMPARE(driver.text("note"), "Two");
        QCOMPARE(driver.playground().course()->notes(), (QStringList{"done", ""}));
        driver.click("Previous question");
        QCOMPARE(driver.text("answer 0") + ' ' + driver.text("check 0"), "2*3*-1 Right");
        driver.playground().quiz()->forget();
        QCOMPARE(driver.text("answer 0") + driver.text("check 0"), "Check");
        driver.click("lessonText", QPointF(20, 14));
        QCOMPARE(driver.text("lesson"), "2. Last");
    }

    static void aStepsLineAndAHintComeIntoViewInLargeType()
    {
        const Scratch folder;
        const auto words = QString("many words ").repeated(120).toStdString();
        const auto file = folder.write("long.md",
            "# Long\n" + words + "\n\n```formula\nx = 2\na = x^2\nL = a * x\n```\n```question\nask: " + words
                + "\nhint: Step.\ncheck: grad(x)\n```\n");
        const PlaygroundDriver driver({fromPath(file)});
        const auto shows = [&](const char* page, const char* part) {
            return placeOf(driver.item(page)).contains(placeOf(driver.item(part)));
        };
        driver.press(Qt::Key_F8);
        QVERIFY(!shows("codePage", "line 3"));
        driver.press(Qt::Key_F10);
        QTRY_VERIFY(shows("codePage", "line 3"));
        driver.click("Hint");
        QTRY_VERIFY(shows("quizPage", "note"));
    }

    static void theLayersOfTheDeepChainsAreNamedByDepth()
    {
        const PlaygroundDriver driver({":/lessons/08-vanishing-gradients.md"});
        for (const auto* name : {"layer_6", "branch_6", "resLayer_6"})
            QVERIFY2(driver.analysis().graph().findValue(name) != noValue, name);
    }

    static void plotsPlayScrubAndExport()
    {
        const Scratch folder;
        const auto file = folder.write("steps.js",
            "for (let step = 0; step <= 400; step += 4) bars('b', [step], {step});\n"
            "tensor(2).requiresGrad().square().backward();");
        const PlaygroundDriver driver({toQt(file.string())});
        const auto shown = [&] {
            return driver.item("plot 0").property("plot").value<std::shared_ptr<const Plot>>()->curves[0].points[0].y();
        };
        const auto size = driver.item("plot 0").size();
        QVERIFY(size.width() * size.height() > 0.4 * driver.window().width() * driver.window().height());
        QCOMPARE(shown(), 400);
        driver.click("playPlots");
        QTRY_VERIFY(shown() > 0 && shown() < 400);
        driver.click("plotStep");
        QCOMPARE(driver.text("plotStepText"), "step 200 of 400");
        QVERIFY(shown() == 200 && !driver.playground().player()->isPlaying());
        driver.click("export plot 0");
        driver.chooseFile(folder / "b.svg");
        QFile saved(toQt((folder / "b.svg").string()));
        QVERIFY(saved.open(QIODevice::ReadOnly) && saved.readAll().contains(">200</text>"));
        driver.press(Qt::Key_F10);
        QVERIFY(!driver.find("plotStage"));
        driver.click("tab Plots");
        QCOMPARE(shown(), 200);
    }
};

QTEST_MAIN(LessonsWindowTest)
#include "LessonsWindowTest.moc"
