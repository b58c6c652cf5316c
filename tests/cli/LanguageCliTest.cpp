#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "tests/cli/CommandLine.h"

#include <QJsonArray>
#include <QJsonObject>

using namespace tensorscope;
using namespace tensorscope::test;

/// Language models on the command line; their files are from tests/makers/record_language_cases.py.
class LanguageCliTest : public WithCommandLine {
    Q_OBJECT

    static constexpr auto gift = "When Anna and Ben went to the park, Ben gave the ball to";

    static std::string data(const std::string& name) { return sourceFile("tests/data/language/" + name); }
    static std::string sample() { return sourceFile("resources/samples/tiny-llama.gguf"); }

    Outcome diffOf(const std::string& name) const
    {
        return call({"diff", data(name), "--against", data("llama-original"), "--text",
            "the keeper and the lamp by the sea", "--backend", "cpu"});
    }

    /// A copy of a model's folder, with some other settings.
    std::string changed(const std::string& name, const QVariantMap& settings) const
    {
        const auto folder = m_folder / "changed";
        std::filesystem::remove_all(folder);
        std::filesystem::copy(data(name), folder);
        auto config = QJsonDocument::fromJson(std::string(asText(readFile(folder / "config.json"))).c_str())
                          .object()
                          .toVariantMap();
        config.insert(settings);
        writeFile(folder / "config.json", QJsonDocument::fromVariant(config).toJson().toStdString());
        return folder;
    }

private Q_SLOTS:
    void init() { resetEnvironment(); }

    void aHealthyConversionIsTheSame()
    {
        const auto outcome = diffOf("healthy.gguf");
        QCOMPARE(outcome.status, 0);
        QVERIFY(outcome.out.contains("KL divergence"));
    }

    static void aConvertersFaultIsNamed_data()
    {
        QTest::addColumn<QByteArray>("place");
        QTest::addColumn<QByteArray>("cause");
        QTest::newRow("base") << QByteArray("rotary_emb") << QByteArray("rope base of 10000");
        QTest::newRow("epsilon") << QByteArray("layers.0 / input_layernorm") << QByteArray("eps");
        QTest::newRow("unpermuted") << QByteArray("layers.0 / self_attn / q_proj") << QByteArray("not permuted");
        QTest::newRow("tokenizer") << QByteArray("token 1") << QByteArray("another tokenizer");
    }

    void aConvertersFaultIsNamed()
    {
        QFETCH(QByteArray, place);
        QFETCH(QByteArray, cause);
        const auto outcome = diffOf(std::string(QTest::currentDataTag()) + ".gguf");
        QCOMPARE(outcome.status, 1);
        QVERIFY2(outcome.errors.contains(place) && outcome.errors.contains(cause), outcome.errors);
    }

    void aReferenceWhoseChatTemplateFailsIsNamed()
    {
        const auto withTemplate = [&](const std::string& name, const std::string& text) {
            const auto folder = m_folder / name;
            std::filesystem::copy(data("llama-original"), folder);
            writeFile(folder / "chat_template.jinja", text);
            return folder.string();
        };
        const auto model = withTemplate("sound", "{{ messages[0].content }}");
        const auto reference = withTemplate("faulty", "{{ raise_exception('no') }}");
        VERIFY_NO(call({"diff", model, "--against", reference, "--text", "the lamp", "--chat", "--backend", "cpu"})
                .unlessRefusal({"faulty", "chat template"}));
    }

    void theSharesOfALogitAddUpToIt()
    {
        const auto lens = call({"lens", sample(), "--text", gift, "--backend", "cpu", "--json"});
        const auto blocks = lens["layers"].toArray();
        QCOMPARE(blocks.size(), 4);
        auto sum = lens["embedding"].toDouble();
        for (const QJsonValue block : blocks) {
            sum += block["mlp"].toDouble();
            for (const QJsonValue head : block["heads"].toArray())
                sum += head.toDouble();
        }
        QVERIFY(sum > 1);
        QVERIFY(std::abs(sum - lens["value"].toDouble()) < 1e-3);
        QCOMPARE(blocks.last()["positions"][14]["token"].toString(), " Anna");
    }

    void generationGoesOnFromTheText()
    {
        const auto outcome =
            call({"generate", sample(), "--text", gift, "--tokens", "2", "--backend", "cpu", "--json"});
        QCOMPARE(outcome["text"].toString(), " Anna.");
    }

    void aRecordingHasItsTextAndTokenizer()
    {
        const auto copy = m_folder.write("copy.gguf", std::string(asText(readFile(sample()))));
        const auto recording = (m_folder / "run.tsrun").string();
        QCOMPARE(call({"run", copy, "--text", gift, "--backend", "cpu", "--record", recording}).status, 0);
        std::filesystem::remove(copy);
        QCOMPARE(
            call({"generate", recording, "--tokens", "2", "--backend", "cpu", "--json"})["text"].toString(), " Anna.");
    }

    void badFilesAndTextsAreRefusedByName()
    {
        const std::string whole(asText(readFile(data("healthy.gguf"))));
        const auto info = [&](const std::string& name, const std::string& bytes) {
            return call({"info", m_folder.write(name, bytes)});
        };
        VERIFY_NO(info("cut.gguf", whole.substr(0, whole.size() - 30)).unlessRefusal({"cut.gguf", "too short"}));
        VERIFY_NO(info("head.gguf", whole.substr(0, 300)).unlessRefusal({"head.gguf"}));
        VERIFY_NO(info("many.gguf", std::string(whole).replace(8, 8, 8, '\x7f')).unlessRefusal({"many.gguf"}));
        const std::string first = "qwen3-yarn-00001-of-00003.gguf";
        VERIFY_NO(info(first, std::string(asText(readFile(data(first))))).unlessRefusal({"00002-of-00003", "missing"}));
        VERIFY_NO(call({"run", data("healthy.gguf"), "--text", std::string(90, '#')}).unlessRefusal({"90", "32"}));
        VERIFY_NO(call({"run", data("gpt2-plain"), "--tokenizer", sample(), "--text", "Anna"})
                .unlessRefusal({"688", "another model's"}));
    }

    void aLongPromptInPartsGivesWhatOneRunGives()
    {
        constexpr std::int64_t length = 4100;
        std::vector<std::int64_t> ids;
        while (std::ssize(ids) < length)
            ids.push_back(std::ssize(ids) * std::ssize(ids) % 31);
        const auto input = m_folder / "ids.npy";
        writeNpy(input, Data::of(ids, {1, length}));
        // The rope of this Phi-3 changes between the two parts.
        for (const auto* name : {"mistral-window", "phi3-longrope"}) {
            const auto model =
                changed(name, {{"max_position_embeddings", 8192}, {"original_max_position_embeddings", 4098}});
            Words words{"generate", model, "--input", input, "--tokens", "1", "--backend", "cpu", "--json"};
            const auto inParts = call(words)["steps"][0];
            words.emplace_back("--summarise");
            const auto whole = call(words)["steps"][0];
            QVERIFY(whole["probability"].toDouble() > 0);
            QCOMPARE(inParts["id"], whole["id"]);
            QVERIFY(std::abs(inParts["probability"].toDouble() - whole["probability"].toDouble()) < 1e-5);
        }
    }

    void textsAndGenerationEndAtTheirLimits()
    {
        const auto prompt = m_folder.write("prompt.txt", "a");
        std::filesystem::resize_file(prompt, 1 << 30);
        VERIFY_NO(call({"run", sample(), "--text-file", prompt}).unlessRefusal({"prompt.txt", "16 MiB"}));
        const auto endless = changed("llama-original", {{"eos_token_id", 280}});
        const auto generate = [&](const char* count) {
            return call({"generate", endless, "--text", "a", "--tokens", count, "--backend", "cpu", "--json"});
        };
        QCOMPARE(generate("16777216")["ids"].toArray().size(), 32);
        VERIFY_NO(generate("16777217").unlessRefusal({"--tokens", "16777216"}));
        VERIFY_NO(call({"bench", endless, "--mode", "generate", "--tokens", "99", "--backend", "cpu"})
                .unlessRefusal({"32", "99"}));
    }

    void aPromptMayHaveOtherEncodings()
    {
        const auto tokenize = [&](std::string_view bytes) {
            return call(
                {"tokenize", sample(), "--text-file", m_folder.write("prompt.txt", bytes), "--no-special", "--json"});
        };
        using namespace std::string_view_literals;
        for (const auto bytes : {"né"sv, "n\xE9"sv, "\xFF\xFEn\0\xE9\0"sv})
            QCOMPARE(tokenize(bytes)["decoded"].toString(), "né");
        VERIFY_NO(tokenize("n\0\xE9\0"sv).unlessRefusal({"prompt.txt", "UTF-16"}));
    }

    void aFaultInTheSettingsIsNamed()
    {
        const auto info = [&](const QVariantMap& settings) {
            return call({"info", changed("llama-original", settings)});
        };
        VERIFY_NO(info({{"model_type", {}}}).unlessRefusal({"config.json", "model_type"}));
        VERIFY_NO(info({{"eos_token_id", "2"}}).unlessRefusal({"config.json", "eos_token_id"}));
        m_folder.write("changed/config.json", "");
        VERIFY_NO(call({"info", m_folder / "changed"}).unlessRefusal({"config.json", "empty"}));
    }

    void theSystemsPythonUnderstandsARequestToCapture()
    {
        m_environment.remove("TENSORSCOPE_PYTHON");
        const auto outcome = call({"info", changed("llama-original", {{"model_type", "unheard_of"}})});
        QVERIFY2(outcome.errors.contains("needs Python") || outcome.errors.contains("unheard_of"), outcome.errors);
    }
};

QTEST_GUILESS_MAIN(LanguageCliTest)
#include "LanguageCliTest.moc"
