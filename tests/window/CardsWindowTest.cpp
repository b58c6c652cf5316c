// The playground's cards teach right mathematics.
#include "tests/window/Pupil.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

/// Types formulas, and takes so many backward steps.
void begin(const Pupil& pupil, std::string_view formulas, int steps)
{
    pupil.click("Type a formula");
    pupil.write(formulas);
    for (int step = 0; step < steps; ++step)
        pupil.press(Qt::Key_F10);
}

QStringList rulesOf(const Pupil& pupil)
{
    QStringList rules;
    for (const auto& line : pupil.workbench().card()->rule().backward) {
        rules.push_back(toQt(plainText((line.name + " = " + line.value).toStdString())));
    }
    return rules;
}

QStringList termsOfSums(const Pupil& pupil)
{
    QStringList figures;
    for (const auto& section : pupil.workbench().card()->sections()) {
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
        const Pupil pupil;
        begin(pupil, "x = 3\nL = x*x", 1);
        const auto plot = pupil.item("termPlot 0").property("plot").value<std::shared_ptr<const Plot>>();
        QCOMPARE(plot->curves[0].points.size(), 97);
        for (const auto& point : plot->curves[0].points)
            QVERIFY(std::abs(point.y() - point.x() * point.x()) < 1e-4);
        const auto tangent = plot->curves[1].points.back() - plot->curves[1].points.front();
        QCOMPARE(tangent.y() / tangent.x(), 6);
        QCOMPARE(pupil.text("term 0"), "6");
        QVERIFY(pupil.find("term 1") == nullptr);
        QCOMPARE(rulesOf(pupil), QStringList{"∂L/∂x = ∂L/∂L · x + ∂L/∂L · x"});
    }

    static void aPartialSlopeSaysWhatIsFixed()
    {
        const Pupil pupil;
        begin(pupil, "x = 3\nu = x + 1\nL = x*u", 1);
        QVERIFY(pupil.item("termPlot 0").property("title").toString().endsWith("with u fixed"));
    }

    static void termsKeepTheirSigns()
    {
        const Pupil pupil;
        begin(pupil, "x = 1.5\na = x^2\nb = 3 * x\nL = a - b", 3);
        QCOMPARE(termsOfSums(pupil), QStringList({"-3", "3"}));
        QCOMPARE(pupil.text("termCheck 0"), "✓ (L(+h) − L(−h)) / 2h = 0, over all its uses");
        pupil.write("x = [1, 2]\na = x^2\nb = 3 * x\nL = sum(a - b)");
        pupil.workbench().debugger()->seek(4);
        pupil.settle();
        pupil.select("a");
        QCOMPARE(termsOfSums(pupil), QStringList({"[-3, -3]", "[2, 4]"}));
    }

    static void aVariableMayBeNamedL()
    {
        const Pupil pupil;
        begin(pupil, "L = 2\ny = sin(L)", 1);
        QVERIFY2(rulesOf(pupil).value(0).startsWith("∂y/∂L = ∂y/∂y"), qPrintable(rulesOf(pupil).join(';')));
        QVERIFY(pupil.text("termCheck 0").startsWith("✓ (y(+h) − y(−h))"));
        pupil.write("w = [1, 2]\nL = w^2");
        pupil.select("L");
        QVERIFY2(rulesOf(pupil).value(0).startsWith("∂ℒ/∂w = ∂ℒ/∂L"), qPrintable(rulesOf(pupil).join(';')));
    }

    static void detachIsExplained()
    {
        const Pupil pupil;
        begin(pupil, "x = 3\nd = detach(x)\nh = 2x\nL = h * d", 3);
        pupil.select("d");
        QVERIFY(pupil.find("termCheck 0") == nullptr);
        QVERIFY(pupil.workbench().card()->rule().words.contains("counts as a constant"));
        QCOMPARE(pupil.text("Goes out"), "x gets no gradient along this path, because it is detached.");
        pupil.select("h");
        QCOMPARE(pupil.text("termCheck 0"), "✓ (L(+h) − L(−h)) / 2h = 6, with what is detached fixed");
    }

    static void aKinkIsNoFailure()
    {
        const Pupil pupil;
        begin(pupil, "x = 0\nL = relu(x)", 1);
        QCOMPARE(pupil.text("termCheck 0"), "A kink: 0 on the left, 1 on the right");
    }
};

QTEST_MAIN(CardsWindowTest)
#include "CardsWindowTest.moc"
