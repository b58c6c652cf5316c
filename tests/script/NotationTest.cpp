#include "app/script/ControlText.h"
#include "app/script/FormulaFunctions.h"
#include "app/script/Formulas.h"
#include "core/backward/BackwardRun.h"
#include "core/trace/Words.h"
#include "tests/script/Scripts.h"
#include "tests/support/Python.h"

#include <nlohmann/json.hpp>

#include <QScopeGuard>

#include <fstream>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

using Json = nlohmann::json;

/// From tests/makers/record_notation_cases.py.
std::vector<Json> casesIn(const char* language)
{
    std::vector<Json> cases;
    std::ifstream file(sourceFile("tests/data/script/notation.jsonl"));
    for (std::string line; std::getline(file, line);) {
        if (auto each = Json::parse(line); each.contains(language))
            cases.push_back(std::move(each));
    }
    return cases;
}

std::string differenceFrom(const Json& wanted, const Tensor& got)
{
    const auto cells = Data::of(wanted.at("cells").get<std::vector<double>>(), wanted.at("shape").get<Shape>());
    return difference(got.toData().converted(DType::Float64), cells, 1e-4, 1e-5);
}

/// "name word" for each box.
QStringList boxesOf(const Outcome& outcome)
{
    QStringList boxes;
    for (const auto& layer : outcome.graph.value_or(TraceGraph()).model.graph.layers)
        boxes.push_back(toQt(layer.name + ": " + wordFor(layer)));
    return boxes;
}

} // namespace

class NotationTest : public WithScripts {
    Q_OBJECT

    /// Runs the trace's graph both ways, as the window does.
    std::string faultOf(const Outcome& outcome, const Json& wanted)
    {
        if (!outcome.error.isEmpty() || !outcome.graph)
            return printed(outcome).toStdString();
        auto& backend = m_host.backend("cpu");
        const auto model = std::make_shared<Model>(outcome.graph->model);
        const auto& graph = model->graph;
        Feeds feeds;
        for (const auto& [id, data] : outcome.graph->inputs)
            feeds[id] = Tensor::from(data, backend);
        Run run(
            std::make_shared<Program>(model, m_host.registry(), backend.shared_from_this()), feeds, {.keepAll = true});
        run.advance();
        if (const auto& failures = run.recordSoFar().failures; !failures.empty())
            return failures.front().message;
        // A variable that changes has a box for each of its values.
        const auto latest = [&](const std::string& name) {
            return std::max(graph.findValue(name), graph.findValue(name + "_2"));
        };
        const auto y = latest("y");
        if (y == noValue)
            return "the graph has no y";
        if (const auto fault = differenceFrom(wanted.at("y"), run.tensor(y)); !fault.empty())
            return "y: " + fault;
        if (wanted.at("gradients").empty())
            return {};
        if (outcome.loss == noValue)
            return "there is no loss";
        BackwardRun pass(run, sumOf(graph, outcome.loss, false), {.keepAll = true});
        pass.finish();
        for (const auto& [name, gradient] : wanted.at("gradients").items()) {
            const auto id = latest(name);
            if (const auto fault =
                    id == noValue ? "it is not in the graph" : differenceFrom(gradient, pass.gradient(id));
                !fault.empty())
                return fmt::format("the gradient of {}: {}", name, fault);
        }
        return {};
    }

    Outcome python(const QString& text) { return run("import torch\n" + text, Language::Python); }

private Q_SLOTS:
    void formulasGivePyTorchsAnswersOrRefuse()
    {
        std::string faults;
        const auto cases = casesIn("formulas");
        for (const auto& each : cases) {
            const auto outcome = run(toQt(each.at("formulas").get<std::string>()), Language::Formula);
            const auto fault = !each.contains("refusal") ? faultOf(outcome, each)
                : outcome.error.contains(toQt(each.at("refusal").get<std::string>()))
                ? ""
                : "it says " + outcome.error.toStdString();
            faults += fault.empty() ? "" : fmt::format("\n{} → {}", each.at("name").get<std::string>(), fault);
        }
        VERIFY_NO(faults);
        QVERIFY(cases.size() > 90);
    }

    void everyListedFunctionIsThere()
    {
        Script script(m_host);
        script.run(requestFor("", Language::Formula));
        const auto isThere = [&](const QString& name) {
            return !script.evaluate("__formula.call('', '" + name + "', {}, '')").text.contains("Formulas have no");
        };
        QVERIFY(!isThere("nothing"));
        for (const auto& function : formulaFunctions())
            QVERIFY2(isThere(function.name()), qPrintable(function.name()));
    }

    void formulasKeepTheirOwnNotation()
    {
        const auto said = [this](const QString& text) {
            Script script(m_host);
            const auto outcome = script.run(requestFor(text, Language::Formula));
            return outcome.error.isEmpty() ? script.evaluate("y").text.simplified() : printed(outcome);
        };
        QCOMPARE(said("f(x, k) = k * x^2\nx = 3\ny = f(x + 1, 2)"), "32");
        QCOMPARE(said("sigmoid(z) = 2z\ny = sigmoid(4)"), "8");
        QCOMPARE(said("F = [[1, 2]]; std = 2; y = F.T' / std ≥ 1"), "[[0, 1]]");
        QCOMPARE(said("y = (var - var) * size + sign - sign"), "0");
        VERIFY_HAS(said("y = 0 < x < 1"), "(0 < x) & (x < 1)");
        VERIFY_HAS(said("y = sum(X, dims=0, axis=1)"), "twice");
        VERIFY_HAS(said("v = [1, 2]\ny = v[2]"), "2: There is no index 2 among 2");
        VERIFY_HAS(said("a = 0.1; y = leaky_relu(x, a)"), "written as a number");
        QCOMPARE(withControlValues("f(w) = w\nw = torch.tensor([1., 2.], requires_grad=True)", Language::Formula,
                     {{"w", Data::of(std::vector{1.0, 5.0})}}, {"w"}),
            "f(w) = w\nw = torch.tensor([1., 5], requires_grad=True)");
    }

    void pastedPythonIsRecognised()
    {
        for (const auto* text :
            {"import torch", "from torch import nn", "for i in range(3):\n  y = i", "print(x)", "L.backward()",
                "fc = nn.Linear(2, 3)", "x += 1", "def f(x):\n  y = x\n  return y", "y = torch.svd(x)"}) {
            const auto outcome = run(QString("x = 2\n") + text, Language::Formula);
            QVERIFY2(outcome.suggestsPython && outcome.errorLine == 2, text);
        }
        QVERIFY(!run("for = 2; import = for x", Language::Formula).suggestsPython);
        QCOMPARE(withPythonImports("import numpy as np\ny = F.relu(torch.ones(np.e))"),
            "import torch\nimport torch.nn.functional as F\nimport numpy as np\ny = F.relu(torch.ones(np.e))");
    }

    void boxesHaveTheWordsThatWereTyped()
    {
        QCOMPARE(boxesOf(run("t = [1]; X = [[1, 2]]\nL = cross_entropy(X * (X > 1), t) + norm(X)", Language::Formula)),
            QStringList({"X > 1: >", "X · (X > 1): multiply", "cross_entropy(X · (X > 1), t): cross_entropy",
                "norm(X): norm", "L: add"}));
        QCOMPARE(boxesOf(run("const x = ones([1, 2]), t = tensor([1]), fc = new Linear(2, 2);\n"
                             "const h = fc.forward(x.mul(x.gt(0).cast('float32')));\ncrossEntropy(h, t).backward();")),
            QStringList({">: >", "cast: cast", "multiply: multiply", "h: linear", "cross_entropy: cross_entropy"}));
    }

    void formulasFromHabitAreSavedAsOnnx()
    {
        Script script(m_host);
        script.run(requestFor("X = [[1, 2], [3, 7]]\nL = (X * (X > 1))[:, 1].var()", Language::Formula));
        script.saveTrace(m_folder / "habit.onnx");
        QCOMPARE(say("console.log(loadModel('habit.onnx').forward(tensor([[0, 1], [0, 4]])))"), "8");
    }

    void pythonGivesPyTorchsAnswers()
    {
        NEEDS_PYTHON("torch");
        std::string faults;
        const auto cases = casesIn("python");
        for (const auto& each : cases) {
            const auto fault = faultOf(run(toQt(each.at("python").get<std::string>()), Language::Python), each);
            faults += fault.empty() ? "" : fmt::format("\n{} → {}", each.at("name").get<std::string>(), fault);
        }
        VERIFY_NO(faults);
        QVERIFY(cases.size() > 70);
    }

    void pythonHasNamesLinesAndAConsole()
    {
        NEEDS_PYTHON("torch");
        Script script(m_host);
        const auto outcome = script.run(requestFor("import torch, warnings\n"
                                                   "fc = torch.nn.Linear(3, 2)\n"
                                                   "w = torch.ones(4, 3, requires_grad=True)\n"
                                                   "h = fc(1 - w)\n"
                                                   "print('a', end=''); warnings.warn('b'); print(h.requires_grad)\n"
                                                   "h.norm().backward()\n"
                                                   "h @ w\n",
            Language::Python));
        VERIFY_HAS(printed(outcome), "Line 5: b\naTrue\n7: RuntimeError: mat1 and mat2 shapes cannot be multiplied");
        QCOMPARE(boxesOf(outcome), QStringList({"1 − w: subtract", "h: linear", "h.norm(): norm"}));
        const auto trace = outcome.graph.value_or(TraceGraph());
        QCOMPARE(trace.model.graph.value(outcome.loss).name, "h.norm()");
        QCOMPARE(trace.lines[trace.model.graph.findValue("w")], std::vector{3});
        QVERIFY(trace.model.graph.value(trace.model.graph.findValue("fc.weight")).constant);
        QCOMPARE(outcome.lineTypes.at(4).shape, Shape({4, 2}));
        QCOMPARE(script.evaluate("tuple(w.grad.shape)").text, "(4, 3)");
        QVERIFY(script.evaluate("nothing").failed);
    }

    void pythonRunsShareNothing()
    {
        NEEDS_PYTHON("torch");
        const QString look =
            "print(torch.rand(1).item(), torch.ones(1).dtype, hasattr(torch, 'mark'), 'kept' in dir())";
        const auto first = printed(python(look));
        VERIFY_HAS(first, "torch.float32 False False");
        Script script(m_host);
        script.run(requestFor(
            "import torch\ntorch.mark = kept = 1; torch.set_default_dtype(torch.float64)", Language::Python));
        QCOMPARE(printed(python(look)), first);
        VERIFY_HAS(script.evaluate("kept").text, "variables are gone");
    }

    void pythonStopsAndSurvives()
    {
        NEEDS_PYTHON("torch");
        auto request = requestFor("print('on')\nwhile True: pass", Language::Python);
        bool hasBegun = false;
        request.print = [&](const ConsoleLine&) { hasBegun = true; };
        request.isCancelled = [&] { return hasBegun; };
        QCOMPARE(printed(Script(m_host).run(request)), "on\n0: Stopped.");
        VERIFY_HAS(printed(python("import os; os._exit(3)")), "ended with status 3");
        VERIFY_HAS(printed(python("input()")), "2: EOFError");
        const auto broken = python("\nx = (");
        QVERIFY(broken.isSyntaxError && broken.errorLine == 3);
    }

    void pythonRefusesABackwardPassThatWouldBeWrong()
    {
        NEEDS_PYTHON("torch");
        const QString start = "x = torch.ones(2, requires_grad=True)\ny = x.exp()\n";
        for (const auto* rest : {"g, = torch.autograd.grad(y.sum(), x, create_graph=True)\ng.sum().backward()",
                 "y.register_hook(lambda g: 2 * g)\ny.sum().backward()"}) {
            const auto outcome = python(start + rest);
            VERIFY_HAS(printed(outcome), "5: The graph has no backward pass");
            QCOMPARE(outcome.loss, noValue);
        }
    }

    static void withoutPythonItSaysWhatToInstall()
    {
        const auto restore =
            qScopeGuard([before = qgetenv("TENSORSCOPE_PYTHON")] { qputenv("TENSORSCOPE_PYTHON", before); });
        qputenv("TENSORSCOPE_PYTHON", "/no/such/python");
        ScriptHost host(1);
        VERIFY_HAS(Script(host).run({.text = "x = 1", .language = Language::Python}).error, "pip install torch");
    }
};

QTEST_GUILESS_MAIN(NotationTest)
#include "NotationTest.moc"
