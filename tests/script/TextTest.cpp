// How scripts are read, and what keeps a bad one harmless.
#include "app/script/Formulas.h"
#include "app/script/Lesson.h"
#include "app/script/Vocabulary.h"
#include "tests/script/Scripts.h"

#include <QRandomGenerator>
#include <QRegularExpression>

using namespace tensorscope;
using namespace tensorscope::test;

class TextTest : public WithScripts {
    Q_OBJECT

    QString valueOf(const QString& formulas, const QString& expression)
    {
        Script script(m_host);
        const auto outcome = script.run(requestFor(formulas, Language::Formula));
        return outcome.error.isEmpty() ? script.evaluate(expression).text.simplified() : printed(outcome);
    }

    static QStringList layersOf(const Outcome& outcome)
    {
        QStringList names;
        for (const auto& layer : outcome.graph.value_or(TraceGraph()).model.graph.layers)
            names.push_back(toQt(layer.name));
        return names;
    }

private Q_SLOTS:
    void formulasFollowArithmetic_data()
    {
        QTest::addColumn<QString>("formula");
        QTest::addColumn<QString>("value");
        const std::pair<const char*, const char*> rows[]{{"-x^2", "-9"}, {"2^x^2", "512"}, {"2^-x", "0.125"},
            {"x - 1 - 1", "1"}, {"12 / x / 2", "2"}, {"2x^2 + 3(x - 1)", "24"}, {"x² × 2 − 1", "17"}, {"x ** 2", "9"},
            {"1e-1 * x", "0.3"}, {"010 + x", "13"}, {"e^(x - 3)", "1"}, {"cos(pi) * x", "-3"}, {"max(x, 4)", "4"},
            {"[x, 1] @ [[1, 2], [3, 4]]'", "[5, 13]"}, {"([[1, 2],\n [3, 4]] * x)[1, 0]", "9"},
            {"crossentropy([x, x], 1) / ln(2)", "1"}};
        for (const auto& [formula, value] : rows)
            QTest::newRow(formula) << formula << value;
    }

    void formulasFollowArithmetic()
    {
        QFETCH(QString, formula);
        QFETCH(QString, value);
        QCOMPARE(valueOf("x = 3 # three\ny = " + formula, "y"), value);
    }

    void freeVariablesTakeTheShapeOfTheirUse()
    {
        QCOMPARE(valueOf("h = tanh(b + W @ x)\nL = k * sum((V @ h - y)^2)",
                     "[b, W, x, V, y, k].map(each => each.shape.join('x')).join()"),
            "3,3x2,2,2x3,2,");
        QCOMPARE(valueOf("W: 4x5\nh = W @ x", "x.shape"), "[5]");
        QCOMPARE(valueOf("new = 2; λ = 3; L = new * λ", "grad(λ)"), "2");
    }

    void faultyFormulasNameTheirLine()
    {
        const std::pair<QString, const char*> rows[]{{"L = (a + b", "A “)” is missing"},
            {"L = a +", "missing after “+”"}, {"L = a b", "before “b”"}, {"L = foo(a)", "no function foo"},
            {"L = tanh", "needs brackets"}, {"L = tanh(a, b)", "tanh(x)"}, {"x = x + 1", "x has been used"},
            {"a + b = c", "one name"}, {"W: 3y", "W: 3x2"}, {"W: 100x100", "144 cells"}, {"L = x @ x", "W: 3x2"},
            {"L = [1, 2] + [1, 2, 3]", "2 with 3"}, {"L = \"); boom(", "does not belong"},
            {"L = " + QString(5000, '('), "at most 200"}, {"L = a" + QString(" + a").repeated(5000), "at most 200"}};
        for (const auto& [text, words] : rows) {
            const auto said = say("x = 1\n\n" + text, Language::Formula);
            QVERIFY2(said.startsWith("3: ") && said.contains(words), qPrintable(text.left(30) + " gave " + said));
        }
    }

    void anyFormulaBecomesValidJavaScriptOrIsRefused()
    {
        const auto pieces =
            QString("a b W 1 2.5 + - * / ^ @ ( ) [ ] , = : ; ' tanh( sum( if e \n \" \\ # .T").split(' ');
        QRandomGenerator random(1);
        int accepted = 0;
        for (int round = 0; round < 4000; ++round) {
            QString text;
            for (auto count = random.bounded(1, 7); count-- > 0;)
                text += pieces[random.bounded(pieces.size())];
            try {
                scriptOfFormulas(text);
            } catch (const LineError&) {
                continue;
            }
            if (++accepted % 10 == 0)
                QVERIFY2(!run(text, Language::Formula).isSyntaxError, qPrintable(text));
        }
        QVERIFY(accepted > 100);
    }

    void faultyScriptsNameTheirLine()
    {
        VERIFY_HAS(say("const a = 1;\nconst = 2;"), "2: SyntaxError");
        VERIFY_HAS(say("\nfunction f() {\n\n"), "2: SyntaxError");
        VERIFY_HAS(say("function f(a) {\n  return a.matmul(a);\n}\nf(ones([2, 3]));"),
            QRegularExpression("^2: matmul: .*2×3.*2×3"));
        VERIFY_HAS(say("const fc = new Linear(3, 1);\nfc.forward(ones([2, 4]));"),
            "2: fc: it takes 3 features, but its input is 2×4");
        VERIFY_HAS(
            say("const x = ones([1]);\nx.backward().wrt(x)"), "2: this tensor has no gradient; call requiresGrad()");
        VERIFY_HAS(say("ones([1]) * 2"), "a.mul(b)");
        VERIFY_HAS(say("ones([1, 3, 3]).maxPool2d(2, {strides: 1})"), "no option strides");
        VERIFY_HAS(say("function f() { return f() + 1; }\nf();"), "RangeError");
        VERIFY_HAS(say("throw 3"), "It threw 3");
        VERIFY_HAS(say("Promise.resolve().then(() => {\n missing(); })"), "2: ReferenceError");
        VERIFY_HAS(say("const f = withGradient('f', x => x, dy => dy.sum());\nf(ones([2]))"),
            "2: f: the rule gave a gradient of scalar");
    }

    void rewritingLeavesAScriptsMeaning()
    {
        QCOMPARE(say("#!/usr/bin/env node\nlet a = 8, b = a / 2 / 2 // c = 1\n"
                     "const r = /x = [/'] y/, s = `t = ${a = a + 1} ${`u = ${b}`} v = 1`, f = (p = 3) => p;\n"
                     "class A { constructor() { this.n = 1; } }\n"
                     "class B extends A { constructor() {\n super()\n this.o = {n: 2, get() { return this.n; }}\n"
                     "  this.m = [0].map(() => this.n + this.o.get())[0] } }\n"
                     "console.log(r.test('x = / y'), s, 'w = 1', f(), new B().m, a == 9)"),
            "true t = 9 u = 2 v = 1 w = 1 3 3 true");
    }

    void importsModulesBesideTheScript()
    {
        m_folder.write("lib/one.js",
            "import two from './two.js';\nexport const twice = x => x.mul(two);\nexport default class A {}");
        m_folder.write("lib/two.js",
            "\xEF\xBB\xBF"
            "export default 2;\r\n");
        QCOMPARE(say("import A, {\n twice as double\n} from './lib/one.js'\nimport * as candle from 'candle.js';\n"
                     "console.log(double(candle.Tensor.ones(1)).item(), A.name);\nmissing();"),
            "2 A\n6: ReferenceError: missing is not defined");
        VERIFY_HAS(say("import {Nothing} from './candle.js'"), "has no Nothing");
    }

    void timersAndPromisesKeepTheirOrder()
    {
        QCOMPARE(say("setTimeout(() => console.log(4), 1e9); let n = 0;\n"
                     "const id = setInterval(() => { if (++n === 5) { clearInterval(id); console.log(3); } }, 10);\n"
                     "Promise.resolve(1).then(v => Promise.resolve(v + 1)).then(console.log); console.log(1)"),
            "1\n2\n3\n4");
    }

    void nodesCarryNamesAndLinesCarryShapes()
    {
        const auto outcome = run("const x = ones([2, 3]);\nconst f = a => a.exp();\nconst h = f(x).sum(1), same = h;\n"
                                 "let y;\nfor (let i = 0; i < 3; i++)\n  y = h.mul(i);");
        QCOMPARE(layersOf(outcome), QStringList({"exp", "h", "y"}));
        const auto& trace = outcome.graph.value_or(TraceGraph());
        QCOMPARE(trace.lines[trace.model.graph.findValue("exp")].front(), 2);
        QCOMPARE(trace.inputs.count(trace.model.graph.findValue("x")), 1);
        QCOMPARE(outcome.lineTypes.at(1).shape, Shape({2, 3}));
        QCOMPARE(outcome.lineTypes.at(3).shape, Shape({2}));
        QCOMPARE(outcome.lineTypes.count(4), 0);
    }

    void aTrainingLoopShowsItsLastStep()
    {
        const auto outcome =
            run("const w = ones([1]).requiresGrad(), sgd = new SGD([w], {lr: 0.25});\n"
                "for (let i = 0; i < 3; i++) {\n const loss = w.mul(w);\n sgd.step(loss);\n plot('loss', loss);\n}");
        QCOMPARE(layersOf(outcome), QStringList({"loss"}));
        const auto trace = outcome.graph.value_or(TraceGraph());
        QCOMPARE(trace.inputs.size(), 1);
        QCOMPARE(trace.inputs.begin()->second.at(0), 0.25);
        QCOMPARE(
            outcome.report.plots.at(0).curves.at(0).points, std::vector<QPointF>({{0, 1}, {1, 0.25}, {2, 0.0625}}));
    }

    void longTracesAndCurvesAreBounded()
    {
        const auto outcome =
            run("let x = tensor(0);\nfor (let i = 0; i < 30000; i++) { x = x.add(1); plot('i', i); }\nconsole.log(x)");
        QCOMPARE(printed(outcome), "30000");
        QVERIFY(layersOf(outcome).size() < 30000);
        const auto& points = outcome.report.plots.at(0).curves.at(0).points;
        QVERIFY(points.size() > 2000 && points.size() <= 4097);
        QCOMPARE(points.back(), QPointF(29999, 29999));
    }

    void aTraceThatWasCutIsNotSavedAsAConstant()
    {
        VERIFY_HAS(say("const x = tensor(0);\nlet h = x;\nfor (let i = 0; i < 30000; i++) h = h.add(1);\n"
                       "save('long.onnx', h.add(x), {inputs: x})"),
            "4: an output rests on more than the last 50000 operations");
    }

    void scattersPointsByClass()
    {
        const auto curves =
            run("scatter('s', [[1, 2], [3, 4], [5, 6]], {labels: [1, 0, 1]})").report.plots.at(0).curves;
        QCOMPARE(curves.at(0).points, std::vector<QPointF>({{3, 4}}));
        QCOMPARE(curves.at(1).points, std::vector<QPointF>({{1, 2}, {5, 6}}));
    }

    void marksWhatEachOutputReads()
    {
        const auto outcome = run("receptiveField('pool', arange(8).reshape(1, 2, 4), x => x.maxPool2d(2))");
        std::vector<std::pair<int, double>> second;
        for (const auto& [cell, slope] : outcome.report.plots.at(0).reach.at(1))
            second.emplace_back(cell, slope);
        QCOMPARE(second, (std::vector<std::pair<int, double>>{{2, 0}, {3, 0}, {6, 0}, {7, 1}}));
    }

    void endlessLoopsCanBeStopped()
    {
        for (const auto* text :
            {"for (;;) {}", "while (true) { try { ones([1]).add(1); } catch (e) {} }", "setInterval(() => 0, 1)"}) {
            auto request = requestFor(text);
            request.isCancelled = [polls = 0]() mutable { return ++polls > 5; };
            QCOMPARE(Script(m_host).run(request).error, "Stopped.");
        }
    }

    void hoardingIsStopped()
    {
        ScriptHost host(1);
        host.limitMemory(std::size_t{100} << 20U);
        VERIFY_HAS(Script(host).run(requestFor("const all = [];\nfor (;;) all.push(new Array(1e5).fill(1));")).error,
            "more than 100");
        VERIFY_HAS(Script(host).run(requestFor("const all = [];\nfor (;;) all.push(ones([1e6]));")).error,
            "not enough memory");
        QCOMPARE(Script(host).run(requestFor("for (let i = 0; i < 100; i++) ones([1e7]);")).error, "");
    }

    void staysInItsFolder()
    {
        const Scratch elsewhere;
        const auto secret = toQt((elsewhere / "a.npy").string());
        auto request = requestFor("save(args[0], ones([1])); console.log(load(args[0]).item())");
        request.arguments = {secret};
        VERIFY_HAS(printed(Script(m_host).run(request)), "outside the script's folder");
        request.allowed = {secret};
        QCOMPARE(printed(Script(m_host).run(request)), "1");

        std::filesystem::create_directory_symlink(elsewhere / "", m_folder / "door");
        std::filesystem::create_symlink(elsewhere / "new.npy", m_folder / "dangling.npy");
        for (const auto& text : QStringList{"load('" + secret + "')", "load('door/a.npy')", "save('dangling.npy', 1)",
                 "save('../a.npy', 1)", "loadModel('../m.onnx')", "import '../m.js'",
                 "new Loader('door').load(new Model())"})
            VERIFY_HAS(say(text), "outside the script's folder");
        VERIFY_HAS(say("load('https://example.invalid/a.npy')"), "no network");
        VERIFY_HAS(say("load('sample:../script/runtime.js')"), "no such sample");
        VERIFY_HAS(say("loadModel('m.pt')"), "no such file");
        VERIFY_HAS(say("save('main.js', 1)"), "saved as .npy");
        QCOMPARE(say("console.log(typeof XMLHttpRequest, typeof fetch, typeof Qt, typeof files)"),
            "undefined undefined undefined undefined");
        request.folder.clear();
        request.allowed.clear();
        VERIFY_HAS(printed(Script(m_host).run(request)), "save the script first");
    }

    void readsAFileThatAHubsCacheLinksTo()
    {
        QCOMPARE(say("save('stored.npy', tensor(7))"), "");
        rename(m_folder / "stored.npy", m_folder / "3f9a");
        create_symlink(m_folder / "3f9a", m_folder / "linked.npy");
        QCOMPARE(say("console.log(load('linked.npy').item())"), "7");
    }

    void anExpressionSavesOnlyOnceThatIsAllowed()
    {
        auto request = requestFor("const x = ones([2])");
        request.writes = false;
        Script script(m_host);
        QCOMPARE(script.run(request).error, "");
        script.evaluate("save('asked.npy', x)");
        QVERIFY(!exists(m_folder / "asked.npy"));
        script.allowWrites();
        script.evaluate("save('asked.npy', x)");
        QVERIFY(exists(m_folder / "asked.npy"));
    }

    void completesAndHelps()
    {
        const auto wordsAt = [](const QString& text, Language language = Language::JavaScript) {
            QStringList signatures;
            for (const auto& word : completionAt(text, text.size(), language, false).words)
                signatures.push_back(word.signature);
            return signatures;
        };
        QCOMPARE(wordsAt("x.matm"), QStringList{"matmul(other)"});
        QCOMPARE(
            wordsAt("const lineup = 1; new Line"), QStringList({"Linear(inputs, outputs, options = {})", "lineup"}));
        QCOMPARE(wordsAt("x.nEl"), QStringList{"nElements"});
        QCOMPARE(wordsAt("y = sigm", Language::Formula), QStringList{"sigmoid(x)"});
        QCOMPARE(wordsAt("// ran") + wordsAt("'ran") + wordsAt("const ran") + wordsAt("x + "), QStringList());
        QCOMPARE(completionAt("x.clip(f(1), ", 13, Language::JavaScript, false).call.value_or(Word()).signature,
            "clip(low, high)");

        const auto manual = readScriptText(toQt(sourceFile("docs/scripting.md").string()));
        QCOMPARE(std::ssize(vocabularyOf(Language::JavaScript)), preludeText().count(QRegularExpression("\n */// ")));
        for (const auto language : {Language::JavaScript, Language::Formula}) {
            for (const auto& word : vocabularyOf(language))
                QVERIFY2(manual.contains(QRegularExpression("[`.]" + word.name + "\\b")), qPrintable(word.name));
        }
    }
};

QTEST_GUILESS_MAIN(TextTest)
#include "TextTest.moc"
