#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/Opening.h"
#include "core/formats/language/Gguf.h"
#include "core/graph/Decoder.h"
#include "core/graph/Edits.h"
#include "core/inputs/Tokens.h"
#include "core/inspect/AttentionMaps.h"
#include "core/language/Generation.h"
#include "core/language/Logits.h"
#include "core/language/Patching.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Packed.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"

#include <nlohmann/json.hpp>

#include <numeric>

using namespace tensorscope;
using namespace tensorscope::test;

/// The answers are those of gguf-py and transformers; see tests/makers/record_language_cases.py.
class LanguageTest : public OnEveryBackend {
    Q_OBJECT

    static constexpr auto sample = "resources/samples/tiny-llama.gguf";
    static constexpr auto gift = "When Anna and Ben went to the park, Ben gave the ball to";

    static std::map<std::string, Data> recorded(const std::string& name)
    {
        std::map<std::string, Data> arrays;
        for (const auto& array : readNpz(sourceFile("tests/data/language/" + name)))
            arrays.emplace(array.name, array.data);
        return arrays;
    }

    static TokenIds recordedIds()
    {
        const auto data = recorded("logits.npz").at("ids");
        TokenIds ids;
        for (std::int64_t i = 0; i < data.size(); ++i)
            ids.push_back(static_cast<TokenId>(data.at(i)));
        return ids;
    }

    std::shared_ptr<Program> programOf(const std::string& path) const
    {
        return std::make_shared<Program>(openModelFile(sourceFile(path)).model, standardOperators(), m_backend);
    }

private Q_SLOTS:
    static void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void everyTypeOfBlockUnpacksAndMultiplies()
    {
        const auto wanted = recorded("blocks.npz");
        const auto file =
            language::readGguf(std::make_shared<const Source>(sourceFile("tests/data/language/blocks.gguf")));
        QCOMPARE(file.tensors.size(), wanted.size());
        for (const auto& value : file.tensors) {
            const auto& matrix = wanted.at(value.name);
            const auto& load = value.constant->load;
            const auto type = load.blockType().value_or(value.name == "F16" ? BlockType::F16 : BlockType::BF16);
            const auto stored = load.stored();
            const auto blocks = Data::fromBytes(DType::UInt8, {3, std::ssize(stored.bytes()) / 3}, stored.bytes());
            const auto weight = packedWeight({type, Tensor::from(blocks, *m_backend)});
            VERIFY_NO(difference(load().converted(DType::Float32), matrix, 1e-6, 1e-7));
            VERIFY_NO(difference(unpacked(weight).toData(), matrix, 1e-6, 1e-6));
            // In place, and part by part.
            for (const std::int64_t rows : {std::int64_t{1}, mostRowsInPlace + 1}) {
                std::vector<float> x(rows * 512);
                std::ranges::generate(x, [i = 0.0F]() mutable { return std::sin(i += 1); });
                std::vector<float> product;
                double largest = 0;
                for (std::int64_t cell = 0; cell < rows * 3; ++cell) {
                    double sum = 0;
                    for (std::int64_t k = 0; k < 512; ++k) {
                        const auto term = x[cell / 3 * 512 + k] * matrix.at(cell % 3 * 512 + k);
                        sum += term;
                        largest = std::max(largest, std::abs(term));
                    }
                    product.push_back(static_cast<float>(sum));
                }
                const auto got = matmul(Tensor::from(floats(x, {rows, 512}), *m_backend), transpose(weight, 0, 1));
                VERIFY_NO(difference(got.toData(), floats(product, {rows, 3}), 0, 1e-4 * largest));
            }
        }
    }

    static void settingsGiveTheLogitsOfTransformers_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("path");
        for (const auto& [name, logits] : recorded("logits.npz")) {
            if (name != "ids")
                QTest::newRow(name.c_str()) << name.c_str() << name.c_str();
        }
        for (const QString name : {"gemma2-caps", "phi3-longrope", "gpt2-plain"})
            QTest::newRow(qPrintable(name + ".gguf")) << name << QString(name + ".gguf");
        QTest::newRow("in parts") << "qwen3-yarn" << "qwen3-yarn-00002-of-00003.gguf";
    }

    /// Token by token with the cache, and then the whole text at once.
    void settingsGiveTheLogitsOfTransformers()
    {
        QFETCH(QString, name);
        QFETCH(QString, path);
        const auto wanted = recorded("logits.npz").at(name.toStdString());
        const auto row = [&](std::int64_t position) {
            std::vector<float> values(32);
            std::ranges::generate(
                values, [&, i = position * 32]() mutable { return static_cast<float>(wanted.at(i++)); });
            return floats(values, {1, 1, 32});
        };
        const auto program = programOf("tests/data/language/" + path.toStdString());
        Continuer model(program);
        TokenIds text;
        for (const auto id : recordedIds()) {
            text.push_back(id);
            VERIFY_NO(difference(model.logitsAfter(text).toData(), row(std::ssize(text) - 1), 1e-4, 1e-4));
        }
        VERIFY_NO(difference(Continuer(program).logitsAfter(text).toData(), row(std::ssize(text) - 1), 1e-4, 1e-4));
    }

    /// Past the cache's first size, back to an earlier token, and after a text that has left NaN there.
    void aCacheGivesWhatTheWholeTextDoes()
    {
        auto changed = *openModelFile(sourceFile(sample)).model;
        changed.graph.values[changed.graph.inputs[0]].ranges.clear();
        const auto table = changed.graph.findValue("model.embed_tokens.weight");
        const auto rows = changed.graph.value(table).constant->load();
        auto broken = Data::fromBytes(rows.dtype(), rows.shape(), rows.bytes());
        broken.writableValues<float>()[0] = std::numeric_limits<float>::quiet_NaN();
        changed.graph.values[table].constant = constantOf(broken);
        const auto program =
            std::make_shared<Program>(std::make_shared<const Model>(changed), standardOperators(), m_backend);
        // The head is tied to that table, so its first logit is NaN too.
        const auto logitsOf = [](Continuer& model, const TokenIds& ids) {
            return narrow(model.logitsAfter(ids), 2, 1, 99).toData();
        };
        Continuer model(program);
        TokenIds text(122);
        std::iota(text.begin(), text.end(), 200);
        for (const std::size_t length : {123, 124, 125, 126, 127, 128, 129, 130, 131, 132, 133, 7, 8, 9}) {
            if (length == 7) {
                text.resize(12);
                text[10] = 0;
                model.logitsAfter(text);
            }
            text.resize(length, 300 + std::ssize(text));
            Continuer whole(program);
            VERIFY_NO(difference(logitsOf(model, text), logitsOf(whole, text), 1e-3, 1e-3));
            QVERIFY(!std::isnan(logitsOf(model, text).at(0)));
        }
    }

    void theSampleGivesTheLogitsOfPyTorch()
    {
        Continuer model(programOf(sample));
        const auto& tokenizer = tokenizerOf(model.model());
        const auto wanted = readNpy(sourceFile("tests/data/samples/tiny-llama.npy"));
        const auto got = reshape(model.logitsAfter(tokenizer.encode(gift)), wanted.shape());
        VERIFY_NO(difference(got.toData(), wanted, 1e-4, 1e-4));
        const auto generated = generate(model, tokenizer.encode(gift), 2);
        QCOMPARE(generated.size(), 2U);
        QCOMPARE(tokenizer.decode(TokenIds{generated[0].id, generated[1].id}), std::string(" Anna."));
    }

    void theMapsOfALongTextHaveAllItsBandsInOrder()
    {
        constexpr std::int64_t count = 2100;
        auto changed = *openModelFile(sourceFile(sample)).model;
        const auto& graph = changed.graph;
        changed.graph.values[graph.inputs[0]].ranges.clear();
        const auto attention = graph.findLayer(changed.decoder->blocks[0].attention);
        Run run(std::make_shared<Program>(std::make_shared<const Model>(changed), standardOperators(), m_cpu),
            {{graph.inputs[0], full({1, count}, 300, DType::Int64, *m_cpu)}}, {.keepAll = true});
        run.advance([&](LayerId next) { return next > attention; });
        const auto maps = attentionMaps(run, attention).detached();
        QVERIFY(maps.size() > 1 << 24);
        const auto places = arange(count, DType::Int64, *m_cpu);
        // Each token sees itself, and none after it.
        const auto lastSeen = reduce(ReduceOp::Maximum, where(greater(maps, 0), places, 0), {0, 1, 3});
        QVERIFY(lastSeen.toData() == places.toData());
    }

    void everyTokensLayersAreSummarised()
    {
        const auto program = programOf(sample);
        const auto& graph = program->graph();
        Continuer model(program);
        model.summariseLayers();
        TokenIds text{1};
        for (const TokenId id : {300, 301, 302, 303}) {
            text.push_back(id);
            model.logitsAfter(text);
        }
        Run whole(program, {{graph.inputs[0], Tensor::from(Data::of(text, {1, 5}), *m_backend)}}, {.keepAll = true});
        whole.advance();
        for (const auto* name : {"model.layers.0.mlp.down_proj", "model.layers.1", "logits"}) {
            const auto last = narrow(whole.tensor(graph.findValue(name)), 1, 4, 1).toData().toDoubles();
            const auto found =
                std::ranges::find(model.summaries(), graph.findValue(name), [](auto& x) { return x.first; });
            QVERIFY(found != model.summaries().end());
            QCOMPARE(found->second.count, std::ssize(last));
            QVERIFY(std::abs(found->second.maximum - std::ranges::max(last)) < 1e-3);
        }
    }

    void aModelThatFillsInBlanksAnswersAtItsMask()
    {
        auto model = *openModelFile(sourceFile(sample)).model;
        auto description = nlohmann::json::parse(model.tokenizer->json());
        description["special_tokens"]["mask_token"] = "</s>";
        model.tokenizer = std::make_shared<const TokenizerSource>("masked", [description] { return description; });
        const auto positionFor = [&](const std::string& words) {
            const auto input = tokenInputOf(model.graph);
            const PreparedInputs inputs{{input, prepareText(model, input, {.words = words})}};
            const Data logits(DType::Float32, {1, inputs.at(input).data.size(), 2});
            return answerPlaceIn(model, inputs, Tensor::from(logits, *m_backend)).position;
        };
        QCOMPARE(positionFor("When</s> went to"), std::int64_t{-1});
        model.decoder = nullptr;
        QCOMPARE(positionFor("When</s> went to"), std::int64_t{-3});
        QCOMPARE(positionFor("When Anna went to"), std::int64_t{-1});
    }

    static void samplingFollowsTemperatureAndLimits()
    {
        const std::array logits{std::log(0.2F), std::log(0.5F), std::log(0.3F)};
        QCOMPARE(sampled(logits, {}, 0.99), TokenId{1});
        const auto counts = [&](const Sampling& sampling) {
            std::vector<int> all(3);
            for (int i = 0; i < 760; ++i)
                ++all[sampled(logits, sampling, (i + 0.5) / 760)];
            return all;
        };
        QCOMPARE(counts({.temperature = 1}), (std::vector{152, 380, 228}));
        QCOMPARE(counts({.temperature = 0.5}), (std::vector{80, 500, 180}));
        QCOMPARE(counts({.temperature = 1, .topK = 2}), (std::vector{0, 475, 285}));
        QCOMPARE(counts({.temperature = 1, .topP = 0.6}), (std::vector{0, 475, 285}));
    }

    /// The last block's result at the last position is all that the head reads, and nothing reads the others.
    void patchingTheLastBlockGivesTheOtherTextsLogit()
    {
        const auto text = recordedIds();
        auto source = text;
        source[4] = 9;
        const auto map = patch(programOf("tests/data/language/llama-biases"), {.text = text, .source = source});
        QCOMPARE(map.effects.size(), 2U);
        QVERIFY(std::abs(map.ofSource - map.unpatched) > 1e-3);
        QVERIFY(std::abs(map.effects[1].back() - (map.ofSource - map.unpatched)) < 1e-5);
        QVERIFY(std::abs(map.effects[1][4]) < 1e-5);
        QVERIFY(std::abs(map.effects[0][3]) < 1e-5);
        QVERIFY(std::abs(map.effects[0][4]) > 1e-4);
    }
};

QTEST_GUILESS_MAIN(LanguageTest)
#include "LanguageTest.moc"
