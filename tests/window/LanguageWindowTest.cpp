#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

/// The sample language model, which was taught who gets a gift.
class LanguageWindowTest : public WithWindow {
    Q_OBJECT

    static QStringList withGift()
    {
        return {toQt(sourceFile("resources/samples/tiny-llama.gguf").string()), "--text",
            "When Anna and Ben went to the park, Ben gave the ball to", "--backend", "cpu", "--run"};
    }

    static QString bestToken(const Driver& app) { return app.item("next 0").property("about").value<ShareRow>().name; }

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aTextIsCutIntoTokensAndGoesOn()
    {
        const Driver app(withGift());
        QCOMPARE(app.text("tokenCount"), "15 tokens");
        QCOMPARE(bestToken(app), "Anna");
        app.click("generate");
        QTRY_COMPARE(app.text("generate"), "Generate");
        app.settle();
        const auto generated = app.workbench().next()->generated();
        QVERIFY(generated.size() >= 2);
        QCOMPARE(generated[0].text, "Anna");
        QCOMPARE(generated[1].text, ".");
        app.click(QString("generated %1").arg(generated.size() - 1));
        QCOMPARE(app.workbench().next()->opened(), generated.size() - 1);
        QCOMPARE(bestToken(app), generated.last().text);
    }

    static void aDroppedFolderShowsALabelledHeadAndTheLens()
    {
        const Scratch scratch;
        const auto workspace = toQt((scratch / "keeper.tensorscope").string());
        {
            const Driver app({"--backend", "cpu"});
            app.drop(sourceFile("tests/data/language/llama-original"));
            app.click("text");
            app.press(Qt::Key_A, Qt::ControlModifier);
            app.type("the keeper");
            QTRY_COMPARE(app.workbench().text()->words(), "the keeper");
            QTRY_VERIFY(!app.workbench().maps()->table().rows.empty());
            app.settle();
            QCOMPARE(app.probe().plane(), 0);
            QVERIFY(app.probe().view()->labelsAlong(3) != nullptr);
            app.workbench().workspace()->save(workspace, {}, 1);
            app.settle();
        }
        QCOMPARE(Driver(QStringList{workspace}).workbench().text()->words(), "the keeper");
    }

    static void typingRunsTheModelAgain()
    {
        const Driver app(withGift());
        app.click("text");
        app.press(Qt::Key_A, Qt::ControlModifier);
        app.type("When Anna and Ben went to the park, Anna gave the ball to");
        QTRY_COMPARE(bestToken(app), "Ben");
    }

    static void theLensAndTheHeadsHaveARowForEachBlock()
    {
        const Driver app(withGift());
        const auto& table = app.workbench().maps()->table();
        app.click("Lens");
        QCOMPARE(table.rows.size(), 4U);
        QCOMPARE(table.rows.back().back().text, "Anna");
        QCOMPARE(app.workbench().graph()->scene().predictions.size(), 4U);
        QVERIFY(app.workbench().graph()->scene().predictions.rbegin()->second.starts_with("→ Anna 96"));
        app.click("Heads");
        QCOMPARE(table.rows.size(), 4U);
        QCOMPARE(table.heads, 4);
    }

    static void anotherModelStartsAtTheFirstQuestionAboutHeads()
    {
        const Driver app(withGift());
        auto& maps = *app.workbench().maps();
        QVERIFY(maps.setProperty("question", 6) && maps.setProperty("key", 14));
        app.drop(sourceFile("tests/data/language/llama-original"));
        QCOMPARE(maps.property("question").toInt(), 0);
        QCOMPARE(maps.property("key").toInt(), 0);
    }

    static void withoutATextNoKeyTakesAToken()
    {
        const Driver app({withGift().front(), "--shape", "1x4", "--backend", "cpu", "--run"});
        app.item("next 0").forceActiveFocus();
        app.press(Qt::Key_Right);
        QVERIFY(app.workbench().next()->generated().isEmpty());
    }
};

QTEST_MAIN(LanguageWindowTest)
#include "LanguageWindowTest.moc"
