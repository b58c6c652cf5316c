#include "core/diagnose/GradientProblems.h"
#include "core/cpu/CpuBackend.h"
#include "core/debug/NonFinite.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

#include <fmt/format.h>

using namespace tensorscope;
using namespace tensorscope::test;

class GradientProblemsTest : public QObject {
    Q_OBJECT

    std::shared_ptr<Backend> m_cpu = makeCpuBackend(1);

    Run runOf(const std::shared_ptr<const Model>& model, const std::vector<float>& input) const
    {
        return {std::make_shared<Program>(model, standardOperators(), m_cpu),
            {{model->graph.inputs.front(), Tensor::from(Data::of(input), *m_cpu)}}, RunOptions::inspect()};
    }

    /// Of the sum of "y", or of its squared error.
    std::string problemsIn(Sketch& sketch, const std::vector<float>& input, std::optional<Data> target = {}) const
    {
        const auto model = sketch.model({"y"});
        const auto& graph = model->graph;
        auto run = runOf(model, input);
        run.outputs();
        const auto y = graph.findValue("y");
        BackwardRun pass(run, target ? meanSquaredError(graph, y, *target) : sumOf(graph, y, false),
            {.keepAll = true, .statistics = true});
        pass.finish();
        std::vector<Problem> problems;
        addGradientProblems(problems, graph, run.record(), [&](ValueId id) { return run.tensor(id); },
            {pass.plan(), pass.record(), [&](ValueId id, LayerId) { return pass.sumSoFar(id); }});
        std::string text;
        for (const auto& each : problems)
            text += fmt::format(
                "{} at {}: {}. {}\n", nameOf(each.severity), graph.layer(each.step).name, each.title, each.detail);
        return text;
    }

    static Sketch fromX()
    {
        Sketch sketch;
        sketch.input("x", {{2}});
        return sketch;
    }

private Q_SLOTS:
    void aFiniteRunCanHaveNanGradients()
    {
        // The root's slope at 0 is infinite, and the square's is 0.
        QCOMPARE(problemsIn(fromX()
                                .layer("square", "Mul", {"x", "x"})
                                .layer("root", "Sqrt", {"square"})
                                .layer("y", "Neg", {"root"}),
                     {2, 0}),
            "error at root: An infinite gradient begins here. root (Sqrt) gets a finite gradient, and gives square one "
            "that is not. The gradient of square[1] = -inf, where square[1] = 0. It spreads through 1 more layer, and "
            "reaches 1 of the inputs and weights.\n");
        QCOMPARE(problemsIn(fromX().layer("y", "Sqrt", {"x"}), {2, 1}), "");
    }

    void oneThatEndsAtAGateIsOnlyAWarning()
    {
        const auto text = problemsIn(fromX().layer("gate", "Relu", {"x"}).layer("y", "Sqrt", {"gate"}), {4, -1});
        QVERIFY2(text.starts_with("warning at y: An infinite") && text.find("reaches none") != std::string::npos,
            text.c_str());
    }

    void aNanOfTheForwardPassIsOneProblem()
    {
        const auto weights = floats({1, 2}, {2});
        const auto text = problemsIn(fromX()
                                         .weight("a", weights)
                                         .weight("b", weights)
                                         .layer("h", "Mul", {"x", "a"})
                                         .layer("y", "Mul", {"h", "b"}),
            {1, NAN});
        QCOMPARE(text,
            "error at y: A NaN gradient begins here. y (Mul) gets a finite gradient, and gives b one that is not. The "
            "gradient of b[1] = NaN, where h[1] = NaN and b[1] = 2. The forward pass gave it a NaN. It spreads through "
            "1 "
            "more layer, and reaches 2 of the inputs and weights.\n");
    }

    void theObjectiveCanBeToBlame()
    {
        const auto text =
            problemsIn(fromX().layer("h", "Exp", {"x"}).layer("y", "Neg", {"h"}), {1, 2}, floats({0, NAN}, {2}));
        QCOMPARE(text,
            "error at y: A NaN gradient begins here. The objective's own gradient for y is not finite. It spreads "
            "through 1 more layer, and reaches 1 of the inputs and weights.\n");
    }

    void gradientsThatAreAllZeroAreTracedToTheirEnd()
    {
        const auto gated = [&](const std::vector<float>& input) {
            return problemsIn(
                fromX().layer("h", "Neg", {"x"}).layer("gate", "Relu", {"h"}).layer("y", "Exp", {"gate"}), input);
        };
        QVERIFY(gated({1, 2}).starts_with("warning at gate: The gradient ends here"));
        QCOMPARE(gated({1, -2}), "");
    }

    void aMasksInfinitiesAreMeantAndAnOverflowsAreNot()
    {
        const auto model = fromX()
                               .weight("mask", floats({0, -INFINITY}, {2}))
                               .layer("masked", "Add", {"x", "mask"})
                               .layer("shares", "Softmax", {"masked"})
                               .layer("huge", "Exp", {"x"})
                               .layer("y", "Add", {"huge", "shares"})
                               .model({"y"});
        auto run = runOf(model, {100, 1});
        run.outputs();
        const auto isIn = valuesOnNonFiniteTrails(model->graph, run.record());
        QCOMPARE(run.record().values[model->graph.findValue("masked")].statistics.value_or(Statistics()).infinities, 1);
        QVERIFY(!isIn[model->graph.findValue("masked")]);
        QVERIFY(isIn[model->graph.findValue("huge")] && isIn[model->graph.findValue("y")]);
    }
};

QTEST_GUILESS_MAIN(GradientProblemsTest)
#include "GradientProblemsTest.moc"
