#include "app/script/ScriptHost.h"
#include "core/formats/Npy.h"
#include "core/tensor/Operations.h"
#include "tests/gpu/standin/StandInVulkan.h"
#include "tests/window/Driver.h"

using namespace tensorscope;
using namespace tensorscope::test;

class DeviceWindowTest : public WithWindow {
    Q_OBJECT

    static std::string wrongLogits(const Driver& driver)
    {
        driver.click("tab Output");
        const auto expected = readNpy(sourceFile("tests/data/samples/fashion-cnn.logits.npy"));
        return driver.probe().view() ? difference(valuesOf(driver.probe()), expected, 1e-4, 1e-4) : "none is shown";
    }

private Q_SLOTS:
    static void init()
    {
        startAfresh();
        resetStandIn();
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

        standIn().isLost = true;
        driver.press(Qt::Key_F5, backward ? Qt::ShiftModifier : Qt::NoModifier);
        QVERIFY2(messages().count("the device was lost") == 1, qPrintable(messages()));
        driver.click("Go on with the CPU");
        QCOMPARE(messages(), "");
        QCOMPARE(driver.workbench().devices()->current(), "cpu");
        VERIFY_NO(wrongLogits(driver));
    }

    static void aLostDeviceIsOpenedAgainButNothingIsRepeatedUnasked()
    {
        const Driver driver(withBoot("fashion-cnn") << "--backend" << "vulkan:0" << "--select" << "logits");
        if (driver.workbench().devices()->current() != "vulkan:0")
            QSKIP("There is no Vulkan device.");
        const auto first = driver.workbench().devices()->backend();
        standIn().isLost = true;
        driver.press(Qt::Key_F5);
        QTRY_VERIFY(driver.workbench().devices()->backend() != first);
        driver.settle();
        QCOMPARE(driver.workbench().devices()->backend()->work().kernels, 0);

        standIn().isLost = false;
        driver.press(Qt::Key_F5);
        QCOMPARE(driver.text("problem") + driver.text("failure"), "");
        QCOMPARE(driver.workbench().devices()->current(), "vulkan:0");
        VERIFY_NO(wrongLogits(driver));
    }

    static void aScriptGetsALostDeviceAgain()
    {
        if (Devices().list().size() == 1)
            QSKIP("There is no Vulkan device.");
        ScriptHost host;
        const auto total = [&] { return sum(arange(5, DType::Float32, host.backend("vulkan")), {0}).toData().at(0); };
        QCOMPARE(total(), 10.0);
        standIn().isLost = true;
        VERIFY_REFUSED(total(), "the device was lost");
        standIn().isLost = false;
        QCOMPARE(total(), 10.0);
    }

    static void autoNamesAFaultyGpuAndTakesTheCpu()
    {
        if (Devices().list().size() != 2)
            QSKIP("There is not just one Vulkan device.");
        standIn().isHardware = true;
        QCOMPARE(Devices().open("auto")->info().id, "vulkan:0");

        standIn().addedToDriverVersion = 1;
        standIn().spoilsSums = true;
        const Driver driver(withBoot("fashion-cnn") << "--backend" << "auto" << "--select" << "logits" << "--run");
        const auto problem = driver.text("problem");
        QVERIFY2(problem.contains(toQt(Devices().list()[1].name) + " failed its self-test"), qPrintable(problem));
        QCOMPARE(driver.workbench().devices()->current(), "cpu");
        VERIFY_NO(wrongLogits(driver));
    }
};

QTEST_MAIN(DeviceWindowTest)
#include "DeviceWindowTest.moc"
