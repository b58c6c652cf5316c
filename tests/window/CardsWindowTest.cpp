// The playground's cards teach right mathematics.
#include "tests/window/PlaygroundDriver.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

/// Types formulas, and takes so many backward steps.
void begin(const PlaygroundDriver& driver, std::string_view formulas, int steps)
{
    driver.click("Type a formula");
    driver.write(formulas);
    for (int step = 0; step < steps; ++step)
        driver.press(Qt::Key_F10);
}

QStringList rulesOf(const PlaygroundDriver& driver)
{
    QStringList rules;
    for (const auto& line : driver.workbench().card()->rule().backward) {
        rules.push_back(toQt(plainText((line.name + " = " + line.value).toStdString())));
    }
    return rules;
}

QStringList termsOfSums(const PlaygroundDriver& driver)
{
    QStringList figures;
    for (const auto& section : driver.workbench().card()->sections()) {
        for (const auto& share : section.shares)
            figures.push_back(share.figure);
    }
    return figures;
}

} // namespace

class CardsWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init()
    {
        startAfresh();
        QDir(draftsFolder()).removeRecursively();
    }

    static void aSquareIsAParabola()
    {
        const PlaygroundDriver driver;
        begin(driver, "x = 3\nL = x*x", 1);
        const auto plot = driver.item("termPlot 0").property("plot").value<std::shared_ptr<const Plot>>();
        QCOMPARE(plot->curves[0].points.size(), 97);
        for (const auto& point : plot->curves[0].points)
            QVERIFY(std::abs(point.y() - point.x() * point.x()) < 1e-4);
        const auto tangent = plot->curves[1].points.back() - plot->curves[1].points.front();
        QCOMPARE(tangent.y() / tangent.x(), 6);
        QCOMPARE(driver.text("term 0"), "6");
        QVERIFY(driver.find("term 1") == nullptr);
        QCOMPARE(rulesOf(driver), QStringList{"∂L/∂x = ∂L/∂L · x + ∂L/∂L · x"});
    }

    static void aPartialSlopeSaysWhatIsFixed()
    {
        const PlaygroundDriver driver;
        begin(driver, "x = 3\nu = x + 1\nL = x*u", 1);
        QVERIFY(driver.item("termPlot 0").property("title").toString().endsWith("with u fixed"));
    }

    static void termsKeepTheirSigns()
    {
        const PlaygroundDriver driver;
        begin(driver, "x = 1.5\na = x^2\nb = 3 * x\nL = a - b", 3);
        QCOMPARE(termsOfSums(driver), QStringList({"-3", "3"}));
        QCOMPARE(driver.text("termCheck 0"), "✓ (L(+h) − L(−h)) / 2h = 0, over all its uses");
        driver.write("x = [1, 2]\na = x^2\nb = 3 * x\nL = sum(a - b)");
        driver.workbench().debugger()->seek(4);
        driver.settle();
        driver.select("a");
        QCOMPARE(termsOfSums(driver), QStringList({"[-3, -3]", "[2, 4]"}));
    }

    static void aVariableMayBeNamedL()
    {
        const PlaygroundDriver driver;
        begin(driver, "L = 2\ny = sin(L)", 1);
        QVERIFY2(rulesOf(driver).value(0).startsWith("∂y/∂L = ∂y/∂y"), qPrintable(rulesOf(driver).join(';')));
        QVERIFY(driver.text("termCheck 0").startsWith("✓ (y(+h) − y(−h))"));
        driver.write("w = [1, 2]\nL = w^2");
        driver.select("L");
        QVERIFY2(rulesOf(driver).value(0).startsWith("∂ℒ/∂w = ∂ℒ/∂L"), qPrintable(rulesOf(driver).join(';')));
    }

    static void detachIsExplained()
    {
        const PlaygroundDriver driver;
        begin(driver, "x = 3\nd = detach(x)\nh = 2x\nL = h * d", 3);
        driver.select("d");
        QVERIFY(driver.find("termCheck 0") == nullptr);
        QVERIFY(driver.workbench().card()->rule().words.contains("counts as a constant"));
        QCOMPARE(driver.text("Goes out"), "x gets no gradient along this path, because it is detached.");
        driver.select("h");
        QCOMPARE(driver.text("termCheck 0"), "✓ (L(+h) − L(−h)) / 2h = 6, with what is detached fixed");
    }

    static void aKinkIsNoFailure()
    {
        const PlaygroundDriver driver;
        begin(driver, "x = 0\nL = relu(x)", 1);
        QCOMPARE(driver.text("termCheck 0"), "A kink: 0 on the left, 1 on the right");
    }
};

QTEST_MAIN(CardsWindowTest)
#include "CardsWindowTest.moc"
