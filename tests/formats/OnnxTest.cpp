#include "core/formats/Files.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/onnx/Skim.h"
#include "tests/support/Checks.h"
#include "tests/support/OnnxBytes.h"
#include "tests/support/Scratch.h"

#include <random>

using namespace tensorscope;
using namespace tensorscope::test;
using namespace tensorscope::test::proto;
using namespace std::string_literals;

namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

Model parse(std::string_view file)
{
    const auto bytes = std::as_bytes(std::span(file));
    return readOnnx({bytes.begin(), bytes.end()}, "given.onnx");
}

Data weightOf(const Model& model)
{
    return model.graph.value(model.graph.findValue("w")).constant->load();
}

/// Loads a tensor that is called "w".
Data load(const std::string& tensor)
{
    return weightOf(parse(model(weight(tensor) + output("w"))));
}

/// A model whose weight is two floats, after the first four bytes of another file.
std::string withWeightsIn(const std::string& location)
{
    return model(weight(tensor("w", {2}) + entry(13, "location", location) + entry(13, "offset", "4")
                     + entry(13, "length", "8") + integer(14, 1))
        + output("w"));
}

std::string branch(const std::string& graph)
{
    return text(5, text(1, "then_branch") + text(6, graph) + integer(20, 5));
}

std::string sampleBytes()
{
    return std::string(asText(readFile(sourceFile("resources/samples/fashion-cnn.onnx"))));
}

} // namespace

class OnnxTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsWhatPyTorchExports()
    {
        const auto read = readOnnx(sourceFile("resources/samples/fashion-broken.onnx"));
        QCOMPARE(read.name, "fashion-broken.onnx");
        QVERIFY(read.producer.starts_with("pytorch"));
        QCOMPARE(read.vocabularies.at("onnx"), 17);
        QVERIFY(read.metadata.contains("labels"));
        const auto& layer = read.graph.layer(read.graph.findLayer("/features/norm/Div"));
        QCOMPARE(layer.op, "Div");
        QCOMPARE(layer.scope, (Names{"features", "norm"}));
    }

    void readsDynamicDimensions()
    {
        const auto axes = {text(2, "batch"), integer(1, 3), ""s, integer(1, -1), integer(1, 0)};
        const auto graph = parse(model(input("x", axes, 7) + input("words", {}, 8) + output("x") + output("y"))).graph;
        const auto& x = graph.value(graph.inputs[0]);
        QCOMPARE(x.dtype, DType::Int64);
        std::string shape;
        for (const auto& [size, name] : *x.shape)
            shape += fmt::format("{}{} ", name, size);
        QCOMPARE(shape, "batch-1 3 -1 -1 0 ");
        QCOMPARE(graph.value(graph.inputs[1]).foreignType, "string");
        QVERIFY(!graph.value(graph.outputs[1]).shape);
    }

    void readsValuesHoweverTheyAreStored()
    {
        const auto wanted = floats({1.5, -2}, {2});
        VERIFY_NO(difference(load(tensor("w", {2}) + text(9, raw({1.5, -2}))), wanted));
        VERIFY_NO(difference(load(tensor("w", {2}) + text(4, raw({1.5, -2}))), wanted));
        VERIFY_NO(difference(load(tensor("w", {2}) + '\x25' + raw({1.5}) + '\x25' + raw({-2})), wanted));
        VERIFY_NO(difference(
            load(tensor("w", {2}, 10) + integer(5, 0x3E00) + integer(5, 0xC000)), wanted.converted(DType::Float16)));
        VERIFY_NO(difference(load(tensor("w", {1}, 3) + integer(5, -7)), Data::of<std::int8_t>({-7})));
        VERIFY_NO(difference(load(tensor("w", {1}, 7) + text(7, varint(-7))), Data::of<std::int64_t>({-7})));
        VERIFY_NO(difference(load(tensor("w", {0, 3})), floats({}, {0, 3})));

        const auto sparse = text(1, tensor("w", {1}) + text(4, raw({5}))) + text(2, tensor("", {1}, 7) + integer(7, 2))
            + integer(3, 2) + integer(3, 2);
        VERIFY_NO(difference(weightOf(parse(model(text(15, sparse) + output("w")))), floats({0, 0, 5, 0}, {2, 2})));

        VERIFY_REFUSED(load(tensor("w", {3}) + text(9, raw({1, 2}))), "given.onnx", "tensor w", "3");
        VERIFY_REFUSED(load(tensor("w", {1LL << 40})), "given.onnx", "tensor w");
        VERIFY_REFUSED(load(tensor("w", {-2})), "given.onnx", "tensor w", "impossible shape");
    }

    void readsATensorFile()
    {
        const Scratch folder;
        const auto file = folder.write("input.pb", tensor("x", {1, 2}) + text(9, raw({3, 4})));
        VERIFY_NO(difference(readOnnxTensor(file), floats({3, 4}, {1, 2})));
        VERIFY_REFUSED(readOnnxTensor(folder.write("other.pb", "some text")), "other.pb", "no ONNX tensor");
    }

    void foldsConstantsAndSortsNodes()
    {
        const auto value = text(5, text(1, "value_int") + integer(3, 4) + integer(20, 2));
        const auto graph = parse(model(node("Add", {"a", "w"}, "y") + node("Neg", {"x"}, "a")
                                     + node("Constant", {}, "w", value) + input("x", {}) + output("y")))
                               .graph;
        QCOMPARE((Names{graph.layer(0).op, graph.layer(1).op, graph.layer(2).op}), (Names{"Neg", "Constant", "Add"}));
        QVERIFY(graph.layer(1).isConstant);
        VERIFY_NO(difference(graph.value(graph.findValue("w")).constant->load(), Data::of<std::int64_t>({4}, {})));
    }

    void refusesACycle()
    {
        VERIFY_REFUSED(parse(model(node("Neg", {"b"}, "a") + node("Abs", {"a"}, "b"))), "given.onnx", "cycle");
    }

    void refusesFunctionsThatCopyTooMuch()
    {
        const auto domain = text(7, "own");
        const auto function = [](int number, const std::vector<std::string>& nodes) {
            auto bytes = text(1, fmt::format("f{}", number)) + text(4, "a") + text(5, "b") + text(10, "own");
            for (const auto& each : nodes)
                bytes += varint(7 * 8 + 2) + each.substr(1);
            return text(25, bytes);
        };
        const auto note = text(5, text(1, "note") + text(4, std::string(1 << 20, 'n')) + integer(20, 3));
        auto file =
            model(input("x", {}) + node("f16", {"x"}, "y", domain)) + function(0, {node("Neg", {"a"}, "b", note)});
        for (int i = 1; i <= 16; ++i) {
            const auto inner = fmt::format("f{}", i - 1);
            file += function(i, {node(inner, {"a"}, "half", domain), node(inner, {"half"}, "b", domain)});
        }
        VERIFY_REFUSED(parse(file), "given.onnx", "functions expand", "MiB");
    }

    void aSubgraphRunsAfterWhatItCaptures()
    {
        const auto graph = parse(
            model(node("If", {"c"}, "y", branch(node("Abs", {"a"}, "b") + output("b"))) + node("Neg", {"x"}, "a")))
                               .graph;
        QCOMPARE(graph.layer(1).op, "If");
        QCOMPARE(graph.layer(1).captures, std::vector{graph.findValue("a")});

        auto nested = output("x");
        for (int depth = 0; depth < 1000; ++depth)
            nested = node("If", {"c"}, "y", branch(nested));
        VERIFY_REFUSED(parse(model(nested)), "given.onnx", "deep");
    }

    void findsScopesInEveryExportersNames()
    {
        const auto scopeOf = [](const std::string& more) {
            return parse(model(node("Neg", {"x"}, "y", more))).graph.layer(0).scope;
        };
        QCOMPARE(scopeOf(text(3, "/layer1/layer1.0/conv1/Conv")), (Names{"layer1", "0", "conv1"}));
        QCOMPARE(scopeOf(text(3, "model/dense/BiasAdd;model/other/Relu")), (Names{"model", "dense"}));
        QCOMPARE(scopeOf(entry(9, "pkg.torch.onnx.name_scopes", "['', 'layer1', 'layer1.0', 'layer1.0.bn', 'add']")),
            (Names{"layer1", "0", "bn"}));
        QCOMPARE(scopeOf(text(3, "Conv_12")), Names());
    }

    void findsExternalWeights()
    {
        const Scratch folder;
        folder.write("model/data/w.bin", raw({0, 1, 2, 3}));
        for (const auto* location : {"data/w.bin", "./data/../data/w.bin", "data\\w.bin"}) {
            const auto file = folder.write("model/m.onnx", withWeightsIn(location));
            VERIFY_NO(difference(weightOf(readOnnx(file)), floats({1, 2}, {2})));
        }
        // A model hub's cache.
        fs::create_symlink(folder.write("blobs/1", withWeightsIn("w.bin")), folder / "model/linked.onnx");
        fs::create_symlink(folder.write("blobs/2", raw({0, 5, 6})), folder / "model/w.bin");
        VERIFY_NO(difference(weightOf(readOnnx(folder / "model/linked.onnx")), floats({5, 6}, {2})));
    }

    void opensWithoutItsExternalWeights()
    {
        const Scratch folder;
        const auto file = folder.write("m.onnx", withWeightsIn("w.bin"));
        const auto opened = readOnnx(file);
        VERIFY_REFUSED(weightOf(opened), "w.bin", "missing");
        folder.write("w.bin", raw({0, 1}));
        VERIFY_REFUSED(weightOf(readOnnx(file)), "w.bin", "too short");
        folder.write("w.bin", "version https://git-lfs.github.com/spec/v1\n");
        VERIFY_REFUSED(weightOf(readOnnx(file)), "w.bin", "LFS");
        VERIFY_REFUSED(weightOf(parse(withWeightsIn("w.bin"))), "w.bin", "as a file");
    }

    void refusesWeightsOutsideItsFolder()
    {
        const Scratch folder;
        const auto outside = folder.write("private.bin", raw({0, 1, 2}));
        fs::create_directories(folder / "model");
        fs::create_symlink(outside, folder / "model/link.bin");
        for (const auto& location :
            {"../private.bin"s, "a/../../private.bin"s, "..\\private.bin"s, outside.string(), "link.bin"s})
            VERIFY_REFUSED(weightOf(readOnnx(folder.write("model/m.onnx", withWeightsIn(location)))), "outside");
    }

    void noticesAFileThatChanged()
    {
        const Scratch folder;
        const auto file = folder.write("m.onnx", model(weight(tensor("w", {1}) + text(9, raw({1}))) + output("w")));
        const auto opened = readOnnx(file);
        fs::resize_file(file, 3);
        VERIFY_REFUSED(weightOf(opened), "m.onnx", "changed");
    }

    void aLargeFileOpensWithoutItsValuesBeingRead()
    {
        const std::vector<float> values(100'000, 1.2345F);
        const auto large = [&](const std::string& name, int field) {
            // The name follows the values, so that it is lost if too much is skipped.
            return integer(1, std::ssize(values)) + integer(2, 1) + text(field, raw(values)) + text(8, name);
        };
        const auto constant = node("Constant", {}, "c", text(5, text(1, "value") + text(5, large("", 9))));
        const auto body = branch(weight(large("inner", 9)) + output("inner"));
        const auto file = model(weight(large("w", 9)) + weight(large("listed", 4)) + constant
            + node("If", {"c"}, "y", body) + node("Sum", {"w", "listed", "y"}, "z") + output("z"));
        const Scratch folder;
        const auto path = folder.write("m.onnx", file);

        std::ptrdiff_t seen = 0;
        onnx::skimModel(Source(path),
            [&](std::string_view bytes) { seen = std::ranges::count_if(bytes, [](char byte) { return byte != 0; }); });
        QVERIFY(seen > 0 && seen < std::ssize(file) / 20);

        const auto graph = readOnnx(path).graph;
        const auto& inner = *graph.layer(graph.value(graph.findValue("y")).producer).body("then_branch");
        for (const auto& [holder, name] :
            {std::pair{&graph, "w"}, {&graph, "listed"}, {&graph, "c"}, {&inner, "inner"}})
            VERIFY_NO(difference(holder->value(holder->findValue(name)).constant->load(), Data::of(values)));
        for (const auto length : {file.size() - 1, file.size() - 20, file.size() * 3 / 4})
            VERIFY_REFUSED(readOnnx(folder.write("cut.onnx", file.substr(0, length))), "cut.onnx", "truncated");
    }

    void refusesEveryTruncation()
    {
        const auto file = model(node("Add", {"x", "w"}, "y")
            + weight(tensor("w", {40}) + text(9, std::string(160, 'a'))) + input("x", {integer(1, 40)}) + output("y"));
        QCOMPARE(parse(file).graph.layers.size(), 1U);
        for (std::size_t length = 1; length < file.size(); ++length)
            VERIFY_REFUSED(parse(file.substr(0, length)), "given.onnx", "truncated");
    }

    void aTruncatedSampleLosesAtMostItsMetadata()
    {
        const auto file = sampleBytes();
        const auto whole = parse(file);
        std::size_t opened = 0;
        for (std::size_t length = 0; length < file.size(); ++length) {
            const auto job = [&] {
                QCOMPARE(parse({file.data(), length}).graph.layers.size(), whole.graph.layers.size());
            };
            opened += unlessRefused(job, {"given.onnx"}).empty() ? 0 : 1;
        }
        QCOMPARE(opened, whole.metadata.size());
    }

    void survivesDamage()
    {
        const auto file = sampleBytes();
        std::mt19937 random(1);
        int refused = 0;
        for (int round = 0; round < 2000; ++round) {
            auto damaged = file;
            // The nodes and the first weights' headings are at the start.
            for (int count = 0; count < 3; ++count)
                damaged[random() % 4000] = static_cast<char>(random());
            const auto job = [&] {
                for (const auto& value : parse(damaged).graph.values)
                    QVERIFY(!value.constant || value.constant->load().shape() == value.constant->shape);
            };
            const auto complaint = unlessRefused(job, {"given.onnx"});
            QVERIFY2(complaint.empty() || complaint == "it was not refused", complaint.c_str());
            refused += complaint.empty() ? 1 : 0;
        }
        QVERIFY(refused > 0);
    }

    void saysWhatAForeignFileIs()
    {
        const std::pair<std::string, const char*> files[]{{"", "empty"}, {"\x89PNG\r\n\x1A\n", "picture"},
            {"PK\3\4 archive/data.pkl", "PyTorch"}, {"\x80\x02\x8A\x0A", "pickle"},
            {"\x1C\0\0\0TFL3"s, "TensorFlow Lite"}, {"\x89HDF\r\n\x1A\n", "Keras"}, {"\x93NUMPY\1\0"s, "NumPy"},
            {"\n<!DOCTYPE html>", "HTML"}, {R"({"format": "graph-model"})", "JSON"},
            {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
            {"\x40\0\0\0\0\0\0\0{\"w\":"s, "safetensors"}, {"\x08\1\0\0\0\0\0\0{\"w\":"s, "safetensors"},
            {"\xFF\xFF\xFF\1\2", "not an ONNX model"}};
        for (const auto& file : files)
            VERIFY_REFUSED(parse(file.first), "given.onnx", file.second);
        const Scratch folder;
        VERIFY_REFUSED(readOnnx(folder / "absent.onnx"), "absent.onnx", "no such file");
        VERIFY_REFUSED(readOnnx(folder / ""), "folder");
    }
};

QTEST_APPLESS_MAIN(OnnxTest)
#include "OnnxTest.moc"
