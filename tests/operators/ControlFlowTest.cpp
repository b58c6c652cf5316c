#include "core/backward/BackwardRun.h"
#include "core/backward/GradientCheck.h"
#include "core/debug/SymbolicShapes.h"
#include "core/formats/Npz.h"
#include "core/tensor/Random.h"
#include "tests/operators/ModelCases.h"
#include "tests/support/Backends.h"
#include "tests/support/DrawingLoop.h"
#include "tests/support/OnnxBytes.h"
#include "tests/support/Scratch.h"
#include "tests/support/Sketch.h"

#include <set>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

/// A loop that adds one row of a table of three in each iteration; `trips` and `go` name its first inputs.
std::string loopOverRows(const std::string& trips, const std::string& go, const std::string& op = "Gather")
{
    using namespace proto;
    const auto body = node(op, {"table", "i"}, "row", text(3, "pick")) + node("Identity", {"c"}, "more")
        + input("i", {}, 7) + input("c", {}, 9) + output("more") + output("row");
    const auto attribute = text(5, text(1, "body") + text(6, body) + integer(20, 5));
    return model(weight(tensor("table", {3}) + text(9, raw({1, 2, 3}))) + weight(tensor("five", {}, 7) + integer(7, 5))
        + weight(tensor("yes", {}, 9) + integer(5, 1)) + node("Loop", {trips, go}, "y", text(3, "rows") + attribute)
        + output("y"));
}

} // namespace

class ControlFlowTest : public OnEveryBackend {
    Q_OBJECT

    void load(const std::filesystem::path& file)
    {
        m_model = std::make_shared<Model>(readOnnx(file));
        m_program = std::make_shared<Program>(m_model, m_registry, m_backend);
        m_feeds.clear();
        m_recorded.clear();
        const auto arrays = std::filesystem::path(file).replace_extension(".npz");
        for (const auto& [name, data] : exists(arrays) ? readNpz(arrays) : std::vector<NamedArray>())
            m_recorded[graph().findValue(name)] = data;
        for (const auto id : graph().inputs)
            m_feeds[id] = Tensor::from(m_recorded.at(id), *m_backend);
    }
    const Graph& graph() const { return m_model->graph; }

    std::shared_ptr<const Registry> m_registry = standardOperators();
    std::shared_ptr<const Model> m_model;
    std::shared_ptr<Program> m_program;
    std::map<ValueId, Data> m_recorded;
    Feeds m_feeds;
    Scratch m_folder;

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void modelsGiveOnnxRuntimesOutputs()
    {
        for (const auto& file : modelCases()) {
            load(file);
            const auto outputs = Run(m_program, m_feeds, RunOptions::inspect()).outputs();
            for (std::size_t i = 0; i < outputs.size(); ++i) {
                if (const auto fault = difference(outputs[i], m_recorded.at(graph().outputs[i]), 1e-5, 1e-6);
                    !fault.empty())
                    QFAIL(fmt::format("{}, output {}: {}", m_model->name, i, fault).c_str());
            }
        }
    }

    void theirGradientsMatchFiniteDifferences()
    {
        for (const auto& file : modelCases()) {
            load(file);
            std::map<ValueId, Data> seeds;
            for (const auto id : graph().outputs) {
                if (const auto& recorded = m_recorded.at(id); isFloating(recorded.dtype()))
                    seeds[id] = Random(id).normals(recorded.shape(), DType::Float32);
            }
            const auto objective = seeded(graph(), seeds);
            Run run(m_program, m_feeds, {.keepAll = true});
            run.advance();
            BackwardRun pass(run, objective);
            pass.finish();
            GradientCheck check(*m_model, m_registry, m_cpu, m_feeds, objective);
            for (const auto id : graph().inputs) {
                const auto gradient = pass.gradient(id).toData().toDoubles();
                QVERIFY(std::ranges::count(gradient, 0.0) < std::ssize(gradient));
                for (std::int64_t cell = 0; cell < std::ssize(gradient); ++cell)
                    QVERIFY2(
                        check.at(id, cell, gradient[cell], 1).verdict == Slope::Verdict::Agrees, m_model->name.c_str());
            }
        }
    }

    void theirShapesAreKnownBeforeARun()
    {
        for (const auto& file : modelCases()) {
            load(file);
            const auto record = inferShapes(m_model, m_registry, m_cpu, completeShapes(graph(), {})).record;
            for (const auto id : graph().outputs)
                QVERIFY2(record.values[id].type && record.values[id].type->shape == m_recorded.at(id).shape(),
                    graph().value(id).name.c_str());
        }
    }

    void aFunctionsCallBecomesAGroup()
    {
        load(sourceFile("tests/data/models/functions.onnx"));
        QCOMPARE(graph().layers.size(), 6U);
        QCOMPARE(graph().layers.back().scope, (std::vector<std::string>{"second", "Leak"}));
    }

    void aFunctionThatCallsItselfIsRefused()
    {
        using namespace proto;
        const auto call = [](const std::string& from, const std::string& to) {
            return text(1, from) + text(2, to) + text(4, "Again") + text(7, "local");
        };
        const auto function =
            text(1, "Again") + text(4, "a") + text(5, "b") + text(7, call("a", "b")) + text(10, "local");
        const auto file = m_folder.write(
            "again.onnx", model(input("x", {}) + text(1, call("x", "y")) + output("y")) + text(25, function));
        VERIFY_REFUSED(readOnnx(file), "again.onnx", "Again calls itself");
    }

    void anIterationCanBeVisited()
    {
        load(sourceFile("tests/data/models/loop.onnx"));
        Run run(m_program, m_feeds, {.keepAll = true});
        run.advance();
        const auto layer = graph().findLayer("recur");
        const auto visit = run.visit(layer, "body", 2);
        QCOMPARE(visit.iterations, 4);
        const auto carried = visit.feeds.at(graph().layer(layer).body("body")->findValue("h")).toData();
        QVERIFY(std::abs(carried.at(0) - m_recorded.at(graph().findValue("all")).at(3)) < 1e-6);
    }

    void aFailureNamesItsIterationAndLayer()
    {
        load(m_folder.write("beyond.onnx", loopOverRows("five", "")));
        VERIFY_REFUSED(Run(m_program, {}).outputs(), "rows (Loop): in iteration 3, pick (Gather)");
        load(m_folder.write("odd.onnx", loopOverRows("five", "", "Mystery")));
        QCOMPARE(inferShapes(m_model, m_registry, m_cpu, {}).unsupported, std::vector<std::string>{"Mystery"});
    }

    void anEndlessLoopIsRefusedOrCancelled()
    {
        load(m_folder.write("endless.onnx", loopOverRows("", "", "CastLike")));
        VERIFY_REFUSED(Run(m_program, {}).outputs(), "rows", "never end");
        load(m_folder.write("hopeful.onnx", loopOverRows("", "yes", "CastLike")));
        QVERIFY(inferShapes(m_model, m_registry, m_cpu, {}).record.failures.empty());
        Run run(m_program, {});
        run.cancelWhen([left = 100]() mutable { return --left < 0; });
        VERIFY_REFUSED(run.outputs(), "rows", "cancelled after 100");
    }

    void dynamicAxesAreNamedThroughTheGraph()
    {
        const Dimension batch{-1, "batch"};
        const auto model = Sketch()
                               .input("x", {batch, {-1, "length"}, {4}})
                               .input("picture", {batch, {1}, {-1, "height"}, {8}})
                               .weight("rows", Data::of<std::int64_t>({-1, 4}))
                               .weight("kernel", floats(std::vector<float>(9), {1, 1, 3, 3}))
                               .layer("flat", "Reshape", {"x", "rows"})
                               .layer("line", "Flatten", {"x"})
                               .layer("smaller", "Conv", {"picture", "kernel"})
                               .model({"flat", "line", "smaller"});
        const auto shapes = completeShapes(model->graph, {});
        const auto symbols =
            symbolicShapes(model, m_registry, m_cpu, shapes, inferShapes(model, m_registry, m_cpu, shapes));
        const auto textOf = [&](const char* name) {
            return declaredShapeText({.shape = symbols[model->graph.findValue(name)]});
        };
        QCOMPARE(textOf("flat"), "batch·length×4");
        QCOMPARE(textOf("line"), "batch×4·length");
        QCOMPARE(textOf("smaller"), "batch×1×(height−2)×6");
    }

    void eachIterationDrawsItsOwnNumbersAndTheSameAgain()
    {
        using namespace proto;
        for (const auto& seed : {std::string(), text(5, text(1, "seed") + integer(3, 7) + integer(20, 2))}) {
            load(m_folder.write("drawing.onnx", drawingLoop(seed)));
            Run run(m_program, {}, {.keepAll = true});
            const auto y = run.outputs()[0].toDoubles();
            QCOMPARE(std::set(y.begin(), y.end()).size(), 12U);
            QCOMPARE(Run(m_program, {}).outputs()[0].toDoubles(), y);
            // The backward pass runs the loop again.
            BackwardRun pass(run, sumOf(graph(), graph().outputs[0], false));
            pass.finish();
            QVERIFY(std::abs(pass.gradient(graph().findValue("w")).toData().at(0) - (y[0] + y[4] + y[8])) < 1e-6);
        }
    }

    void eachCallOfAFunctionDrawsItsOwnNumbers()
    {
        using namespace proto;
        // A function's nodes are its field 7, and a graph's its field 1.
        auto draw = node("RandomUniformLike", {"x"}, "r", text(3, "noise"));
        draw[0] = text(7, "")[0];
        const auto call = [](const std::string& result) {
            return node("Draw", {"w"}, result, text(7, "own")) + output(result);
        };
        load(m_folder.write("calls.onnx",
            model(weight(tensor("w", {2}) + text(9, raw({1, 1}))) + call("a") + call("b"))
                + text(25, text(1, "Draw") + text(4, "x") + text(5, "r") + draw + text(10, "own"))));
        const auto outputs = Run(m_program, {}).outputs();
        QVERIFY(outputs[0] != outputs[1]);
    }
};

QTEST_APPLESS_MAIN(ControlFlowTest)
#include "ControlFlowTest.moc"
