#include "core/formats/Files.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "gpu/VulkanBackend.h"
#include "tests/support/Scratch.h"
#include "tests/support/Sketch.h"
#include "tests/window/Driver.h"

#include <QXmlStreamReader>

#include <random>

using namespace tensorscope;
using namespace tensorscope::test;

class TrustWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aSaveThatWaitsIsDoneEvenIfTheWindowCloses()
    {
        std::atomic saved = false;
        std::atomic looked = false;
        {
            Jobs jobs;
            jobs.post({Jobs::Lane::Files, &jobs, "Reading"}, [](Ticket& ticket) {
                while (!ticket.cancelled())
                    QThread::yieldCurrentThread();
            });
            jobs.post(Jobs::saving(&jobs, "the table"), [&](Ticket& ticket) { saved = !ticket.cancelled(); });
            jobs.post({Jobs::Lane::Files, &jobs, "Looking"}, [&](Ticket&) { looked = true; });
        }
        QVERIFY(saved);
        QVERIFY(!looked);
    }

    static void aFileCutShortWhileOpenCanBeReloaded()
    {
        const Scratch folder;
        const auto file = folder / "model.onnx";
        std::filesystem::copy(sourceFile("resources/samples/fashion-transformer.onnx"), file);
        const Driver driver({toQt(file.string()), "--backend", "cpu"});
        std::filesystem::resize_file(file, 100);
        QTRY_VERIFY(driver.text("changedFile").contains("model.onnx has changed"));
        driver.press(Qt::Key_F5);
        QVERIFY2(driver.text("failure").contains("changed since it was opened"), qPrintable(driver.text("failure")));
        driver.click("Reload");
        QVERIFY(driver.text("problem").contains("model.onnx"));

        writeFile(file, readFile(sourceFile("resources/samples/fashion-cnn.onnx")));
        driver.click("Reload");
        driver.press(Qt::Key_F5);
        QCOMPARE(driver.text("changedFile") + driver.text("failure") + driver.text("problem"), "");
        QCOMPARE(driver.text("health"), "No NaN");
    }

    static void aFullDeviceOffersTheCpu()
    {
        const auto devices = vulkanDevices();
        if (devices.empty() || devices[0].kind != DeviceKind::Software)
            QSKIP("Only a software device is known to refuse a tensor of 2 GiB.");
        const Scratch folder;
        writeOnnx(folder / "huge.onnx",
            *Sketch()
                .input("column", {{1 << 15}, {1}})
                .input("row", {{1}, {(1 << 14) + 1}})
                .layer("table", "Add", {"column", "row"})
                .layer("most", "ReduceMax", {"table"})
                .model({"most"}));
        const Driver driver(
            {toQt((folder / "huge.onnx").string()), "--backend", "vulkan:0", "--run", "--select", "most"});
        QVERIFY2(driver.text("failure").contains("table (Add)"), qPrintable(driver.text("failure")));
        driver.click("Go on with the CPU");
        QCOMPARE(driver.text("failure"), "");
        QCOMPARE(driver.workbench().devices()->current(), "cpu");
        QVERIFY(driver.probe().view()->statistics().maximum > 6);
    }

    static void namesStayText()
    {
        const std::string name = "<img src='x'><b>&amp;\"=1+1 ${x} %1 שלום";
        const Scratch folder;
        writeOnnx(
            folder / "odd.onnx", *Sketch().input("x", {{2}, {2}}).layer(name, "Log", {"x"}, {name}).model({name}));
        const Driver driver({toQt((folder / "odd.onnx").string()), "--backend", "cpu", "--backward"});
        driver.select(toQt(name));
        driver.press(Qt::Key_W);
        int shown = 0;
        for (const auto* tab : {"tab Step", "tab Details", "tab Profile", "tab Problems (1)", "tab Watch"}) {
            driver.click(tab);
            for (QList left{driver.window().contentItem()}; !left.isEmpty();) {
                const auto* item = left.takeLast();
                left += item->childItems();
                if (item->property("textFormat").isValid() && item->property("text").toString().contains("<img")) {
                    QCOMPARE(item->property("textFormat").toInt(), Qt::PlainText);
                    ++shown;
                }
            }
        }
        QVERIFY(shown > 10);

        driver.workbench().graph()->save(toQt((folder / "graph.svg").string()), false);
        driver.settle();
        QString words;
        QXmlStreamReader svg(toQt(asText(readFile(folder / "graph.svg"))));
        while (!svg.atEnd()) {
            svg.readNext();
            QVERIFY(!svg.hasError() && svg.name() != u"img" && svg.name() != u"b");
            words += svg.text();
        }
        QVERIFY(words.contains("<img src="));
    }

    /// Most actions come while the last ones are still at work. Under the sanitizers, this finds leaks too.
    static void twoHundredRandomRoundsLeaveNothingBehind()
    {
        const Driver driver({"--backend", "cpu"});
        auto& bench = driver.workbench();
        std::vector<std::weak_ptr<const Model>> models;
        connect(bench.document(), &Document::replaced, bench.document(), [&] {
            if (bench.document()->isOpen())
                models.emplace_back(driver.analysis().model);
        });
        std::mt19937 random(1);
        const auto open = [&] {
            bench.document()->setUnsaved(false);
            bench.document()->openSample(static_cast<int>(random() % Document::samples().size()));
        };
        const auto close = [&] {
            bench.document()->setUnsaved(false);
            bench.document()->abandon();
        };
        const auto key = [&](Qt::Key code, Qt::KeyboardModifiers modifiers = {}) {
            return [&driver, code, modifiers] { QTest::keyClick(&driver.window(), code, modifiers); };
        };
        std::vector<std::function<void()>> actions{open, close, key(Qt::Key_F5), key(Qt::Key_F5, Qt::ShiftModifier),
            key(Qt::Key_F10), key(Qt::Key_F10, Qt::ShiftModifier), key(Qt::Key_F11), key(Qt::Key_Escape),
            key(Qt::Key_Delete), key(Qt::Key_Z, Qt::ControlModifier), key(Qt::Key_W),
            [&] { bench.selection()->select(static_cast<int>(random() % 20)); }};
        // On a slow machine, more of the models are closed before they are open.
        for (int round = 0; round < 200 || (models.size() <= 100 && round < 1000); ++round) {
            std::ranges::shuffle(actions, random);
            for (const auto& action : actions) {
                action();
                QTest::qWait(static_cast<int>(random() % 3 == 0 ? random() % 12 : 0));
            }
            if (round % 10 == 0)
                driver.settle();
        }
        close();
        driver.settle();
        QVERIFY(models.size() > 100);
        QCOMPARE(std::ranges::count_if(models, [](const auto& model) { return !model.expired(); }), 0);
        QCOMPARE(bench.devices()->backend()->liveBytes(), 0U);
        bench.document()->disconnect(bench.document());
    }
};

QTEST_MAIN(TrustWindowTest)
#include "TrustWindowTest.moc"
