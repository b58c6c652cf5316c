// No version of a text is lost, or hidden by another.
#include "core/formats/Files.h"
#include "tests/support/Scratch.h"
#include "tests/window/Pupil.h"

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
        Pupil(arguments).write("let draft;");
        QCOMPARE(Pupil(arguments).text("editor"), "let draft;");
        folder.write("work.js", "let newer;");
        {
            const Pupil pupil(arguments);
            QCOMPARE(pupil.text("editor"), "let newer;");
            QVERIFY(pupil.text("aside").startsWith("work.js has changed since you edited it"));
            pupil.press(Qt::Key_S, Qt::ControlModifier);
            QCOMPARE(textIn(file), "let newer;");
            pupil.write("let third;");
        }
        const Pupil pupil(arguments);
        QCOMPARE(pupil.text("editor"), "let third;");
        pupil.click("Restore");
        QCOMPARE(pupil.text("editor"), "let draft;");
        pupil.click("Restore");
        QCOMPARE(pupil.text("editor"), "let third;");
        pupil.click("Discard");
        QCOMPARE(pupil.text("aside"), "");
    }

    static void savingNeverDestroysANewerFile()
    {
        const Scratch folder;
        const auto file = folder.write("work.js", "let first;");
        const Pupil pupil({toQt(file.string())});
        pupil.write("let mine;");
        // Before the window can have heard of it.
        folder.write("work.js", "let theirs;");
        pupil.playground().sheet()->save();
        pupil.settle();
        QCOMPARE(textIn(file), "let theirs;");
        QCOMPARE(pupil.text("editor"), "let theirs;");
        pupil.click("Restore");
        pupil.playground().sheet()->save();
        pupil.playground().sheet()->edit("let quick;");
        pupil.playground().sheet()->save();
        pupil.settle();
        QCOMPARE(textIn(file), "let quick;");

        writeFile(file, "let followed;");
        QTRY_COMPARE(pupil.text("editor"), "let followed;");
        QCOMPARE(pupil.text("aside"), "");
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
        const Pupil pupil({file});
        QCOMPARE(pupil.text("editor"), "let second;");
        pupil.click("tab Formula");
        QCOMPARE(pupil.text("editor"), "L = b");
        pupil.click("Restore");
        QCOMPARE(pupil.text("editor"), "L = a");
        QTRY_COMPARE(QDir(draftsFolder()).entryList({"*.json"}), QStringList{"drafts-1.json"});
    }

    static void aCorrectedLessonShowsItsNewCode()
    {
        const Scratch folder;
        const QStringList arguments{toQt(folder.write("own.md", "# Mine\n```formula\nL = x^2\n```\n").string())};
        Pupil(arguments).click("slider x", QPointF(0, 14));
        folder.write("own.md", "# Mine\n```formula\nL = x^3\n```\n");
        const Pupil pupil(arguments);
        QCOMPARE(pupil.text("editor").trimmed(), "L = x^3");
        pupil.click("Restore");
        QCOMPARE(pupil.text("editor").trimmed(), "x = -3\nL = x^2");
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

        const Pupil pupil;
        const auto restored = [&] {
            pupil.click("Restore");
            return pupil.text("editor");
        };
        const auto opened = [&](const std::filesystem::path& file) {
            pupil.playground().sheet()->open(toQt(file.string()));
            pupil.settle();
            return pupil.text("editor");
        };
        pupil.click("Type a formula");
        QCOMPARE(pupil.text("editor"), "L = q");
        pupil.click("tab Script");
        QCOMPARE(pupil.text("editor"), "let a;");
        QCOMPARE(restored(), "let stored;");
        QCOMPARE(opened(newer), "let rewritten;");
        QCOMPARE(restored(), "let b;");
        opened(folder / "gone.js");
        pupil.playground().sheet()->close();
        pupil.settle();
        QCOMPARE(restored(), "let c;");
        pupil.click("tab Lessons");
        QVERIFY(pupil.text("editor").contains("tanh"));
        QCOMPARE(restored(), "L = old");
    }

    static void draftsThatCannotBeReadAreLeftAlone()
    {
        QDir().mkpath(draftsFolder());
        const auto file = toPath(draftsFolder() + "/drafts-1.json");
        writeFile(file, "a file that was cut sho");
        {
            const Pupil pupil;
            pupil.click("Type a formula");
            pupil.write("L = a");
        }
        QVERIFY(textIn(file).endsWith("cut sho"));
        const Pupil pupil;
        pupil.click("Type a formula");
        QCOMPARE(pupil.text("editor"), "L = a");
    }
};

QTEST_MAIN(DraftsWindowTest)
#include "DraftsWindowTest.moc"
