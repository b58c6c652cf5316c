// What PyTorch, NumPy and books have taught people to type never gets another meaning in silence.
#include "app/script/Vocabulary.h"
#include "tests/script/Scripts.h"

#include <QRegularExpression>

using namespace tensorscope;
using namespace tensorscope::test;

class HabitsTest : public WithScripts {
    Q_OBJECT

    QString sayAfterStart(const QString& line)
    {
        return say(
            "const X = tensor([[1, 2, 3], [4, 5, 7]]), v = tensor([1, 2, 3]), x = tensor(3).requiresGrad();\n" + line);
    }

    QString formulaAfterStart(const QString& line)
    {
        Script script(m_host);
        const auto outcome =
            script.run(requestFor("A = [[1, 2], [3, 4]]; v = [1, 2, 3]; x = 7; size = 2\n" + line, Language::Formula));
        return outcome.error.isEmpty() ? script.evaluate("y").text.simplified() : printed(outcome);
    }

private Q_SLOTS:
    void callsAreRefusedWithTheSpellingToUse()
    {
        // clang-format off
        const std::pair<const char*, const char*> rows[]{
            {"v + v", "a.add(b)"}, {"v + 1", "a.add(b)"}, {"'sum ' + (v + 1)", "a.add(b)"}, {"1 + v + ' more'", "a.add(b)"},
            {"`${v + v}`", "a.add(b)"}, {"'twice ' + x * 2", "a.mul(b)"}, {"let sum = 0; sum += x", "a.item()"},
            {"x == 3", "a.item()"}, {"v[1]", "x.get(0, 1)"}, {"X[0, 1]", "x.slice("}, {"v[-1]", "x.slice("},
            {"v[0] = 5", "x.set("}, {"v[v.gt(1)]", "x.gather("}, {"X.shape = [3, 2]", "reshape()"}, {"X.ndim", "rank"},
            {"v.length", "size(0)"}, {"x.requires_grad = true", "requiresGrad()"}, {"x.data = v", "assign()"},
            {"x.grad", "wrt(x)"}, {"X.max(1).indices", "argmax(axis)"}, {"X.T.shape", "transpose()"},
            {"X.T.matmul(X)", "transpose()"}, {"v.unsqueeze(1).add(v.unsqueeze(1).T)", "transpose()"},
            {"x.mul([x, x])", "stack()"}, {"X.norm(1)", "norm([1])"}, {"X.norm(2, 1)", "x.norm([1])"},
            {"X.std(1, false)", "{correction: 0}"}, {"X.std(1, true)", "{keepAxes: true}"},
            {"X.std(1, {keepdim: true})", "write keepAxes"}, {"X.sum({dim: 1})", "x.sum(1, true)"},
            {"X.sum(0, 1)", "true or false"}, {"X.argmax(1, true)", "unsqueeze"}, {"v.topk(1, 0, false)", "x.neg()"},
            {"X.pad([1, 1])", "[[left, right]]"}, {"X.pad(1, 'reflect')", "another mode"}, {"v.round(2)", "decimals"},
            {"X.gather(1, tensor([[0], [1]]))", "GatherElements"}, {"v.gather([0], 0, 1)", "gather(indices, axis?)"},
            {"v.gather(v.gt(1))", "not a mask"}, {"v.gather(tensor([0.5]))", "whole numbers"}, {"v.slice(1)", "1:3"},
            {"X.add(X, 2)", "no axis 2"}, {"X.add(X, 1)", "multiply it first"}, {"v.add(v, {alpha: 2})", "multiply first"},
            {"v.div(2, {rounding_mode: 'floor'})", "floor()"}, {"v.gt(1).add(v.gt(2))", "a.maximum(b)"},
            {"X.expand(3)", "cannot expand 2×3 to 3"}, {"X.transpose(1, 0, 2)", "permute()"},
            {"v.gelu('tanh')", "approximate"}, {"v.clip({min: 0})", "clip(low?, high?)"}, {"x.requiresGrad(false)", "detach()"},
            {"grad(x.square(), x)", "y.backward().wrt(x)"}, {"v.backward([1, 2])", "its gradient is 2"},
            {"new Tensor([1, 2])", "tensor(values)"}, {"zeros(2, 3)", "zeros([2, 3])"}, {"full([2])", "lacks its value"},
            {"tensor(1, {requires_grad: true})", "requiresGrad()"}, {"zeros([2], {seed: 1})", "no option seed"},
            {"arange(3, {dtype: 'int64'})", "cast(dtype)"}, {"linspace(0, 1)", "lacks its count"}, {"eye(2, 3)", "eye(size)"},
            {"oneHot([1])", "lacks its classes"}, {"oneHot([3], 3)", "no class 3"}, {"stack([v, v], {dim: 1})", "axis?"},
            {"crossEntropy(X, [0, 1], {reduction: 'sum'})", "multiply by the count"},
            {"crossEntropy(ones([1, 2, 2]), [[0, 1]])", "reshape(-1, classes)"},
            {"binaryCrossEntropy(tensor([0.9]), [1])", "binaryCrossEntropyWithLogits"},
            {"X.batchNorm({mean: v})", "or neither"}, {"X.layerNorm({weight: X})", "vectors of 3"},
            {"X.layerNorm({eps: 1})", "write epsilon"}, {"new BatchNorm(2, {momentum: null})", "a number as momentum"},
            {"ones([1, 2, 2]).conv2d(ones([1, 1, 1, 1]), {outputPadding: 1})", "no option outputPadding"},
            {"new Conv2d(2, 2, 1, 1, 0, 1, 2)", "groups"}, {"new Conv2d(1, 1, 3, {padding: 'same'})", "pair"},
            {"new ConvTranspose2d(1, 1, 3, 2, 1, 1)", "outputPadding"}, {"new MaxPool2d(2, 2, 0, 2)", "{dilation}"},
            {"new Embedding(3, 2, 0)", "Embedding(count, size)"}, {"new GELU('tanh')", "approximate"},
            {"LeakyReLU(v, 0.2)", "own method"}, {"new Softmax().forward(ones([2, 2, 2]))", "new Softmax(-1)"},
            {"new SGD([x])", "{lr: 0.01}"}, {"new SGD([x], 0.1, 0.9)", "no place for"},
            {"new Adam([x], {weight_decay: 1})", "penalty"}, {"x.backward(); new Adam([x]).step()", "give it the loss"},
            {"op('LeakyRelu', [v], {slope: 1})", "it has alpha"}, {"op('Relu', [v, v])", "at most 1 input"},
            {"op('ReduceSum', [X], {axes: [1]})", "no attribute axes in opset 21"},
            {"op('com.microsoft.QuickGelu', [v], {beta: 1})", "it has alpha"}, {"plot('a', v, {x: [1, 2]})", "but 2 of x"},
            {"plot('a', X)", "a curve is a vector"}, {"scatter('a', X)", "n×2"}, {"slider('a', {start: 1})", "no option start"},
            {"save('a.npy', v, {inputs: v})", "only a trace"}, {"save('a.npy', v); load('a.npy', {shape: [3]})", "only a picture"},
        };
        // clang-format on
        QStringList wrong;
        for (const auto& [line, words] : rows) {
            if (const auto said = sayAfterStart(line); !said.startsWith("2: ") || !said.contains(words))
                wrong.push_back(QString("%1 gave “%2”").arg(line, said));
        }
        QVERIFY2(wrong.isEmpty(), qPrintable(wrong.join('\n')));
    }

    void noFunctionDropsAnArgument()
    {
        const QStringList variadic{
            "einsum", "show", "Sequential", "Tensor", "Model", "get", "set", "reshape", "permute", "expand"};
        const QString many = "(...Array(8).fill(1))";
        QString script =
            "const owners = [v, Tensor, x.backward(), new Adam([x]), new Linear(1, 1), new Loader('m'), "
            "loadModel('sample:fashion-cnn.onnx')];\n"
            "const attempt = (name, f) => { try { f(); console.log(name); } catch (error) {\n"
            "  if (!error.message.includes(`It is written ${name}(`)) console.log(name, error.message); } };\n";
        int count = 0;
        for (const auto& word : vocabularyOf(Language::JavaScript)) {
            if (!word.signature.contains('(') || variadic.contains(word.name) || word.signature.contains("..."))
                continue;
            const auto callee = word.isMember ? "owners.find(each => typeof each.%1 === 'function').%1"
                : word.name[0].isUpper()      ? "new %1"
                                              : "%1";
            script += QString("attempt('%1', () => %2%3);\n").arg(word.name, QString(callee).arg(word.name), many);
            ++count;
        }
        QVERIFY(count > 120);
        QCOMPARE(sayAfterStart(script), "");
    }

    void soundCallsKeepWorking()
    {
        QCOMPARE(
            sayAfterStart("console.log('x is ' + x + ', twice ' + x.mul(2) + '.', x + '!', `${x} ${`${x.add(1)}`}`)"),
            "x is 3, twice 6. 3! 3 4");
        QCOMPARE(
            sayAfterStart("const tag = (parts, t) => t.rank; console.log(1 + 2 + 'a' + 2 * 3 + [4][0], tag`${X}`)"),
            "3a64 2");
        QCOMPARE(sayAfterStart("x.square().backward(); console.log([x].map(grad)[0], [[1], [2]].map(tensor).length)"),
            "6 2");
        QCOMPARE(sayAfterStart(
                     "v.note = 'mine'; console.log(v.note, v.other, X.T.slice(4), X.T.length, JSON.stringify(v.T))"),
            "mine undefined [5, 7] 6 [1,2,3]");
        QCOMPARE(
            sayAfterStart("console.log(op('ReduceSum', [X], {axes: [1], keepdims: 0}, {version: 11}).T)"), "[6, 16]");
        QCOMPARE(say("console.log(tensor(0, {dtype: 'float64'}).add([0.1]).item())"), "0.1");
        QCOMPARE(
            sayAfterStart(
                "const [top, at] = v.topk(1); console.log(X.shape[-1], X.size()[-2], top.T, at.T, v.topk(1)[1].T)"),
            "3 2 [3] [2] [2]");
        // A kernel of 2, dilated by 3, spans 4 cells.
        QCOMPARE(say("import {ConvTranspose2d} from './candle.js';\n"
                     "console.log(new ConvTranspose2d(1, 1, 2, 1, 0, 3).forward(ones([1, 1, 1])).shape)"),
            "[1, 4, 4]");
    }

    void formulasAreRefusedWithTheSpellingToUse()
    {
        const std::pair<const char*, const char*> rows[]{{"y = A^T", "A' or A.T"}, {"y = A**(T) @ A", "A' or A.T"},
            {"y = x // 2", "floor(a / b)"}, {"y = (x + 1)//size + 1", "floor(a / b)"},
            {"y = (x // n) * 2", "floor(a / b)"}, {"y = v · v", "a @ b"}, {"y = v × v", "a @ b"}, {"y = A^-1", "1 / A"},
            {"y = max(A, 0)", "max(0, x)"}, {"y = min(A, -1)", "min(-1, x)"}, {"y = max(x, nan)", "no constant nan"},
            {"y = x * 1_000", "without “_”"}, {"y = crossentropy(v, -1)", "counted from 0"}};
        for (const auto& [line, words] : rows) {
            const auto said = formulaAfterStart(line);
            QVERIFY2(said.startsWith("2: ") && said.contains(words), qPrintable(QString(line) + " gave " + said));
        }
    }

    void soundFormulasKeepWorking()
    {
        const std::pair<const char*, const char*> rows[]{{"y = Aᵀ", "[[1, 3], [2, 4]]"}, {"T = 2; y = x^T", "49"},
            {"y = floor(x / 2)", "3"}, {"y = x + 1 // one more", "8"}, {"// 2\ny = x + 1 // result", "8"},
            {"y = x · v", "[7, 14, 21]"}, {"y = max(0, v - 2)", "[0, 0, 1]"}, {"y = max(v, 2)", "[2, 2, 3]"},
            {"y = (A**-1)[0]", "[1, 0.5]"}};
        for (const auto& [line, value] : rows)
            QCOMPARE(formulaAfterStart(line), value);
    }

    /// Qt 6.8 gives no `undefined` there. The library is held to patterns that are known to fit.
    static void theLibraryNeverDestructuresPastAnEnd()
    {
        QStringList sources;
        for (const auto& match :
            QRegularExpression(R"((?:const|let) \[[^\]]*\] =\s*([\w.]+))").globalMatch(preludeText()))
            sources.push_back(match.captured(1));
        QCOMPARE(sources, QStringList({"applyAll", "this.rank", "arithmetic"}));
    }

    void runningWarnsOfNothing()
    {
        QTest::failOnWarning(QRegularExpression("."));
        QCOMPARE(say("const f = () => later;\nconst later = tensor([1, 2]).slice('1');\nconsole.log(f())"), "2");
    }
};

QTEST_GUILESS_MAIN(HabitsTest)
#include "HabitsTest.moc"
