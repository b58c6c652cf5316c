// The playground's cards teach right mathematics.
#include "app/media/Export.h"
#include "app/window/items/TileItem.h"
#include "core/formats/Files.h"
#include "tests/support/Scratch.h"
#include "tests/window/PlaygroundDriver.h"

#include <QAccessible>
#include <QRegularExpression>
#include <QSvgRenderer>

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

const TilePicture& pictureOfTile(const Driver& driver, const QString& symbol)
{
    return dynamic_cast<TileItem&>(driver.item("tile " + symbol)).picture();
}

QPointF middleOfCell(const Driver& driver, const QString& symbol, int row, int column)
{
    const auto& picture = pictureOfTile(driver, symbol);
    return {(column + 0.5) * picture.area().width() / picture.grid().width(),
        (row + 0.5) * picture.area().height() / picture.grid().height()};
}

QString shownSum(const Driver& driver)
{
    const auto rows = driver.workbench().cell()->property("rows").value<QList<SumRow>>();
    return driver.find("sum") != nullptr && !rows.isEmpty() ? rows.front().spoken : QString();
}

void exportBy(const Driver& driver, const QString& command, const std::filesystem::path& file)
{
    driver.press(Qt::Key_P, Qt::ControlModifier);
    driver.type(command.toStdString());
    driver.press(Qt::Key_Return);
    driver.chooseFile(file);
}

constexpr std::string_view twoProducts = "x = [1, 2]\nW = [[1, 0], [-1, 3]]\nh = W @ x\nL = sum(h * h)";

} // namespace

class CardsWindowTest : public WithWindow {
    Q_OBJECT

private Q_SLOTS:
    static void init()
    {
        startAfresh();
        QDir(draftsFolder()).removeRecursively();
    }

    static void aCellShowsItsSumAndLeadsOnToItsTerms()
    {
        const PlaygroundDriver driver;
        begin(driver, twoProducts, 0);
        driver.press(Qt::Key_F5, Qt::ShiftModifier);
        driver.select("h");
        QCOMPARE(pictureOfTile(driver, "@{x}").grid(), QSize(2, 1));
        driver.hover("tile @{x}", middleOfCell(driver, "@{x}", 0, 0));
        QCOMPARE(shownSum(driver), "∇x[0] = 1 × 2 + (-1) × 10 = -8");
        QCOMPARE(pictureOfTile(driver, "{W}").tile().lit, (std::vector{true, false, true, false}));
        driver.hover("graph", {5, 5});
        QCOMPARE(shownSum(driver), "");
        QVERIFY(pictureOfTile(driver, "{W}").tile().lit.empty());

        driver.click("tile @{x}", middleOfCell(driver, "@{x}", 0, 0));
        driver.press(Qt::Key_Right);
        QCOMPARE(shownSum(driver), "∇x[1] = 0 × 2 + 3 × 10 = 30");
        // h is used twice, and each use is a term.
        driver.click("factor ∇h[1]");
        QCOMPARE(shownSum(driver), "∇h[1] = 5 + 5 = 10");
        driver.click("factor from h · h");
        QCOMPARE(shownSum(driver), "∇h[1] = 1 × 5 = 5");
        driver.click("factor h[1]");
        QCOMPARE(driver.selected(), "h");
        QVERIFY(driver.workbench().card()->isForward());
        QCOMPARE(shownSum(driver), "h[1] = -1 × 1 + 3 × 2 = 5");
        driver.click("sumBack");
        QCOMPARE(shownSum(driver), "∇h[1] = 1 × 5 = 5");
    }

    static void theGradientOfAnInputAddsUpItsUses()
    {
        const PlaygroundDriver driver;
        begin(driver, "x = [1, 2]\na = x^2\nb = 3 * x\nL = sum(a - b)", 0);
        const auto sumAfter = [&](int steps) {
            driver.workbench().debugger()->seek(steps);
            driver.settle();
            driver.select("x");
            driver.workbench().inspector()->setTab(Inspector::Outputs);
            driver.settle();
            driver.workbench().inspector()->probe()->reveal(1);
            driver.settle();
            driver.click("gradientSum");
            return shownSum(driver);
        };
        QCOMPARE(sumAfter(3), "∇x[1] = -3");
        QCOMPARE(sumAfter(4), "∇x[1] = 4 + (-3) = 1");
        driver.click("factor from b");
        QCOMPARE(driver.selected(), "b");
        QVERIFY2(shownSum(driver).endsWith(" = -3"), qPrintable(shownSum(driver)));
    }

    static void aForwardStepOfSingleNumbersSpellsItsArithmetic()
    {
        const PlaygroundDriver driver;
        begin(driver, "w = -2\nx = 3\nL = w * x", 0);
        driver.press(Qt::Key_F5);
        driver.select("L");
        QCOMPARE(driver.text("Goes out"), "L = -2 × 3 = -6");
    }

    static void aRealConvolutionShowsItsLargestTerms()
    {
        const Driver driver(withBoot("fashion-cnn") + QStringList{"--run"});
        driver.select("block.conv1");
        driver.workbench().inspector()->probe()->reveal(3 * 14 * 14 + 7 * 14 + 7);
        driver.settle();
        const auto wanted = valuesOf(driver.probe()).at(3 * 14 * 14 + 7 * 14 + 7);
        driver.click("valueSum");
        const auto rows = driver.workbench().cell()->property("rows").value<QList<SumRow>>();
        QCOMPARE(rows.front().text, "y[0,3,7,7]");
        QCOMPARE(rows.back().text, "+ 139 smaller terms");
        double total = 0;
        for (const auto& row : rows.mid(1))
            total += row.figure.toDouble();
        QVERIFY(std::abs(total - wanted) < 5e-3);
        QCOMPARE(std::ranges::count(pictureOfTile(driver, "x").tile().lit, true), 9);
        QCOMPARE(pictureOfTile(driver, "y").tile().picked, 7 * 14 + 7);
    }

    static void exportingLeavesThePassWhereItWas()
    {
        const Scratch folder;
        const PlaygroundDriver driver;
        begin(driver, twoProducts, 0);
        driver.workbench().debugger()->seek(2);
        driver.settle();
        exportBy(driver, "web page", folder / "page.html");
        QVERIFY(asText(readFile(folder / "page.html")).find("h = W @ x") != std::string::npos);
        exportBy(driver, "animation", folder / "steps.gif");
        QVERIFY(asText(readFile(folder / "steps.gif")).starts_with("GIF89a"));
        QCOMPARE(driver.workbench().debugger()->stepsTaken(), 2);
        QCOMPARE(driver.text("stepsTaken"), "2 of 3 done");

        exportBy(driver, "step's card", folder / "card.svg");
        QVERIFY(QSvgRenderer(fromPath(folder / "card.svg")).isValid());
        QVERIFY(asText(readFile(folder / "card.svg")).find("Goes out") != std::string::npos);
        exportBy(driver, "step's card", folder / "card.png");
        QCOMPARE(QImage(fromPath(folder / "card.png")).width(), 880);
    }

    static void aScreenReaderFindsTheBoxes()
    {
        const PlaygroundDriver driver;
        begin(driver, "x = 3\nL = tanh(x)", 0);
        const auto* graph = QAccessible::queryAccessibleInterface(&driver.item("graph"));
        QCOMPARE(graph->childCount(), 2);
        QVERIFY(graph->parent()->indexOfChild(graph) >= 0);
        auto* first = graph->child(0);
        QCOMPARE(first->text(QAccessible::Name), "x, Variable");
        QVERIFY(first->text(QAccessible::Description).startsWith('3'));
        first->actionInterface()->doAction(QAccessibleActionInterface::pressAction());
        driver.settle();
        QCOMPARE(driver.selected(), "x");
        QVERIFY(first->state().selected);
    }

    static void theManualOpensAndFollowsItsLinks()
    {
        const Driver driver;
        driver.press(Qt::Key_F1, Qt::ControlModifier);
        QVERIFY(driver.text("manual").contains("Walkthroughs"));
        QMetaObject::invokeMethod(
            &driver.item("manual"), "linkActivated", Q_ARG(QString, "docs/backward.md#attributions"));
        driver.settle();
        QVERIFY(driver.text("manual").contains("SmoothGrad"));
        QVERIFY(driver.pointOf("manual", QPointF()).y() < 0);
        driver.click("manualBack");
        QVERIFY(!driver.text("manual").contains("SmoothGrad"));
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

    static void longSlopesOnNeighbouringEdgesStandApart()
    {
        const Scratch folder;
        const PlaygroundDriver driver({fromPath(folder.write("f.formula", "x = -1.234e-12\na = 3 * x\nL = a * x\n"))});
        const auto svg = toQt(drawableOf(driver.workbench().graph()->scene(), Palette::of(true)).svg());
        const auto labelOf = [&](const QString& slope) {
            const auto found =
                QRegularExpression("<text x=.([-0-9.]+). y=.([-0-9.]+). textLength=.([0-9.]+)[^>]*>× " + slope + '<')
                    .match(svg);
            const QRectF words(
                found.captured(1).toDouble(), found.captured(2).toDouble(), found.captured(3).toDouble(), 12);
            // With the frame around them.
            return found.hasMatch() ? words.adjusted(-5, 0, 5, 0) : QRectF();
        };
        const auto ofA = labelOf("-1.234e-12");
        const auto ofX = labelOf("-3.702e-12");
        QVERIFY(!ofA.isEmpty() && !ofX.isEmpty());
        QCOMPARE(ofA.top(), ofX.top());
        QVERIFY(!ofA.intersects(ofX));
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
