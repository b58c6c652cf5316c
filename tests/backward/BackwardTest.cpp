#include "core/backward/Attribution.h"
#include "core/backward/BackwardRun.h"
#include "core/backward/GradientCheck.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

constexpr auto debugging = [] { return BackwardOptions{.keepAll = true, .statistics = true, .timings = true}; };

double largestOf(const Data& data)
{
    return std::abs(std::ranges::max(data.toDoubles(), {}, [](double value) { return std::abs(value); }));
}

/// Everything that a pass holds, to the bit.
std::vector<std::string> stateOf(BackwardRun& pass)
{
    const auto& record = pass.record();
    std::vector<std::string> state;
    for (ValueId id = 0; id < std::ssize(record.arrived); ++id) {
        const auto sum = pass.sumSoFar(id) ? pass.sumSoFar(id).toData() : Data();
        state.push_back(fmt::format(
            "{} {} {}", record.arrived[id], record.gradients[id] ? record.gradients[id]->norm() : -1, toNpy(sum)));
    }
    return state;
}

} // namespace

class BackwardTest : public OnEveryBackend {
    Q_OBJECT

    void load(std::shared_ptr<const Model> model, const Data& input)
    {
        m_program = std::make_shared<Program>(std::move(model), standardOperators(), m_backend);
        m_feeds = {{graph().inputs.front(), Tensor::from(input, *m_backend)}};
    }
    void loadSample(const std::string& name)
    {
        load(std::make_shared<Model>(readOnnx(sourceFile("resources/samples/" + name + ".onnx"))),
            readNpy(sourceFile("tests/data/samples/boot.npy")));
    }
    const Graph& graph() const { return m_program->graph(); }
    Run forward(RunOptions options = RunOptions::inspect()) const
    {
        Run run(m_program, m_feeds, options);
        run.advance();
        return run;
    }
    Data gradientOf(const BackwardRun& pass, std::string_view name) const
    {
        return pass.gradient(graph().findValue(name)).toData();
    }

    std::shared_ptr<Program> m_program;
    Feeds m_feeds;

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void theSamplesHavePyTorchsGradients()
    {
        for (const auto& [name, cell] : {std::pair<std::string, const char*>{"fashion-cnn", "logits[0, 9]"},
                 {"fashion-transformer", "logits[0, 9]"}, {"fashion-vae", "reconstruction[0, 0, 14]"}}) {
            loadSample(name);
            auto run = forward();
            BackwardRun pass(run, objectiveOfCells(graph(), cell));
            pass.finish();
            for (const auto& [tensor, wanted] : readNpz(sourceFile("tests/data/samples/" + name + ".gradients.npz")))
                VERIFY_NO(difference(gradientOf(pass, tensor), wanted, 0, 1e-4 * largestOf(wanted) + 1e-7));
        }
    }

    void steppingGivesTheBitsOfRunningThroughAndSteppingBackRestoresThem()
    {
        for (const auto* name : {"fashion-cnn", "fashion-transformer"}) {
            loadSample(name);
            const auto objective = crossEntropy(graph(), graph().outputs.front(), 3);
            auto traced = forward({.traces = true});
            BackwardRun through(traced, objective);
            through.finish();

            auto run = forward();
            const auto forwardTime = run.record().milliseconds();
            BackwardRun stepped(run, objective, debugging());
            std::vector<std::vector<std::string>> states;
            const auto watched = std::min<std::size_t>(stepped.plan().layers.size(), 16);
            for (; stepped.position() < watched; stepped.step())
                states.push_back(stateOf(stepped));
            for (; !states.empty(); states.pop_back()) {
                stepped.stepBack();
                QVERIFY(stateOf(stepped) == states.back());
            }
            stepped.finish();
            for (const auto id : through.sources())
                QVERIFY2(
                    stepped.gradient(id).toData() == through.gradient(id).toData(), graph().value(id).name.c_str());
            // Neither pass takes the other's times.
            QCOMPARE(run.record().milliseconds(), forwardTime);
            QVERIFY(stepped.record().steps.back().milliseconds > 0);
        }
    }

    void aFanOutCountsItsContributions()
    {
        load(
            Sketch().input("x", {{2}}).layer("twice", "Add", {"x", "x"}).layer("y", "Mul", {"twice", "x"}).model({"y"}),
            floats({1, 3}, {2}));
        auto run = forward();
        BackwardRun pass(run, objectiveOfCells(graph(), "y[1]"), debugging());
        pass.step();
        const auto first = pass.record().steps[0].contributions[1];
        QCOMPARE(first.remaining, 2);
        QCOMPARE(first.ofSum->norm(), 6.0);
        pass.step();
        QCOMPARE(pass.record().steps[1].contributions[1].remaining, 0);
        VERIFY_NO(difference(gradientOf(pass, "x"), floats({0, 12}, {2})));
    }

    void aStepSaysWhereAndWhyTheGradientStops()
    {
        load(Sketch()
                 .input("x", {{2}})
                 .weight("table", floats({5, 7}, {2}))
                 .layer("best", "ArgMax", {"x"})
                 .layer("picked", "Gather", {"table", "best"})
                 .layer("minus", "Neg", {"x"})
                 .layer("rounded", "Round", {"minus"})
                 .layer("y", "Add", {"picked", "rounded"})
                 .model({"y"}),
            floats({1, 3}, {2}));
        auto run = forward();
        BackwardRun pass(run, objectiveOfCells(graph(), "y[0]"), debugging());
        pass.finish();
        const auto stepAt = [&](const char* layer) {
            return pass.record().steps[pass.plan().stepOf[graph().findLayer(layer)]];
        };
        QVERIFY(stepAt("rounded").contributions[0].stop.find("rounded") != std::string::npos);
        QVERIFY(!stepAt("minus").reached);
        QVERIFY(stepAt("picked").contributions[1].stop.starts_with("it is int64, from best (ArgMax)"));
        VERIFY_NO(difference(gradientOf(pass, "x"), floats({0, 0}, {2})));
        VERIFY_NO(difference(gradientOf(pass, "table"), floats({0, 1}, {2})));
        VERIFY_REFUSED(gradientOf(pass, "best"), "best", "int64");
        VERIFY_REFUSED(BackwardRun(run, objectiveOfCells(graph(), "best")), "best", "int64");
    }

    void aWeightGetsTheGradientsOfItsOtherNames()
    {
        GraphBuilder builder;
        const auto [x, w, alias, inner, y] = std::array{builder.valueNamed("x"), builder.valueNamed("w"),
            builder.valueNamed("alias"), builder.valueNamed("inner"), builder.valueNamed("y")};
        builder.addInput(x);
        builder.addOutput(y);
        builder.value(w).constant = {DType::Float32, {1}, [] { return floats({3}, {1}); }};
        builder.addLayer({.vocabulary = "onnx",
            .op = "Identity",
            .version = 17,
            .inputs = {w},
            .outputs = {alias},
            .isConstant = true});
        builder.addLayer({.vocabulary = "onnx", .op = "Mul", .version = 17, .inputs = {x, w}, .outputs = {inner}});
        builder.addLayer({.vocabulary = "onnx", .op = "Mul", .version = 17, .inputs = {inner, alias}, .outputs = {y}});
        load(std::make_shared<Model>(Model{.graph = std::move(builder).finish()}), floats({2}, {1}));
        auto run = forward();
        const auto objective = objectiveOfCells(graph(), "y");
        BackwardRun pass(run, objective);
        pass.finish();
        VERIFY_NO(difference(gradientOf(pass, "w"), floats({12}, {1})));
        VERIFY_NO(difference(gradientOf(pass, "alias"), floats({6}, {1})));
        QCOMPARE(
            GradientCheck(m_program->model(), standardOperators(), m_cpu, m_feeds, objective).at(w, 0, 12, 12).verdict,
            Slope::Verdict::Agrees);
    }

    void theCheckTellsRightFromWrongAndFromAKink()
    {
        load(Sketch().input("x", {{2}}).layer("gate", "Relu", {"x"}).layer("y", "Exp", {"gate"}).model({"y"}),
            floats({0, 1}, {2}));
        GradientCheck check(m_program->model(), standardOperators(), m_cpu, m_feeds, objectiveOfCells(graph(), "y"));
        const auto x = graph().findValue("x");
        QCOMPARE(check.at(x, 1, std::exp(1) / 2, 2).verdict, Slope::Verdict::Agrees);
        QCOMPARE(check.at(x, 1, 1.01 * std::exp(1) / 2, 2).verdict, Slope::Verdict::Differs);
        QCOMPARE(check.at(x, 1, 1.01 * std::exp(1) / 2, 2, 1e5).verdict, Slope::Verdict::Faint);
        QCOMPARE(check.at(x, 0, 0, 2).verdict, Slope::Verdict::Kink);
        QCOMPARE(check.at(graph().findValue("gate"), 0, 0.5, 2).verdict, Slope::Verdict::Agrees);
    }

    void theCheckTakesSmallerStepsForTinyValues()
    {
        load(Sketch().input("x", {{1}}).layer("y", "Log", {"x"}).model({"y"}), floats({1e-10F}, {1}));
        GradientCheck check(m_program->model(), standardOperators(), m_cpu, m_feeds, objectiveOfCells(graph(), "y"));
        QCOMPARE(check.at(graph().findValue("x"), 0, 1e10, 1e10).verdict, Slope::Verdict::Agrees);
    }

    void attributionsAreCaptums()
    {
        loadSample("fashion-cnn");
        const auto recorded = readNpz(sourceFile("tests/data/samples/fashion-cnn.attributions.npz"));
        const auto objective = objectiveOfCells(graph(), "logits[0, 9]");
        using enum AttributionMethod;
        for (const auto& [name, method] : {std::pair<std::string, AttributionMethod>{"saliency", Saliency},
                 {"integrated", Integrated}, {"gradcam", GradCam}}) {
            const auto wanted = std::ranges::find(recorded, name, &NamedArray::name)->data;
            const auto at = method == GradCam ? tensorNamed(graph(), "/block/relu/Relu") : noValue;
            QVERIFY(largestOf(wanted) > 0);
            VERIFY_NO(difference(attribute(m_program, m_feeds, {method, objective, at, 50}).values, wanted, 0,
                1e-3 * largestOf(wanted)));
        }
        QCOMPARE(attribute(m_program, m_feeds, {GradCam, objective}).value, tensorNamed(graph(), "/pool/relu/Relu"));
        const auto quiet =
            attribute(m_program, m_feeds, {.method = SmoothGrad, .objective = objective, .samples = 2, .noise = 0});
        VERIFY_NO(difference(quiet.values, attribute(m_program, m_feeds, {Saliency, objective}).values, 1e-6));
        VERIFY_REFUSED(
            attribute(m_program, m_feeds, {.objective = objective, .proceeds = [](double) { return false; }}),
            "cancelled");
    }

    void tokensGetTheirEmbeddingsShares()
    {
        load(Sketch()
                 .input("ids", {{1}, {2}}, DType::Int64)
                 .weight("table", floats({1, 2, 3, 4}, {2, 2}))
                 .layer("embedded", "Gather", {"table", "ids"})
                 .layer("squares", "Mul", {"embedded", "embedded"})
                 .layer("y", "ReduceSum", {"squares"})
                 .model({"y"}),
            Data::of<std::int64_t>({1, 0}, {1, 2}));
        const auto result =
            attribute(m_program, m_feeds, {AttributionMethod::Integrated, objectiveOfCells(graph(), "y")});
        QCOMPARE(result.tokens, graph().findValue("ids"));
        VERIFY_NO(difference(result.map, floats({25, 5}, {2}), 1e-5));
        QCOMPARE(result.change, 30.0);
    }
};

QTEST_APPLESS_MAIN(BackwardTest)
#include "BackwardTest.moc"
