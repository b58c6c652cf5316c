#include "core/formats/onnx/OnnxWriter.h"
#include "core/formats/Files.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/graph/Edits.h"
#include "tests/support/Checks.h"
#include "tests/support/OnnxBytes.h"
#include "tests/support/Python.h"
#include "tests/support/Scratch.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

namespace fs = std::filesystem;

Model reread(const Model& model)
{
    const auto text = toOnnx(model);
    const auto bytes = std::as_bytes(std::span(text));
    return readOnnx({bytes.begin(), bytes.end()}, "written");
}

} // namespace

class OnnxWriterTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void writesTheFieldsOfTheSpecification()
    {
        using namespace proto;
        const auto model = Sketch()
                               .input("x", {{2}, {-1, "n"}, {}})
                               .weight("w", floats({1.5}, {1}))
                               .layer("y", "Add", {"x", "w"})
                               .model({"y"});
        const auto wanted = text(1, text(1, "x") + text(1, "w") + text(2, "y") + text(3, "y") + text(4, "Add"))
            + text(2, "graph") + weight(tensor("w", {1}) + text(9, raw({1.5})))
            + input("x", {integer(1, 2), text(2, "n"), ""}) + output("y");
        QCOMPARE(toOnnx(*model),
            integer(1, 10) + text(2, "Tensorscope") + text(7, wanted) + text(8, text(1, "") + integer(2, 21)));
    }

    void keepsEveryKindOfAttributeAndTheScopes()
    {
        Model model{.vocabularies = {{"onnx", 17}}, .metadata = {{"labels", "a,b"}}};
        model.graph = Sketch().input("x").layer("y", "Odd", {"x", ""}, {"block", "0"}).graph({"y"});
        auto& layer = model.graph.layers[0];
        layer.vocabulary = "com.example";
        const auto table = floats({1, 2}, {2, 1});
        using Integers = std::vector<std::int64_t>;
        layer.attributes = {{"i", std::int64_t{-3}}, {"f", 0.25}, {"s", "text"}, {"none", Integers{}},
            {"is", Integers{1, -2}}, {"fs", std::vector{0.5, 2.0}}, {"ss", std::vector<std::string>{"a", ""}},
            {"t", constantOf(table)},
            {"g", std::make_shared<const Graph>(Sketch().layer("z", "Neg", {"x"}).graph({"z"}))}};

        const auto back = reread(model);
        const auto& got = back.graph.layer(0);
        QCOMPARE(back.vocabularies, (std::map<std::string, int>{{"onnx", 17}, {"com.example", 21}}));
        QCOMPARE(back.metadata, model.metadata);
        QCOMPARE(got.scope, layer.scope);
        QCOMPARE(got.inputs[1], noValue);
        QCOMPARE(std::get<std::int64_t>(got.attributes.at("i")), -3);
        QCOMPARE(std::get<double>(got.attributes.at("f")), 0.25);
        QCOMPARE(std::get<std::string>(got.attributes.at("s")), "text");
        QCOMPARE(std::get<Integers>(got.attributes.at("none")), Integers{});
        QCOMPARE(std::get<Integers>(got.attributes.at("is")), (Integers{1, -2}));
        QCOMPARE(std::get<std::vector<double>>(got.attributes.at("fs")), (std::vector{0.5, 2.0}));
        QCOMPARE(std::get<std::vector<std::string>>(got.attributes.at("ss")), (std::vector<std::string>{"a", ""}));
        VERIFY_NO(difference(std::get<Constant>(got.attributes.at("t")).load(), table));
        QCOMPARE(got.body("g")->layer(0).op, "Neg");
        QCOMPARE(back.graph.value(got.captures.at(0)).name, "x");
        QVERIFY(back.graph.value(back.graph.inputs[0]).shape->empty());
    }

    void refusesATensorThatNothingGives()
    {
        const Scratch scratch;
        VERIFY_REFUSED(writeOnnx(scratch / "a.onnx", *Sketch().layer("y", "Neg", {"lost"}).model({"y"})), "a.onnx",
            "nothing gives the tensor lost");
        QVERIFY(!fs::exists(scratch / "a.onnx"));
    }

    void rewrittenModelsGiveTheSameInOnnxRuntime()
    {
        NEEDS_PYTHON("onnx", "onnxruntime");
        const Scratch scratch;
        std::vector<std::string> pairs;
        for (const auto* name : {"cnn", "transformer", "vae"})
            pairs.push_back(sourceFile(fmt::format("resources/samples/fashion-{}.onnx", name)));
        if (const auto other = sourceFile("../shared/corpus/onnx-models/mnist-cntk/model.onnx"); exists(other))
            pairs.push_back(other);
        for (std::size_t i = 0, count = pairs.size(); i < count; ++i) {
            pairs.push_back(scratch / fmt::format("{}.onnx", i));
            writeOnnx(pairs.back(), readOnnx(pairs[i]));
        }
        VERIFY_NO(pythonComplaint(R"(
import sys, numpy, onnx, onnxruntime
half = len(sys.argv) // 2
for paths in zip(sys.argv[1:], sys.argv[1 + half:]):
    onnx.checker.check_model(paths[1], full_check=True)
    old, new = map(onnxruntime.InferenceSession, paths)
    shapes = {i.name: [s if isinstance(s, int) else 2 for s in i.shape] for i in old.get_inputs()}
    feed = {name: numpy.random.default_rng(0).random(shape, "float32") for name, shape in shapes.items()}
    for a, b in zip(old.run(None, feed), new.run(None, feed), strict=True):
        numpy.testing.assert_allclose(a, b, rtol=1e-5, atol=1e-6)
)",
            pairs));
    }
};

QTEST_APPLESS_MAIN(OnnxWriterTest)
#include "OnnxWriterTest.moc"
