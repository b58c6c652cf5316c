#include "core/cpu/CpuBackend.h"
#include "core/debug/ShapeInference.h"
#include "core/formats/Files.h"
#include "core/formats/tfjs/TfjsWriter.h"
#include "tests/support/Scratch.h"
#include "tests/support/TfjsAnswers.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <random>
#include <sstream>

using namespace tensorscope;
using namespace tensorscope::test;
namespace fs = std::filesystem;

namespace {

std::string textOf(const fs::path& file)
{
    return std::string(asText(readFile(file)));
}

/// JSON in which single quotes stand for double ones.
Model modelIn(std::string json, TfjsShards shards = {})
{
    std::ranges::replace(json, '\'', '"');
    return readTfjs(std::as_bytes(std::span(json)), "made.json", std::move(shards));
}

Model graphOf(const std::string& nodes, const std::string& functions = {})
{
    return modelIn("{'modelTopology': {'node': [" + nodes + "], 'library': {'function': [" + functions + "]}}}");
}

std::vector<std::byte> bytesOf(std::string_view text)
{
    const auto bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
}

Data weightOf(const Model& model, const std::string& name)
{
    return model.graph.value(valueCalled(model.graph, name)).constant->load();
}

/// Every file below a folder, with its contents.
std::map<std::string, std::string> filesIn(const fs::path& folder)
{
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder))
        files[entry.path().lexically_relative(folder)] = entry.is_regular_file() ? textOf(entry) : "";
    return files;
}

/// Replaces or removes one value somewhere in a document.
QJsonValue spoilt(const QJsonValue& json, std::mt19937& random, const QJsonArray& others)
{
    auto object = json.toObject();
    auto array = json.toArray();
    if ((object.isEmpty() && array.isEmpty()) || random() % 24 == 0)
        return others[static_cast<qsizetype>(random() % others.size())];
    if (!array.isEmpty()) {
        const auto at = static_cast<qsizetype>(random() % array.size());
        array[at] = spoilt(array[at], random, others);
        return array;
    }
    // Mostly into what holds the structure.
    auto key = object.keys()[static_cast<qsizetype>(random() % object.size())];
    for (const auto* usual : {"modelTopology", "model_config", "node", "layers", "inbound_nodes", "input"})
        key = object.contains(usual) && random() % 3 > 0 ? usual : key;
    object[key] = spoilt(object[key], random, others);
    return object;
}

} // namespace

class TfjsTest : public QObject {
    Q_OBJECT

    fs::path copyOf(const std::string& name)
    {
        auto folder = m_scratch / fmt::format("copy{}", ++m_copies);
        fs::copy(tfjsCase(name), folder);
        return folder;
    }

    /// A model whose one weight, 1 to 6 as float32, lies in shards of 10, 10 and 4 bytes.
    fs::path sharded(const std::string& firstPath = "a.bin")
    {
        const auto name = fmt::format("sharded{}/", ++m_copies);
        const auto bytes = std::string(asText(floats({1, 2, 3, 4, 5, 6}, {6}).bytes()));
        for (const auto& [file, start] : {std::pair("a.bin", 0), std::pair("b", 10), std::pair("c.bin", 20)})
            m_scratch.write(name + file, bytes.substr(start, 10));
        return m_scratch
            .write(name + "model.json",
                R"({"modelTopology": {"node": [{"name": "w", "op": "Const"}, {"name": "y", "op": "Neg", "input": ["w"]}]},
                "weightsManifest": [{"paths": [")"
                    + firstPath
                    + R"(", "./b", "c.bin"], "weights": [{"name": "w", "shape": [6], "dtype": "float32"}]}]})")
            .parent_path();
    }

    std::vector<Data> outputsOf(const Model& model) const
    {
        return Run(std::make_shared<Program>(std::make_shared<Model>(model), m_registry, m_cpu), {}).outputs();
    }

    Scratch m_scratch;
    int m_copies = 0;
    std::shared_ptr<Backend> m_cpu = makeCpuBackend(1);
    std::shared_ptr<const Registry> m_registry = standardOperators();

private Q_SLOTS:
    void layersKeepTheirNamesOperatorsAndScopes()
    {
        const auto model = readTfjs(tfjsCase("graph-classifier") / "model.json");
        QCOMPARE(model.name, "graph-classifier/model.json");
        const auto& convolution = model.graph.layer(model.graph.findLayer("conv/Conv2D"));
        QCOMPARE(operatorName(convolution), "tensorflow.Conv2D");
        QCOMPARE(convolution.scope, std::vector<std::string>{"conv"});
        QCOMPARE(declaredShapeText(model.graph.value(model.graph.inputs.at(0))), "batch×6×8×3");

        const auto nested = readTfjs(tfjsCase("keras3-nested")).graph;
        for (const auto& [name, op] : {std::pair("shared", "Dense"), std::pair("shared_call2", "Dense"),
                 std::pair("block/head", "Dense"), std::pair("leak", "PReLU"), std::pair("tower", "Sequential")})
            QCOMPARE(nested.layer(nested.findLayer(name)).op, op);
        QCOMPARE(nested.layer(nested.findLayer("leak")).scope, std::vector<std::string>{"block"});
    }

    void theScopesAroundAWholeModelAreNoGroups()
    {
        const auto graph =
            graphOf(R"({'name': 'x', 'op': 'Placeholder'}, {'name': 'Call/net/a/Neg', 'op': 'Neg', 'input': ['x']},
            {'name': 'Call/net/b/Abs', 'op': 'Abs', 'input': ['Call/net/a/Neg']},
            {'name': 'Identity', 'op': 'Identity', 'input': ['Call/net/b/Abs']})")
                .graph;
        QCOMPARE(graph.layer(graph.findLayer("Call/net/b/Abs")).scope, std::vector<std::string>{"b"});
    }

    void anOldGraphWithNumbersForTypesAndBytesForTextRuns()
    {
        const auto model = graphOf(R"(
            {'name': 'y', 'op': 'AvgPool', 'input': ['x:0', '^wait'], 'attr': {'padding': {'s': [83, 65, 77, 69]},
                'ksize': {'list': {'s': [], 'i': ['1', '1', '2', '1'], 'f': []}}, 'strides': {'list': {'i': [1, 1, 2, 1]}}}},
            {'name': 'wait', 'op': 'NoOp', 'input': []},
            {'name': 'x', 'op': 'Const', 'attr': {'value': {'tensor': {'dtype': 1, 'floatVal': [2, 5], 'intVal': [],
                'tensorShape': {'dim': [{'size': '1'}, {'size': '1'}, {'size': '3'}, {'size': '1'}]}}}}})");
        VERIFY_NO(difference(outputsOf(model).at(0), floats({3.5, 5}, {1, 1, 2, 1})));
    }

    void whatFreezingLeavesOfVariablesIsNoInput()
    {
        const auto model = graphOf(
            R"({'name': 'unused_control_flow_input_3', 'op': 'Placeholder', 'attr': {'dtype': {'type': 'DT_RESOURCE'}}},
            {'name': 'y', 'op': 'Identity', 'input': ['unused_control_flow_input_3']})");
        QVERIFY(model.graph.inputs.empty());
        QCOMPARE(outputsOf(model).size(), 1);
    }

    void textAsEditorsSaveItGivesTheSameModel()
    {
        const auto folder = copyOf("keras2-classifier");
        auto text = QJsonDocument::fromJson(QByteArray::fromStdString(textOf(folder / "model.json"))).toJson();
        text.replace("\n", "\r\n");
        const auto wide = u"\uFEFF" + QString(text).toStdU16String();
        for (const auto& saved :
            {"\xEF\xBB\xBF" + text.toStdString(), std::string(asText(std::as_bytes(std::span(wide))))}) {
            writeFile(folder / "model.json", saved);
            QVERIFY(holdsTfjsModel(folder / "model.json") && isTfjs(Source(bytesOf(saved), "piped")));
            VERIFY_NO(differenceFromAnswers(readTfjs(folder), folder, m_cpu));
        }
    }

    void aFolderNeedsOneModelUnderAnyName()
    {
        const auto folder = copyOf("graph-lists");
        fs::rename(folder / "model.json", folder / "lists.json");
        writeFile(folder / "metadata.json", R"({"labels": ["cat", "dog"]})");
        QCOMPARE(readTfjs(folder).metadata.at("labels"), R"(["cat","dog"])");
        VERIFY_REFUSED(readTfjs(folder / "metadata.json"), "metadata.json", "not a TensorFlow.js model");
        fs::copy(folder / "lists.json", folder / "other.json");
        VERIFY_REFUSED(readTfjs(folder), "lists.json", "other.json", "choose one");
        VERIFY_REFUSED(readTfjs(m_scratch.write("empty/notes.txt", "").parent_path()), "empty", "model.json");
    }

    void aModelOpensFromMemoryAndFromAStream()
    {
        const auto folder = tfjsCase("keras2-text");
        const auto json = readFile(folder / "model.json");
        TfjsShards shards;
        for (const auto* name : {"group1-shard1of2.bin", "group1-shard2of2.bin"})
            shards[name] = readFile(folder / name);
        VERIFY_NO(differenceFromAnswers(readTfjs(json, "memory", shards), folder, m_cpu));
        std::istringstream stream(textOf(folder / "model.json"));
        VERIFY_NO(differenceFromAnswers(readTfjs(stream, "stream", folder), folder, m_cpu));
        shards.erase("group1-shard2of2.bin");
        VERIFY_REFUSED(weightOf(readTfjs(json, "memory", shards), "dense/bias"), "memory", "shard2of2", "missing");
    }

    void quantisedWeightsAndThoseAfterTextHaveTheirValues()
    {
        using namespace std::string_view_literals;
        const auto model =
            modelIn(R"({'modelTopology': {'node': [{'name': 'a', 'op': 'Const'}, {'name': 'b', 'op': 'Const'},
            {'name': 'c', 'op': 'Const'}, {'name': 'd', 'op': 'Const'}, {'name': 'y', 'op': 'IdentityN', 'input': ['a', 'b', 'c', 'd']}]},
            'weightsManifest': [{'paths': ['w'], 'weights': [{'name': 's', 'shape': [2], 'dtype': 'string'},
            {'name': 'a', 'shape': [2], 'dtype': 'float32', 'quantization': {'dtype': 'uint8', 'min': -1, 'scale': 0.5}},
            {'name': 'b', 'shape': [1], 'dtype': 'int32', 'quantization': {'dtype': 'uint16', 'min': -300, 'scale': 0.3}},
            {'name': 'c', 'shape': [1], 'dtype': 'float32', 'quantization': {'dtype': 'float16'}},
            {'name': 'd', 'shape': [2], 'dtype': 'bool'}]}]})",
                {{"w", bytesOf("\3\0\0\0abc\0\0\0\0\0\xFF\3\1\0\xC1\0\7"sv)}});
        VERIFY_NO(difference(weightOf(model, "a"), floats({-1, 126.5}, {2})));
        VERIFY_NO(difference(weightOf(model, "b"), Data::of(std::vector{-222})));
        VERIFY_NO(difference(weightOf(model, "c"), floats({-2.5}, {1})));
        VERIFY_NO(difference(weightOf(model, "d"), floats({0, 1}, {2}).converted(DType::Bool)));
    }

    void aFaultyShardIsNamedAndTheGraphStillOpens()
    {
        VERIFY_NO(difference(outputsOf(readTfjs(sharded())).at(0), floats({-1, -2, -3, -4, -5, -6}, {6})));
        for (const std::string name : {"a.bin", "b", "c.bin"}) {
            const auto folder = sharded();
            const auto opened = [&] { return readTfjs(folder); };
            fs::resize_file(folder / name, 3);
            QCOMPARE(opened().graph.layers.size(), 1);
            VERIFY_REFUSED(outputsOf(opened()), name + ": it is too short");
            writeFile(folder / name, "version https://git-lfs.github.com/spec/v1\n");
            VERIFY_REFUSED(outputsOf(opened()), name + ":", "Git LFS");
            fs::remove(folder / name);
            VERIFY_REFUSED(outputsOf(opened()), name + ", which is missing");
        }
        const auto padded = sharded();
        fs::resize_file(padded / "c.bin", 8);
        QCOMPARE(weightOf(readTfjs(padded), "w").at(5), 6);
        writeFile(padded / "b", "this one is longer");
        VERIFY_REFUSED(outputsOf(readTfjs(padded)), "bytes more than its manifest lists");
    }

    void shardsCannotLeaveTheFolderButAHubsLinksOpen()
    {
        const auto other = sharded();
        for (const auto& path : {"../" + other.filename().string() + "/a.bin", (other / "a.bin").string()})
            VERIFY_REFUSED(outputsOf(readTfjs(sharded(path))), "outside the model's folder");
        const auto linked = sharded("link.bin");
        fs::create_symlink(other / "a.bin", linked / "link.bin");
        VERIFY_REFUSED(outputsOf(readTfjs(linked)), "link.bin", "outside the model's folder");

        fs::create_directory(m_scratch / "snapshot");
        fs::create_directory(m_scratch / "blobs");
        for (int hash = 0; const auto* name : {"model.json", "a.bin", "b", "c.bin"}) {
            fs::copy(other / name, m_scratch / fmt::format("blobs/{}", ++hash));
            fs::create_symlink(fmt::format("../blobs/{}", hash), m_scratch / "snapshot" / name);
        }
        QCOMPARE(weightOf(readTfjs(m_scratch / "snapshot"), "w").at(2), 3);
    }

    void anUnknownLayerOrAMissingWeightStopsOnlyARun()
    {
        const auto custom = modelIn(R"({'modelTopology': {'class_name': 'Sequential', 'config': [
            {'class_name': 'Dense', 'config': {'name': 'd', 'units': 2, 'batch_input_shape': [null, 3]}},
            {'class_name': 'Lambda', 'config': {'name': 'mine', 'function': ['4wE=', null, null]}}]}})");
        QCOMPARE(custom.graph.value(custom.graph.inputs.at(0)).name, "d_input");
        Run run(std::make_shared<Program>(std::make_shared<Model>(custom), m_registry, m_cpu),
            {{custom.graph.inputs[0], Tensor::from(floats({1, 2, 3}, {1, 3}), *m_cpu)}});
        VERIFY_REFUSED(run.outputs(), "d (Dense)", "d/kernel");
        QVERIFY(m_registry->find(custom.graph.layer(1)) == nullptr);
    }

    void whatIsNoModelIsRefusedWithItsCause()
    {
        VERIFY_REFUSED(modelIn(""), "made.json", "empty");
        VERIFY_REFUSED(modelIn("<!doctype html>"), "HTML");
        VERIFY_REFUSED(modelIn("{'modelTopology': {'node': [{'na"), "cut off");
        VERIFY_REFUSED(modelIn("{\n'a': 1,\n'b' 2}"), "line 3");
        VERIFY_REFUSED(modelIn("{'a':" + std::string(100000, '[')), "nested more than 512");
        VERIFY_REFUSED(modelIn("{'modelTopology': {'class_name': 'MyNet', 'config': {}}}"), "MyNet", "graph model");
        VERIFY_REFUSED(graphOf("{'name': 'a', 'op': 'Neg', 'input': ['a']}"), "cycle", "a needs");
        VERIFY_REFUSED(graphOf("{'name': 'a', 'op': 'Neg'}, {'name': 'a', 'op': 'Abs'}"), "two nodes are called a");
        VERIFY_REFUSED(graphOf("{'name': 'a', 'op': 'Neg', 'input': ['b:99999999']}"), "a (Neg)", "at most");
        VERIFY_REFUSED(
            graphOf("{'name': 'a', 'op': 'Placeholder'}, {'name': 'e', 'op': 'Exit', 'input': ['a']}"), "e (Exit)");
    }

    void nestingIsLimited()
    {
        const auto callOf = [](const std::string& name, int function) {
            return fmt::format(
                "{{'name': '{}', 'op': 'PartitionedCall', 'attr': {{'f': {{'func': {{'name': 'f{}'}}}}}}}}", name,
                function);
        };
        const auto chain = [&](int length, int calls, int last) {
            std::string functions = fmt::format(
                "{{'signature': {{'name': 'f{}'}}, 'nodeDef': [{}]}}", length, last < 0 ? "" : callOf("c", last));
            for (int i = 0; i < length; ++i) {
                functions += fmt::format(", {{'signature': {{'name': 'f{}'}}, 'nodeDef': [{}{}]}}", i,
                    callOf("c", i + 1), calls > 1 ? ',' + callOf("d", i + 1) : "");
            }
            return graphOf(callOf("call", 0), functions);
        };
        QCOMPARE(chain(63, 1, -1).graph.layers.size(), 1);
        VERIFY_REFUSED(chain(64, 1, -1), "more than 64 deep");
        VERIFY_REFUSED(chain(40, 2, -1), "more than 1000000 layers");
        VERIFY_REFUSED(chain(2, 1, 1), "f1 calls itself");

        std::string layer = "{'class_name': 'ReLU', 'config': {'name': 'r'}}";
        for (int depth = 0; depth < 70; ++depth)
            layer = "{'class_name': 'Sequential', 'config': {'name': 's', 'layers': [" + layer + "]}}";
        VERIFY_REFUSED(modelIn("{'modelTopology': " + layer + '}'), "more than 64 deep");
    }

    void aChainOfFiftyThousandNodesOpens()
    {
        std::string nodes = "{'name': 'n0', 'op': 'Placeholder'}";
        for (int i = 50000; i > 0; --i)
            nodes += fmt::format(", {{'name': 'n{}', 'op': 'Neg', 'input': ['n{}']}}", i, i - 1);
        QCOMPARE(graphOf(nodes).graph.layers.back().name, "n50000");
    }

    /// Anything but an Error, such as a crash or another exception, fails the test.
    void aSpoiltFileOpensOrIsRefusedByName()
    {
        std::mt19937 random(1);
        const QJsonArray others{QJsonValue(), -1, 0, 2, 1e30, "", "x", "while/Enter", "while/Merge", "^while/Switch",
            "while/Exit", "while/NextIteration", "Enter", "Merge", "Exit", "Switch", "block", "Bidirectional", "RNN",
            "TimeDistributed", "Sequential", QJsonArray(), QJsonObject(), QJsonArray{"head", 0, 0}};
        int refused = 0;
        for (const auto* name : {"graph-frames", "graph-loops", "keras2-nested", "keras3-text", "keras3-video"}) {
            const auto original =
                QJsonDocument::fromJson(QByteArray::fromStdString(textOf(tfjsCase(name) / "model.json")));
            for (int round = 0; round < 200; ++round) {
                const auto json =
                    QJsonDocument(spoilt(original.object(), random, others).toObject()).toJson(QJsonDocument::Compact);
                try {
                    const auto model =
                        std::make_shared<Model>(readTfjs(std::as_bytes(std::span(json)), "spoilt", tfjsCase(name)));
                    inferShapes(model, m_registry, m_cpu, completeShapes(model->graph, {}));
                } catch (const Error& error) {
                    QVERIFY(*error.what() != '\0');
                    ++refused;
                }
            }
        }
        QVERIFY(refused > 100 && refused < 900);
    }

    void aCopyWithoutChangesHasTheSameBytes()
    {
        const auto original = copyOf("keras2-text");
        fs::remove(original / "answers.npz");
        QCOMPARE(writeTfjs(original, {}, m_scratch / "new/deep"), m_scratch / "new/deep/model.json");
        QCOMPARE(filesIn(m_scratch / "new/deep"), filesIn(original));
    }

    void onlyTheReplacedWeightsChange()
    {
        const auto folder = tfjsCase("graph-classifier");
        const auto before = readTfjs(folder);
        const auto kernel = Data::of(std::vector(216, 0.123456F), {3, 3, 3, 8});
        const auto file = writeTfjs(folder, {{"conv/kernel", kernel}}, m_scratch / "tuned/net.json");
        for (const auto after = readTfjs(file); const auto& value : before.graph.values) {
            if (value.constant && value.producer == noLayer)
                QCOMPARE(weightOf(after, value.name), value.name == "conv/kernel" ? kernel : value.constant->load());
        }
        // The other two weights stay quantised, and all that comes before the manifest is untouched.
        const auto [old, now] = std::pair(textOf(folder / "model.json"), textOf(file));
        QCOMPARE(QByteArray(now.c_str()).count("quantization"), 2);
        const auto withoutManifest = [](const std::string& text) {
            auto object = QJsonDocument::fromJson(text.c_str()).object();
            object.remove("weightsManifest");
            return object;
        };
        QCOMPARE(withoutManifest(now), withoutManifest(old));
        QVERIFY(now.find("signature") < now.find("modelTopology"));
    }

    void savingOverAModelNeverTouchesItsShards()
    {
        const auto folder = sharded();
        const auto opened = readTfjs(folder);
        const auto sevens = Data::of(std::vector(6, 7.0F));
        writeTfjs(folder, {{"w", sevens}}, folder);
        QCOMPARE(weightOf(readTfjs(folder), "w"), sevens);
        QCOMPARE(weightOf(opened, "w").at(1), 2);
    }

    void theShardsOfAReplacedModelGoUnlessAnotherHasThem()
    {
        const auto folder = sharded();
        const auto saveOver = [&](float value) {
            writeTfjs(folder, {{"w", Data::of(std::vector(6, value))}}, folder, {.closesOriginal = true});
            return filesIn(folder).size();
        };
        QCOMPARE(saveOver(7), 4U);
        fs::copy(folder / "model.json", folder / "kept.json");
        QCOMPARE(saveOver(8), 8U);
        QCOMPARE(weightOf(readTfjs(folder / "kept.json"), "w").at(5), 7);
        QCOMPARE(weightOf(readTfjs(folder), "w").at(5), 8);
    }

    void classNamesAreSavedWithAModel()
    {
        for (const auto& [name, text] :
            {std::pair("metadata.json", R"({"size":9,"labels":["cat","dog"]})"), std::pair("dict.txt", "cat\ndog\n")}) {
            const auto folder = sharded();
            writeFile(folder / name, text);
            const auto copy = writeTfjs(folder, {}, folder / "copy");
            QCOMPARE(textOf(copy.parent_path() / name), text);
            const Labels birds{"hen", "owl"};
            QCOMPARE(labelsOf(readTfjs(writeTfjs(folder, {}, folder / "beside.json", {birds}))), birds);
            QCOMPARE(labelsOf(readTfjs(folder)), (Labels{"cat", "dog"}));
            QCOMPARE(labelsOf(readTfjs(writeTfjs(folder, {}, copy, {birds}))), birds);
            QCOMPARE(readLabels(copy.parent_path() / name), birds);
        }
    }

    void aSaveThatFailsLeavesNothing()
    {
        const auto folder = sharded();
        const auto sevens = Data::of(std::vector(6, 7.0F));
        const auto target = m_scratch.write("full/keep.txt", "kept").parent_path();
        fs::create_symlink("/dev/full", target / "model.json");
        const auto before = filesIn(target);
        VERIFY_REFUSED(writeTfjs(folder, {{"w", sevens}}, target), "model.json", "No space");
        VERIFY_REFUSED(writeTfjs(folder, {{"v", sevens}}, target / "new"), "no weight", "v");
        VERIFY_REFUSED(writeTfjs(folder, {{"w", sevens.reshaped({2, 3})}}, target / "new"), "w is 6, not 2×3");
        fs::remove(folder / "b");
        VERIFY_REFUSED(writeTfjs(folder, {}, target / "new"), "b, which is missing");
        QCOMPARE(filesIn(target), before);
    }
};

QTEST_APPLESS_MAIN(TfjsTest)
#include "TfjsTest.moc"
