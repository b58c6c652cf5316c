#include "core/autodiff/Walker.h"
#include "core/autodiff/Formula.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/Operations.h"
#include "tests/support/Checks.h"

using namespace tensorscope;
using namespace tensorscope::test;

class WalkerTest : public QObject {
    Q_OBJECT

    Tensor variable(float value) const { return Tensor::from(floats({value}, {}), *m_cpu).requiringGradient(); }
    static double valueOf(const Tensor& x) { return x.toData().at(0); }

    std::shared_ptr<Backend> m_cpu = makeCpuBackend(1);

private Q_SLOTS:
    void aFanOutIsSummedInSteps()
    {
        const auto x = variable(3);
        const auto y = x * x + x;
        const Seed seed{y, fullLike(y, 1)};
        Walker walker({&seed, 1});
        const auto addition = walker.step();
        QCOMPARE(valueOf(addition.contributions[1].sum), 1.0);
        QCOMPARE(addition.contributions[1].remaining, 2);
        for (int round = 0; round < 2; ++round) {
            const auto product = walker.step();
            QCOMPARE(nameOf(*product.node->primitive), "Mul");
            QCOMPARE(valueOf(product.contributions[0].sum), 4.0);
            QCOMPARE(valueOf(product.contributions[1].sum), 7.0);
            QCOMPARE(product.contributions[1].remaining, 0);
            QVERIFY(walker.finished());
            walker.stepBack();
            QCOMPARE(valueOf(walker.gradients().wrt(x)), 1.0);
        }
    }

    void innerTensorsHaveGradientsAndDetachedOnesDoNot()
    {
        const auto x = variable(3);
        const auto unused = variable(5);
        const auto square = x * x;
        const auto gradients = backward(2 * square + square.detached() * x);
        QCOMPARE(valueOf(gradients.wrt(square)), 2.0);
        QCOMPARE(valueOf(gradients.wrt(x)), 21.0);
        QCOMPARE(valueOf(gradients.wrt(unused)), 0.0);
        QVERIFY(!gradients.wrt(x).node());
        VERIFY_REFUSED(gradients.wrt(square.detached()), "requires");
    }

    void gradientsOfGradientsGoToAnyOrder()
    {
        const auto x = variable(2);
        auto y = pow(x, 4);
        for (const double wanted : {32, 48, 48, 24, 0}) {
            y = backward(y, {.differentiable = true}).wrt(x);
            QCOMPARE(valueOf(y), wanted);
        }
    }

    void aStopSaysWhy()
    {
        const auto x = variable(2.5);
        const auto rounded = floor(x);
        const auto whole = cast(cast(x, DType::Int32), DType::Float32);
        QCOMPARE(valueOf(backward(rounded + whole + x).wrt(x)), 1.0);
        QVERIFY(whyNoGradient({&rounded, 1}, x).find("rounded") != std::string::npos);
        QVERIFY(whyNoGradient({&whole, 1}, x).find("int32") != std::string::npos);
    }

    void integersAreRefusedByType()
    {
        const auto x = variable(1);
        const auto index = argMaximum(reshape(x, {1}), 0);
        VERIFY_REFUSED(index.requiringGradient(), "int64");
        VERIFY_REFUSED(backward(index), "int64");
        VERIFY_REFUSED(backward(x).wrt(index), "int64");
    }

    void aVeryDeepGraphIsWalkedAndFreed()
    {
        const auto before = m_cpu->liveBytes();
        {
            const auto x = variable(1);
            auto y = x;
            for (int depth = 0; depth < 100'001; ++depth)
                y = -y;
            QCOMPARE(valueOf(backward(y).wrt(x)), -1.0);
        }
        QCOMPARE(m_cpu->liveBytes(), before);
    }

    void aFormulaKnowsWhatItSaves()
    {
        const auto convolution = primitiveFormula("Conv")->forInputs(3);
        QVERIFY(convolution.saves("x") && convolution.saves("W") && !convolution.saves("b") && !convolution.saves("y"));
        QVERIFY(primitiveFormula("Tanh")->forInputs(1).saves("y"));
        QCOMPARE(plainText(primitiveFormula("Div")->forInputs(2).backward[1]), "−∂L/∂y · (a)/(b^2)");
    }
};

QTEST_APPLESS_MAIN(WalkerTest)
#include "WalkerTest.moc"
