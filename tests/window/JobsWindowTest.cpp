// The start page's jobs, and what the menus and tabs offer for each kind of model.

#include "app/window/items/ManualPage.h"
#include "core/formats/Files.h"
#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

/// Whether a menu has an item, ready or dimmed.
bool offers(const Driver& driver, const QString& menu, const QString& item)
{
    driver.click(menu);
    const bool isThere = driver.find(item) != nullptr;
    driver.press(Qt::Key_Escape);
    return isThere;
}

} // namespace

class JobsWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    void init() { startAfresh(); }

    void aTrainingStepOpensAtTheLineThatMadeItsNan()
    {
        const Driver driver({"--backend", "cpu"});
        driver.click("Find a NaN in training");
        QCOMPARE(driver.selected(), "2 / sqrt_1");
        const auto* source = driver.workbench().source();
        QCOMPARE(source->place(), "train.py:12");
        QCOMPARE(source->path(), "docs/example/train.py");
        QVERIFY(source->current() >= 0);
    }

    void aBrokenGgufOpensAtItsFaultAndTakesTheReferencesWeight()
    {
        const Driver driver({"--backend", "cpu"});
        driver.click("Find what broke a GGUF");
        QCOMPARE(driver.text("outcome"), "differs");
        QCOMPARE(driver.selected(), "model / layers.0 / self_attn / q_proj");
        QVERIFY(driver.text("comparisonVerdict").contains("Q and K were not permuted"));
        QVERIFY(!driver.find("&Train") && !driver.find("tab Train"));
        driver.click("cure");
        QVERIFY(driver.text("comparisonVerdict").startsWith("model / layers.0 / self_attn / k_proj"));
    }

    void anInt8ModelOpensWithItsCosts()
    {
        const Driver driver({"--backend", "cpu"});
        driver.click("See what int8 costs");
        QCOMPARE(driver.text("outcome"), "same");
        QCOMPARE(driver.workbench().classes()->top().front().name, "Shirt");
        driver.click("cost 1");
        QVERIFY(driver.text("cost 1").startsWith(driver.selected() + ' '));
        QVERIFY(driver.workbench().selection()->selectNamed("SOFTMAX"));
        QVERIFY(!driver.find("tab Train"));
    }

    void theFirstHeadIsListedAndStaysInViewWhenSilenced()
    {
        const Driver driver({"--backend", "cpu"});
        driver.click("Find the heads behind an answer");
        driver.click("tab Heads");
        QCOMPARE(driver.workbench().maps()->topHeads().at(1).name, "Block 3, head 1");
        driver.click("top head 1");
        const auto head = [&] { return driver.selected() + ", " + driver.text("headTitle"); };
        QCOMPARE(head(), "model / layers.3 / self_attn, Where “to” looks, in head 1");
        driver.click("silence");
        QCOMPARE(head(), "model / layers.3 / self_attn, Where “to” looks, in head 1");
        QCOMPARE(driver.text("silence"), "Silenced");
        QVERIFY(driver.workbench().maps()->topHeads().at(1).name != "Block 3, head 1");
        driver.press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(driver.text("silence"), "Silence head");
    }

    void aLessonIsHandedOutUnderItsName()
    {
        const Scratch scratch;
        const Driver driver({"--backend", "cpu"});
        driver.click("Take or give a lesson");
        driver.click("handOut");
        QVERIFY(qobject_cast<QFileDialog*>(QApplication::activeModalWidget())
                ->selectedFiles()
                .value(0)
                .endsWith("/The chain rule.html"));
        driver.chooseFile(scratch / "lesson.html");
        QVERIFY(asText(readFile(scratch / "lesson.html")).find("The chain rule") != std::string_view::npos);
    }

    void everyJobHasItsWalkthrough()
    {
        const Driver driver;
        QStringList jobs{"Take or give a lesson"};
        for (const auto& sample : Document::samples())
            jobs += QStringList(sample.walkthrough.isEmpty() ? 0 : 1, sample.title);
        QCOMPARE(jobs.size(), 6);
        for (const auto& job : jobs) {
            driver.click("walkthrough " + job);
            QVERIFY(driver.find("manual"));
            QVERIFY2(!driver.window().findChild<ManualPage*>()->heading().isEmpty(), qPrintable(job));
            driver.press(Qt::Key_Escape);
        }
    }

    void menusHaveOnlyWhatApplies()
    {
        const Driver driver({"--backend", "cpu"});
        QVERIFY(!driver.find("&Edit") && !driver.find("&Train") && !driver.find("&Script"));
        QVERIFY(!offers(driver, "&Run", "Forward"));

        driver.press(Qt::Key_F, Qt::AltModifier);
        driver.press(Qt::Key_Right);
        QVERIFY(!driver.find("Undo") && driver.find("Precision"));
        driver.press(Qt::Key_Escape);

        driver.click("Convolutional classifier");
        QVERIFY(driver.find("&Edit") && driver.find("&Train") && !driver.find("&Script"));
        QVERIFY(offers(driver, "&Run", "Grad-CAM here") && !offers(driver, "&Run", "Generate tokens"));
        QVERIFY(!driver.find("tab Lens") && !driver.find("tab Gradient flow"));
        driver.press(Qt::Key_F5, Qt::ShiftModifier);
        QVERIFY(driver.find("tab Gradient flow") || driver.find("tab Flow"));

        driver.press(Qt::Key_W, Qt::ControlModifier);
        driver.click("Find the heads behind an answer");
        QVERIFY(!offers(driver, "&Run", "Grad-CAM here") && offers(driver, "&Run", "Generate tokens"));
        QVERIFY(!offers(driver, "&File", "Choose class names…"));

        driver.press(Qt::Key_2, Qt::ControlModifier);
        QVERIFY(!driver.find("&Edit") && !driver.find("&Train") && driver.find("&Script"));
    }

    void theCommandLineTakesATextFileAndAReference()
    {
        const Scratch scratch;
        const auto sample = [](const char* name) { return toQt((sourceFile("resources/samples") / name).string()); };
        const Driver driver(
            {sample("tiny-llama-broken.gguf"), "--backend", "cpu", "--against", sample("tiny-llama.gguf"),
                "--text-file", toQt(scratch.write("text.txt", "The capital of France is").string())});
        QCOMPARE(driver.workbench().text()->property("words").toString(), "The capital of France is");
        QCOMPARE(driver.text("outcome"), "differs");
    }

    void aFolderIsAReferenceWithALastSlashToo()
    {
        const auto folder = toQt(sourceFile("tests/data/language/gpt2-plain").string());
        const Driver driver({folder, "--backend", "cpu", "--against", folder + '/'});
        QCOMPARE(driver.text("compare"), "gpt2-plain");
        QCOMPARE(driver.text("outcome"), "same");
    }
};

QTEST_MAIN(JobsWindowTest)
#include "JobsWindowTest.moc"
