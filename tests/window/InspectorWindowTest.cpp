#include "tests/window/Steps.h"

using namespace tensorscope;
using namespace tensorscope::test;

class InspectorWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void aBudgetHidesNothing()
    {
        std::map<QString, std::pair<Data, Data>> seen;
        for (const auto* budget : {"unlimited", "60K"}) {
            const Driver driver(withBoot("fashion-transformer") << "--backward" << "--memory-budget" << budget);
            const auto snapshot = driver.workbench().debugger()->snapshot();
            const bool isLean = !seen.empty();
            QCOMPARE(snapshot->keptBytes <= 60 * 1024, isLean);
            for (const auto& layer : driver.analysis().graph().layers) {
                if (layer.op != "Softmax" && layer.op != "LayerNormalization")
                    continue;
                QVERIFY(!snapshot->thumbnails[layer.outputs[0]].isNull());
                driver.select(toQt(layer.name));
                driver.click("tab Step");
                QVERIFY(driver.workbench().card()->property("ready").toBool());
                driver.click("tab Output");
                const std::pair now(valuesOf(driver.probe()), valuesOf(*driver.workbench().inspector()->gradient()));
                QVERIFY(seen.try_emplace(toQt(layer.name), now).first->second == now);
            }
        }
        QVERIFY(seen.size() > 3);
    }

    static void aWatchFollowsTheInput()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        showChannel(driver, 1);
        driver.click("plane");
        driver.press(Qt::Key_W);
        const auto cell = driver.probe().cell();
        const auto watched = [&] { return driver.text("watch 0").section(": ", -1).toDouble(); };
        const auto first = watched();
        QVERIFY(std::abs(first - valuesOf(driver.probe()).at(cell)) < 1e-3);
        driver.workbench().inputs()->chooseRandom(driver.analysis().graph().inputs[0]);
        driver.settle();
        QVERIFY(watched() != first && std::abs(watched() - valuesOf(driver.probe()).at(cell)) < 1e-3);
        driver.select("logits");
        driver.click("watch 0");
        QCOMPARE(driver.probe().cell(), cell);
    }

    static void aCellShowsWhereItLooks()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        driver.probe().reveal(std::int64_t{5} * 14 + 6);
        driver.settle();
        // The first convolution is 3×3, with a stride of 2 and a padding of 1.
        QCOMPARE(driver.text("originText"), "3×3 at [9:12, 11:14]");
        driver.click("Hide");
        QVERIFY(driver.find("originText") == nullptr);
    }

    static void aBlockShowsItsAttentionByHead()
    {
        const Driver driver(withBoot("fashion-transformer") << "--run");
        QVERIFY(driver.find("tab Attention") == nullptr);
        const auto& graph = driver.analysis().graph();
        const auto softmax = std::ranges::find(graph.layers, "Softmax", &Layer::op) - graph.layers.begin();
        const auto& outline = *driver.analysis().outline;
        driver.workbench().selection()->select(outline[outline.entryOf(static_cast<LayerId>(softmax))].parent);
        driver.settle();
        driver.click("tab Attention");
        const auto& maps = valuesOf(driver.probe());
        QCOMPARE(driver.probe().planeCount(), maps.shape()[1]);
        QVERIFY(driver.probe().planeCount() > 1);
        QVERIFY(std::abs(driver.probe().view()->statistics().mean * static_cast<double>(maps.shape()[3]) - 1) < 1e-5);
        driver.probe().reveal(maps.size() - 1);
        driver.settle();
        QCOMPARE(driver.text("originTitle"),
            toQt(fmt::format("Head {}, query {}", maps.shape()[1] - 1, maps.shape()[2] - 1)));
        QVERIFY(!driver.workbench().origin()->picture().value<QmlPicture>().image.isNull());
    }

    static void aFolderShowsWhatExcitesAChannel()
    {
        const Scratch folder;
        std::filesystem::copy(sourceFile("resources/samples/pictures"), folder / "pictures");
        folder.write("pictures/broken.png", "no picture");
        const Driver driver(withBoot("fashion-cnn") << "--run");
        driver.workbench().pictures()->search(pathIn(folder, "pictures"));
        driver.settle();
        QVERIFY(driver.text("picturesSource").contains("1 unreadable"));
        driver.select("logits");
        driver.probe().pick(9);
        driver.settle();
        QCOMPARE(driver.text("picture 0"), "boot.png");
        const auto second = driver.text("picture 1");
        driver.click("picture 1");
        QCOMPARE(driver.workbench().inputs()->items()[0].source, second);
    }

    static void theProfileHasSpreadsAndARoofline()
    {
        const Driver driver(withBoot("fashion-cnn") << "--run");
        driver.click("tab Profile");
        driver.click("Time again");
        QVERIFY(driver.text("profileNote").startsWith("Medians of"));
        const auto& table = *driver.workbench().table();
        const auto cells = table.data(table.index(0), LayerTable::Cells).toStringList();
        QVERIFY(cells[LayerTable::Deviation].endsWith('%') && !cells[LayerTable::FlopRate].isEmpty());
        driver.click("Roofline");
        QVERIFY(driver.text("profileNote").contains(QRegularExpression("of the (memory|compute) limit")));
        QVERIFY(driver.item("roofline").width() > 400 && driver.item("roofline").height() > 120);
    }
};

QTEST_MAIN(InspectorWindowTest)
#include "InspectorWindowTest.moc"
