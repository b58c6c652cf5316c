#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/Safetensors.h"
#include "tests/cli/CommandLine.h"

#include <QJsonArray>
#include <QJsonObject>

using namespace tensorscope;
using namespace tensorscope::test;

namespace fs = std::filesystem;

/// Pictures, sounds, sequences and low-bit types as inputs. Most models hand their input on, and the answers are from
/// tests/makers/record_input_cases.py and record_low_bit_cases.py.
class InputsTest : public WithCommandLine {
    Q_OBJECT

    static std::string data(const std::string& name) { return sourceFile("tests/data/inputs/" + name); }
    static std::string lowBits(const std::string& name) { return sourceFile("tests/data/low_bits/" + name); }

    /// A model of pictures beside a copy of a description.
    std::string describedBy(const std::string& name) const
    {
        fs::remove_all(m_folder / "model");
        fs::copy(data("described/" + name), m_folder / "model");
        fs::copy(data("pictures.onnx"), m_folder / "model/model.onnx");
        return m_folder / "model/model.onnx";
    }

    Outcome run(const std::string& model, const std::string& input, const Words& more = {}) const
    {
        fs::remove(m_folder / "out.npz");
        Words words{"run", model, "--backend", "cpu", "--json", "--out", m_folder / "out.npz"};
        if (!input.empty())
            words.insert(words.end(), {"--input", input});
        words.insert(words.end(), more.begin(), more.end());
        return call(words);
    }

    Data saved(std::size_t position = 0) const { return readNpz(m_folder / "out.npz").at(position).data; }

    static QString originsIn(const Outcome& outcome)
    {
        QStringList origins;
        for (const auto& step : outcome["inputs"][0]["preprocessing"].toArray())
            origins << step.toObject().value("origin").toString();
        return origins.join(' ');
    }

    std::string written(const std::string& name, std::string_view bytes) const
    {
        writeFile(m_folder / name, bytes);
        return m_folder / name;
    }

    static std::string contentsOf(const std::string& file) { return std::string(asText(readFile(file))); }

private Q_SLOTS:
    void init() { resetEnvironment(); }

    void aPictureIsPreparedAsTheModelsOwnLibraryDoes()
    {
        int count = 0;
        for (const auto& folder : fs::directory_iterator(data("described"))) {
            const auto name = folder.path().filename().string();
            const auto outcome = run(describedBy(name), data("picture.png"));
            QVERIFY2(outcome.status == 0, outcome.errors);
            QCOMPARE(originsIn(outcome), "stated stated stated stated");
            // Far less than one level in 255.
            const auto fault = difference(saved(), readNpy(folder.path() / "expected.npy"), 1e-5, 1e-4);
            VERIFY_NO(fault.empty() ? "" : fmt::format("{}: {}", name, fault));
            ++count;
        }
        QCOMPARE(count, 14);
    }

    void anUltralyticsDetectorGetsAGreyLetterbox()
    {
        QCOMPARE(originsIn(run(data("detector.onnx"), data("picture.png"))), "stated stated stated stated");
        // OpenCV computes in fixed point, and may be one level off.
        VERIFY_NO(difference(saved(), readNpy(data("letterboxed.npy")), 0, 1.001 / 255));
        QCOMPARE(saved().values<float>().front(), 114.0F / 255);
    }

    void whatIsGuessedOrChosenIsSaid()
    {
        QCOMPARE(originsIn(run(data("pictures.onnx"), data("picture.png"))), "guessed stated guessed guessed");
        QCOMPARE(originsIn(run(describedBy("ViT"), data("picture.png"), {"--resize", "pad"})),
            "chosen stated stated stated");
        const auto printed = call({"run", describedBy("ConvNext"), "--input", data("picture.png"), "--backend", "cpu"});
        QVERIFY2(printed.out.contains("shorter side to 13, bicubic, centre crop (from preprocessor_config.json)"),
            printed.out);
        VERIFY_NO(
            run(data("pictures.onnx"), data("picture.png"), {"--resize", "model"}).unlessRefusal({"does not state"}));
    }

    void aDamagedDescriptionStopsOnlyPictures()
    {
        const auto model = describedBy("ViT");
        for (const auto* text : {R"({"size": 1)", R"({"size": 1e9, "feature_extractor_type": "ViTFeatureExtractor"})",
                 R"({"size": 8, "image_mean": [0], "image_std": [0]})", R"({"size": 8, "image_mean": "grey"})"}) {
            written("model/preprocessor_config.json", text);
            VERIFY_NO(run(model, data("picture.png")).unlessRefusal({"preprocessor_config.json"}));
            QCOMPARE(run(model, "").status, 0);
        }
        written("model/preprocessor_config.json", "{}");
        written("model/processor_config.json", R"({"image_processor": {)");
        VERIFY_NO(run(model, data("picture.png")).unlessRefusal({"processor_config.json"}));
    }

    void aRecordingNeedsNoFileBesideItsModel()
    {
        for (const auto& [model, input] :
            {std::pair(describedBy("CLIP"), data("picture.png")), {data("wav2vec2/model.onnx"), data("sound.wav")}}) {
            fs::remove(m_folder / "run.tsrun");
            QCOMPARE(run(model, input, {"--record", m_folder / "run.tsrun"}).status, 0);
            const auto first = saved();
            fs::remove_all(m_folder / "model");
            const auto outcome = run(m_folder / "run.tsrun", "");
            QVERIFY2(outcome.status == 0, outcome.errors);
            VERIFY_NO(difference(saved(), first));
        }
    }

    void aWaveformIsResampledAndStandardised()
    {
        const auto expected = readNpy(data("wav2vec2/expected.npy"));
        for (const auto* name : {"sound.wav", "sound.flac"}) {
            QCOMPARE(originsIn(run(data("wav2vec2/model.onnx"), data(name))), "stated stated stated");
            VERIFY_NO(difference(saved(), expected, 0, 1e-4));
        }
        for (const auto* name : {"sound.ogg", "sound.mp3"}) {
            QCOMPARE(run(data("wav2vec2/model.onnx"), data(name)).status, 0);
            const auto lossy = saved();
            QCOMPARE(lossy.shape(), expected.shape());
            double correlation = 0;
            for (std::int64_t i = 0; i < expected.size(); ++i)
                correlation += lossy.at(i) * expected.at(i) / static_cast<double>(expected.size());
            QVERIFY2(correlation > 0.99, name);
        }
    }

    void spectrogramsAreTheirLibraries()
    {
        QCOMPARE(originsIn(run(data("commands/model.onnx"), data("sound.wav"))), "guessed stated guessed");
        VERIFY_NO(difference(saved(), readNpy(data("commands/expected.npy")), 0, 1e-3));
        QCOMPARE(run(data("whisper/model.onnx"), data("sound.wav"), {"--keep", "all"}).status, 0);
        const auto arrays = readNpz(m_folder / "out.npz");
        VERIFY_NO(difference(std::ranges::find(arrays, "input_features", &NamedArray::name)->data,
            readNpz(data("whisper/expected.npz"))[0].data, 0, 1e-4));
        VERIFY_NO(run(data("pictures.onnx"), data("sound.wav")).unlessRefusal({"sound.wav", "cannot be the input x"}));
    }

    void whisperTranscribesAsTransformersDoes()
    {
        const auto expected = QJsonDocument::fromJson(contentsOf(data("whisper/expected.json")).c_str())["ids"];
        const auto attention = readNpz(data("whisper/expected.npz"))[1].data;
        for (const auto* backend : {"cpu", "auto"}) {
            const auto outcome = call(
                {"generate", data("whisper/model.onnx"), "--input", data("sound.wav"), "--backend", backend, "--json"});
            QVERIFY2(outcome.status == 0, outcome.errors);
            QCOMPARE(outcome["ids"], expected);
            QVERIFY(!outcome["text"].toString().contains('<'));
            QCOMPARE(outcome["attention_step_seconds"].toDouble(), 0.02);
            for (int token = 0; token < attention.shape()[0]; ++token) {
                const auto heard = outcome["steps"][token]["attention"].toArray();
                QCOMPARE(heard.size(), 20);
                for (int step = 0; step < heard.size(); ++step)
                    QVERIFY(std::abs(heard[step].toDouble() - attention.at(token * 50 + step)) < 1e-3);
            }
        }
        VERIFY_NO(
            call({"generate", data("whisper/model.onnx"), "--backend", "cpu"}).unlessRefusal({"give it a sound"}));
    }

    void noPartOfASoundIsLeftOutOfATranscriptUnasked()
    {
        // The same samples at a quarter of the rate last 1.6 s.
        auto slow = contentsOf(data("sound.wav"));
        slow.replace(24, 4, std::string("\x88\x15\0\0", 4));
        Words words{
            "generate", data("whisper/model.onnx"), "--input", written("slow.wav", slow), "--backend", "cpu", "--json"};
        VERIFY_NO(call(words).unlessRefusal({"slow.wav", "1.6 s", "--start"}));
        words.insert(words.end(), {"--start", "1"});
        QVERIFY(call(words)["steps"][4]["seconds"].toDouble() > 1);
        words.back() = "2";
        VERIFY_NO(call(words).unlessRefusal({"slow.wav", "nothing from 2 s on"}));
    }

    void anAttributionLiesOverTheSpectrogram()
    {
        const auto outcome = call({"explain", data("whisper/model.onnx"), "--input", data("sound.wav"), "--method",
            "saliency", "--backend", "cpu", "--json", "--out", m_folder / "map.png"});
        QVERIFY2(outcome.status == 0, outcome.errors);
        QCOMPARE(outcome["tensor"].toString(), "input_features");
        // A PNG's header has its width and height here.
        QCOMPARE(QByteArray::fromStdString(contentsOf(m_folder / "map.png").substr(16, 8)).toHex(), "000002d000000210");
    }

    void anOutputThatIsSoundSavesAsWav()
    {
        const std::string file = m_folder / "out.wav";
        const Words saving{"run", data("waveform.onnx"), "--backend", "cpu", "--out", file};
        auto words = saving;
        words.insert(words.end(), {"--input", data("sound.wav"), "--sample-rate", "22050"});
        QCOMPARE(call(words).status, 0);
        const auto [stereo, mono] = std::pair(contentsOf(data("sound.wav")), contentsOf(file));
        QCOMPARE(mono.substr(20, 8), std::string("\3\0\1\0\x22\x56\0\0", 8)); // Floats, one channel, 22,050 Hz.
        const auto lastOf = [](const std::string& bytes, DType dtype, std::int64_t count) {
            return Data::fromBytes(dtype, {count}, std::as_bytes(std::span(bytes)).last(count * sizeOf(dtype)));
        };
        const auto [pairs, samples] =
            std::pair(lastOf(stereo, DType::Int16, 17640), lastOf(mono, DType::Float32, 8820));
        for (std::int64_t i = 0; i < samples.size(); ++i)
            QCOMPARE(samples.at(i), (pairs.at(2 * i) + pairs.at(2 * i + 1)) / 65536);
        VERIFY_NO(call(saving).unlessRefusal({"none of the model's outputs can be sound"}));
        const auto report =
            call({"run", data("waveform.onnx"), "--input", data("sound.wav"), "--backend", "cpu", "--json"});
        QCOMPARE(report.status, 0);
        QVERIFY(report["top"].toArray().isEmpty());
        words = saving;
        words.insert(words.end(), {"--shape", "1x1x999"});
        VERIFY_NO(call(words).unlessRefusal({"--sample-rate"}));
    }

    void aBadSoundIsRefusedByName()
    {
        const auto refusal = [&](const std::string& name, std::string_view bytes, const char* cause) {
            return run(data("waveform.onnx"), written(name, bytes)).unlessRefusal({name.c_str(), cause});
        };
        for (const std::string extension : {"wav", "flac", "ogg", "mp3"}) {
            const auto whole = contentsOf(data("sound." + extension));
            VERIFY_NO(refusal("short." + extension, whole.substr(0, whole.size() * 9 / 10), "damaged"));
            VERIFY_NO(refusal("header." + extension, whole.substr(0, 30), "damaged"));
            VERIFY_NO(refusal("text." + extension, "<html>Not found</html>", "no sound"));
            VERIFY_NO(refusal("empty." + extension, "", "empty"));
        }
        const auto wav = contentsOf(data("sound.wav"));
        VERIFY_NO(refusal("rate.wav", std::string(wav).replace(24, 4, std::string("\1\0\0\0", 4)), "1 Hz"));
        VERIFY_NO(refusal("none.wav", wav.substr(0, 40) + std::string(4, '\0'), "no samples"));
        VERIFY_NO(refusal("endless.flac", contentsOf(data("sound.flac")).replace(22, 4, "\xFF\xFF\xFF\xFF"), "limit"));
        // A program that writes into a pipe cannot go back to state the length.
        QCOMPARE(run(data("waveform.onnx"), written("piped.wav", std::string(wav).replace(40, 4, "\xFF\xFF\xFF\xFF")))
                     .status,
            0);
        QCOMPARE(saved().shape(), (Shape{1, 1, 6400}));
    }

    void lowBitCasesAreRightAlsoOnceSaved()
    {
        for (const auto* backend : {"cpu", "auto"}) {
            const auto outcome = call({"check", lowBits(""), "--backend", backend, "--json"});
            QVERIFY2(outcome["passed"] == 13 && outcome.status == 0, outcome.out);
        }
        const auto copy = m_folder / "saved";
        fs::copy(lowBits("gather_int4"), copy, fs::copy_options::recursive);
        const auto convert = [&](const Data& table) {
            writeNpz(m_folder / "table.npz", std::vector<NamedArray>{{"table", table}});
            return call({"convert", lowBits("gather_int4/model.onnx"), "--weights", m_folder / "table.npz", "--out",
                copy / "model.onnx", "--overwrite"});
        };
        std::vector<std::int8_t> values(700, -8);
        values[1] = 7;
        QCOMPARE(convert(Data::of(values, {20, 35})).status, 0);
        QVERIFY(contentsOf(copy / "model.onnx").find('\x78' + std::string(349, '\x88')) != std::string::npos);
        values[1] = 8;
        QVERIFY(convert(Data::of(values, {20, 35})).errors.contains("int4 cannot hold the value 8"));
    }

    /// Of −9, −7.5, … 9 in steps of 0.5 about 3, those up to −6 and from 3 on lie beyond −8…7.
    void lowBitIntegersSaturateAtTheirOwnLimits()
    {
        const auto outcome =
            run(lowBits("int4_quantiser/model.onnx"), lowBits("int4_quantiser/test_data_set_0/input_0.pb"));
        QCOMPARE(outcome["layers"][0]["outputs"][0]["saturated"].toInt(), 8);
    }

    void lowBitSafetensorsAreReadAndKeepTheirTypes()
    {
        const auto copy = m_folder / "copy.safetensors";
        QCOMPARE(call({"convert", lowBits("weights.safetensors"), "--out", copy}).status, 0);
        for (const auto& file : {fs::path(lowBits("weights.safetensors")), copy}) {
            const auto values = openSafetensors(file);
            QCOMPARE(values.size(), 6);
            for (const auto& value : values) {
                QVERIFY(value.foreignType.starts_with(value.name.substr(0, 6)));
                QCOMPARE(value.constant->load().toDoubles(),
                    (std::vector<double>{0.5, 1, 2, value.name == "float4" ? -6.0 : 64}));
            }
        }
    }

    void aSequenceComesAsItemsAnArchiveOrOneFile()
    {
        const auto model = lowBits("containers.onnx");
        const std::vector<NamedArray> items{
            {"items[0]", floats({1, 2}, {1, 2})}, {"items[1]", floats({3, 4, 5, 6}, {2, 2})}};
        const std::string first = m_folder / "0.npy";
        const std::string second = m_folder / "1.npy";
        writeNpy(first, items[0].data);
        writeNpy(second, items[1].data);
        writeNpz(m_folder / "items.npz", items);
        const std::string recording = m_folder / "items.tsrun";
        for (const auto& [file, input, more] :
            {std::tuple(model, "items[1]=" + second, Words{"--input", "items[0]=" + first, "--record", recording}),
                {model, m_folder / "items.npz", {}}, {model, "items=" + lowBits("items.pb"), {}},
                {recording, "", {}}}) {
            const auto outcome = run(file, input, more);
            QVERIFY2(outcome.status == 0, outcome.errors);
            VERIFY_NO(difference(saved(), floats({1, 2, 3, 4, 5, 6}, {3, 2})));
            QCOMPARE(saved(1).at(0), 0);
        }
        writeNpy(m_folder / "extra.npy", floats({1, 2}, {2}));
        QCOMPARE(
            run(model, m_folder / "items.npz", {"--input", "extra=" + (m_folder / "extra.npy").string()}).status, 0);
        QCOMPARE(saved(1).at(0), 1);
        VERIFY_NO(run(model, "items[1]=" + second).unlessRefusal({"but not items[0]"}));
        VERIFY_NO(run(model, "").unlessRefusal({"the input items has no values"}));
        VERIFY_NO(
            run(model, "items=" + lowBits("float4e2m1/test_data_set_0/input_0.pb")).unlessRefusal({"bare tensor"}));
    }
};

QTEST_GUILESS_MAIN(InputsTest)
#include "InputsTest.moc"
