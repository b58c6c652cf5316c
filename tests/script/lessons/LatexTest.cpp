#include "app/media/Latex.h"
#include "tests/script/lessons/Suites.h"

#include <QRandomGenerator>
#include <QTest>

using namespace tensorscope;

namespace {

Typeset laidOut(const QString& latex, bool isDisplayed = false)
{
    return typesetLatex(latex, 20, isDisplayed).value_or(Typeset());
}

QString lettersOf(const QString& latex)
{
    QString letters;
    for (const auto& each : laidOut(latex).glyphs)
        letters += each.text;
    return letters;
}

} // namespace

class LatexTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    static void knowsWhatTeachersType()
    {
        QCOMPARE(lettersOf(R"(\frac{\partial L}{\partial w_{ij}} = -\alpha \cdot \nabla_\theta)"), "∂L∂wij=−α⋅∇θ");
        QCOMPARE(lettersOf(R"(\sum_{i=1}^n \left\| \mathbf{x} \right\|^2 \le \infty)"), "∑ni=1‖x‖2≤∞");
        QCOMPARE(lettersOf(R"(\text{if } x \in \mathbb{R}, \; \mathcal{L}\big(\operatorname{relu} f'\big))"),
            "if x∈ℝ,ℒ(reluf′)");
        QCOMPARE(lettersOf(R"(\begin{pmatrix} a & b \\ c & d \\ \end{pmatrix}^\top)"), "(abcd)⊤");
    }

    static void putsThingsWhereTeXDoes()
    {
        const auto placeOf = [](const Typeset& formula, int glyph) { return formula.glyphs.at(glyph).place; };
        const auto fraction = laidOut(R"(\frac12)");
        QVERIFY(placeOf(fraction, 0).y() < fraction.rules.at(0).y1()
            && fraction.rules.at(0).y1() < placeOf(fraction, 1).y());
        // Only one character is raised.
        const auto power = laidOut("x^23");
        QVERIFY(placeOf(power, 1).y() < 0 && placeOf(power, 2).y() == 0);
        const auto sum = laidOut(R"(\sum_i)", true);
        QVERIFY(placeOf(sum, 1).y() > sum.descent / 2 && sum.width < laidOut(R"(\sum i)", true).width - 5);
        const auto matrix = laidOut(R"(\begin{matrix} 1 & 2 \\ 3 & 4 \end{matrix})");
        QCOMPARE(placeOf(matrix, 3), QPointF(placeOf(matrix, 1).x(), placeOf(matrix, 2).y()));
        QVERIFY(laidOut(R"(\left(\frac{a}{b}\right))", true).glyphs.at(0).stretch > 1.5);
        QVERIFY(laidOut("1-x").width > laidOut("1{-x}").width + 8);
        const auto faces = laidOut(R"(x\mathbf{x}\log)").glyphs;
        QVERIFY(faces.at(0).font.italic() && faces.at(1).font.bold() && !faces.at(2).font.italic());
    }

    static void refusesWhatItWouldGetWrong()
    {
        for (const auto& latex : QStringList{R"(\unknown)", R"(\frac{a})", "{a", "a}", "x^", R"(\left( a)",
                 R"(a \right))", R"(\begin{matrix} a \end{cases})", R"(\text{a \emph{b}})", "\\", QString(5000, '{'),
                 QString(20000, 'x')})
            QVERIFY2(!typesetLatex(latex, 20), qPrintable(latex.left(40)));
    }

    static void anyJumbleHasAFiniteSizeOrIsRefused()
    {
        const auto parts =
            QString(R"({ } ^ _ & \\ \frac \sqrt [ ] \left( \right) \hat x 1 + ' \begin{cases} \end{cases} )"
                    R"(\sum \text{ \big \displaystyle \underbrace)")
                .split(' ');
        QRandomGenerator random(1);
        int laid = 0;
        for (int trial = 0; trial < 2000; ++trial) {
            QString latex;
            for (int count = random.bounded(1, 7); count > 0; --count)
                latex += parts[random.bounded(static_cast<int>(parts.size()))] + ' ';
            const auto formula = laidOut(latex, trial % 2 == 0);
            QVERIFY2(std::isfinite(formula.width + formula.ascent + formula.descent), qPrintable(latex));
            laid += formula.width > 0 ? 1 : 0;
        }
        QVERIFY(laid > 100);
    }
};

int testLatex(int argc, char** argv)
{
    LatexTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "LatexTest.moc"
