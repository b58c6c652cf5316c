#include "core/formats/Npy.h"
#include "tests/window/Driver.h"
#include "tests/window/losing/LosingVulkan.h"

using namespace tensorscope;
using namespace tensorscope::test;

class LostDeviceTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init()
    {
        startAfresh();
        setVulkanDevicesLost(false);
    }

    static void aLostDeviceOffersTheCpu_data()
    {
        QTest::addColumn<bool>("hasRun");
        QTest::addColumn<bool>("backward");
        QTest::newRow("in the first run") << false << false;
        QTest::newRow("in a later run") << true << false;
        QTest::newRow("going backward") << true << true;
    }
    static void aLostDeviceOffersTheCpu()
    {
        QFETCH(bool, hasRun);
        QFETCH(bool, backward);
        const Driver driver(withBoot("fashion-cnn") << "--backend" << "vulkan:0" << "--select" << "logits");
        if (driver.workbench().devices()->current() != "vulkan:0")
            QSKIP("There is no Vulkan device.");
        const auto messages = [&] { return driver.text("problem") + driver.text("failure"); };
        if (hasRun)
            driver.press(Qt::Key_F5);
        QCOMPARE(messages(), "");

        setVulkanDevicesLost(true);
        driver.press(Qt::Key_F5, backward ? Qt::ShiftModifier : Qt::NoModifier);
        QVERIFY2(messages().count("the device was lost") == 1, qPrintable(messages()));
        driver.click("Go on with the CPU");
        QCOMPARE(messages(), "");
        QCOMPARE(driver.workbench().devices()->current(), "cpu");
        driver.click("tab Output");
        QVERIFY(driver.probe().sight());
        VERIFY_NO(difference(driver.probe().sight()->exact,
            readNpy(sourceFile("tests/data/samples/fashion-cnn.logits.npy")), 1e-4, 1e-4));
    }
};

QTEST_MAIN(LostDeviceTest)
#include "LostDeviceTest.moc"
