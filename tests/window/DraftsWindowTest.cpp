// No version of a text is lost, or hidden by another.
#include "app/script/Course.h"
#include "core/formats/Files.h"
#include "tests/support/Scratch.h"
#include "tests/window/PlaygroundDriver.h"

#include <QJsonDocument>
#include <QJsonObject>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

QString textIn(const std::filesystem::path& file)
{
    return readScriptText(toQt(file.string()));
}

void storeAsVersion1(int slot, const QJsonObject& texts, const QJsonObject& open = {})
{
    QDir().mkpath(draftsFolder());
    const QJsonObject stored{{"version", 1}, {"closed", true}, {"texts", texts}, {"open", open}};
    writeFile(
        toPath(draftsFolder() + QString("/drafts-%1.json").arg(slot)), QJsonDocument(stored).toJson().toStdString());
}

} // namespace

class DraftsWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init()
    {
        startAfresh();
        QDir(draftsFolder()).removeRecursively();
    }

    static void aDraftNeverHidesANewerFile()
    {
        const Scratch folder;
        const auto file = folder.write("work.js", "let first;");
        const QStringList arguments{toQt(file.string())};
        PlaygroundDriver(arguments).write("let draft;");
        QCOMPARE(PlaygroundDriver(arguments).text("editor"), "let draft;");
        folder.write("work.js", "let newer;");
        {
            const PlaygroundDriver driver(arguments);
            QCOMPARE(driver.text("editor"), "let newer;");
            QVERIFY(driver.text("aside").startsWith("work.js has changed since you edited it"));
            driver.press(Qt::Key_S, Qt::ControlModifier);
            QCOMPARE(textIn(file), "let newer;");
            driver.write("let third;");
        }
        const PlaygroundDriver driver(arguments);
        QCOMPARE(driver.text("editor"), "let third;");
        driver.click("Restore");
        QCOMPARE(driver.text("editor"), "let draft;");
        driver.click("Restore");
        QCOMPARE(driver.text("editor"), "let third;");
        driver.click("Discard");
        QCOMPARE(driver.text("aside"), "");
    }

    static void savingNeverDestroysANewerFile()
    {
        const Scratch folder;
        const auto file = folder.write("work.js", "let first;");
        const PlaygroundDriver driver({toQt(file.string())});
        driver.write("let mine;");
        // Before the window can have heard of it.
        folder.write("work.js", "let theirs;");
        driver.playground().document()->save();
        driver.settle();
        QCOMPARE(textIn(file), "let theirs;");
        QCOMPARE(driver.text("editor"), "let theirs;");
        driver.click("Restore");
        driver.playground().document()->save();
        driver.playground().document()->edit("let quick;");
        driver.playground().document()->save();
        driver.settle();
        QCOMPARE(textIn(file), "let quick;");

        writeFile(file, "let followed;");
        QTRY_COMPARE(driver.text("editor"), "let followed;");
        QCOMPARE(driver.text("aside"), "");
    }

    static void aSecondWindowsDraftsAreRestored()
    {
        const Scratch folder;
        const auto file = toQt(folder.write("work.js", "").string());
        {
            Jobs jobs;
            Drafts first(jobs);
            Drafts second(jobs);
            QVERIFY(!first.restore("formulas", {}) && !second.restore("formulas", {}));
            first.keep("formulas", "L = a", {});
            QTest::qWait(5);
            second.keep("formulas", "L = b", {});
            second.keep(file, "let second;", {});
        }
        const PlaygroundDriver driver({file});
        QCOMPARE(driver.text("editor"), "let second;");
        driver.click("tab Formula");
        QCOMPARE(driver.text("editor"), "L = b");
        driver.click("Restore");
        QCOMPARE(driver.text("editor"), "L = a");
        QTRY_COMPARE(QDir(draftsFolder()).entryList({"*.json"}), QStringList{"drafts-1.json"});
    }

    static void aCorrectedLessonShowsItsNewCode()
    {
        const Scratch folder;
        const QStringList arguments{toQt(folder.write("own.md", "# Mine\n```formula\nL = x^2\n```\n").string())};
        PlaygroundDriver(arguments).click("slider x", QPointF(0, 14));
        folder.write("own.md", "# Mine\n```formula\nL = x^3\n```\n");
        const PlaygroundDriver driver(arguments);
        QCOMPARE(driver.text("editor").trimmed(), "L = x^3");
        driver.click("Restore");
        QCOMPARE(driver.text("editor").trimmed(), "x = -3\nL = x^2");
    }

    static void theDraftsOfVersion1OpenWhole()
    {
        const Scratch folder;
        const auto older = toQt(folder.write("older.js", "let stored;").string());
        const auto newer = folder.write("newer.js", "let rewritten;");
        const auto lesson = builtInLessons().front();
        storeAsVersion1(1, {{"formulas", "L = q"}, {older, "let a;"}, {lesson, "L = old"}}, {{"script", older}});
        storeAsVersion1(2, {{toQt(newer.string()), "let b;"}, {toQt((folder / "gone.js").string()), "let c;"}});
        last_write_time(newer, last_write_time(newer) + std::chrono::minutes(1));

        const PlaygroundDriver driver;
        const auto restored = [&] {
            driver.click("Restore");
            return driver.text("editor");
        };
        const auto opened = [&](const std::filesystem::path& file) {
            driver.playground().document()->open(toQt(file.string()));
            driver.settle();
            return driver.text("editor");
        };
        driver.click("Type a formula");
        QCOMPARE(driver.text("editor"), "L = q");
        driver.click("tab Script");
        QCOMPARE(driver.text("editor"), "let a;");
        QCOMPARE(restored(), "let stored;");
        QCOMPARE(opened(newer), "let rewritten;");
        QCOMPARE(restored(), "let b;");
        opened(folder / "gone.js");
        driver.playground().document()->close();
        driver.settle();
        QCOMPARE(restored(), "let c;");
        driver.click("tab Lessons");
        QVERIFY(driver.text("editor").contains("tanh"));
        QCOMPARE(restored(), "L = old");
    }

    static void draftsThatCannotBeReadAreLeftAlone()
    {
        QDir().mkpath(draftsFolder());
        const auto file = toPath(draftsFolder() + "/drafts-1.json");
        writeFile(file, "a file that was cut sho");
        {
            const PlaygroundDriver driver;
            driver.click("Type a formula");
            driver.write("L = a");
        }
        QVERIFY(textIn(file).endsWith("cut sho"));
        const PlaygroundDriver driver;
        driver.click("Type a formula");
        QCOMPARE(driver.text("editor"), "L = a");
    }
};

QTEST_MAIN(DraftsWindowTest)
#include "DraftsWindowTest.moc"
