#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "core/formats/Opening.h"
#include "core/formats/Weights.h"
#include "core/inspect/Quantisation.h"
#include "tests/cli/CommandLine.h"
#include "tests/support/Checks.h"
#include "tests/support/Python.h"
#include "tests/support/RecordedFiles.h"

#include <QJsonArray>
#include <QJsonObject>

using namespace tensorscope;
using namespace tensorscope::test;

/// Keras's files and their conversions to TensorFlow Lite, on the command line.
class ConversionsTest : public WithCommandLine {
    Q_OBJECT

    static std::string converted(const std::string& name) { return sourceFile("tests/data/tflite/" + name); }
    static std::string saved(const std::string& name) { return sourceFile("tests/data/keras/" + name); }

    /// The picture that a conversion was recorded with.
    std::string pictureOf(const std::string& name) const
    {
        return m_folder.write("x.npy", toNpy(recorded(converted(name), "input/serving_default_picture:0")));
    }

    Outcome compared(
        const std::string& name, const std::string& against, const std::string& inputs = "classifier") const
    {
        return call(
            {"diff", converted(name + ".tflite"), "--against", against, "--input", pictureOf(inputs), "--json"});
    }

private Q_SLOTS:
    void init() { resetEnvironment(); }

    void aFaithfulConversionIsTheSameAsItsOriginal()
    {
        const std::string onnx = m_folder / "classifier.onnx";
        QCOMPARE(call({"convert", converted("classifier.keras"), "--out", onnx}).status, 0);
        for (const auto& against : {converted("classifier.keras"), converted("classifier-outside.tflite"), onnx}) {
            for (const auto* name : {"classifier", "classifier-int8"})
                QCOMPARE(compared(name, against)["outcome"].toString(), "same");
            QCOMPARE(compared("classifier-all-int8", against, "classifier-all-int8")["outcome"].toString(), "same");
        }
    }

    void roundedWeightsExplainTheirErrorInALoopToo()
    {
        for (const std::string name : {"loop-dynamic.tflite", "loop-float16.tflite"})
            QCOMPARE(
                call({"diff", converted(name), "--against", converted("loop.tflite"), "--json"})["outcome"].toString(),
                "same");
    }

    void aSpoiltLayerGetsTheBlame()
    {
        for (const auto* against : {"classifier.keras", "classifier.tflite", "classifier-int8.tflite"}) {
            const auto verdict = compared("classifier-int8-spoilt", converted(against));
            QCOMPARE(verdict.status, 1);
            QVERIFY2(verdict["first_difference"].toString().contains("/mix/"), verdict.out);
        }
    }

    void quantisedScoresArePredictions()
    {
        const auto name = converted("classifier-all-int8");
        const auto scores = recorded(name, "output/StatefulPartitionedCall_1:0").toDoubles();
        const auto best =
            call({"run", name + ".tflite", "--input", pictureOf("classifier-all-int8"), "--json"})["top"][0];
        QCOMPARE(best["index"].toInt(), std::ranges::max_element(scores) - scores.begin());
        QCOMPARE(best["probability"].toDouble(), (std::ranges::max(scores) + 128) / 256);
    }

    void aPictureFillsTheRangeOfInt8()
    {
        const std::string out = m_folder / "all.npz";
        const auto orange = m_folder.write("orange.ppm", "P3 1 1 255 255 128 0");
        QCOMPARE(
            call({"run", converted("classifier-all-int8.tflite"), "--input", orange, "--keep", "all", "--out", out})
                .status,
            0);
        const auto cells = recorded(out, "serving_default_picture:0").toIntegers();
        QCOMPARE(Shape(cells.begin(), cells.begin() + 3), (Shape{127, 0, -128}));
    }

    void aChosenNormalisationIsQuantisedByTheInputsScale()
    {
        const std::string out = m_folder / "all.npz";
        const auto file = converted("classifier-all-int8.tflite");
        const auto orange = m_folder.write("orange.ppm", "P3 1 1 255 204 102 51");
        QCOMPARE(
            call({"run", file, "--input", orange, "--normalise", "unit", "--keep", "all", "--out", out}).status, 0);
        const auto model = openModelFile(file).model;
        const auto stated = findQuantisation(model->graph, model->graph.inputs[0]).value();
        const auto cells = recorded(out, "serving_default_picture:0").toIntegers();
        const auto scale = stated.statedScales.at(0);
        for (std::size_t channel = 0; const auto wanted : {0.8, 0.4, 0.2}) {
            const auto real = static_cast<double>(cells[channel++] - stated.statedZeroPoints.at(0)) * scale;
            QVERIFY(std::abs(real - wanted) < 0.51 * scale);
        }
    }

    void liteRtRunsTheSameFile()
    {
        VERIFY_NO(call({"diff", converted("classifier.keras"), "--against", "litert"}).unlessRefusal({"only .tflite"}));
        if (!pythonHas({"ai_edge_litert"}))
            QSKIP("TENSORSCOPE_PYTHON (or python3) lacks ai_edge_litert");
        for (const auto* name : {"classifier-int8", "classifier-all-int8", "control-flow", "loop", "signatures"})
            QCOMPARE(
                call({"diff", converted(name + std::string(".tflite")), "--against", "litert", "--json"})["outcome"]
                    .toString(),
                "same");
    }

    void integerLayersAreNotWrittenAsOnnx()
    {
        const auto outcome = call({"convert", converted("classifier-int8.tflite"), "--out", m_folder / "int8.onnx"});
        VERIFY_NO(outcome.unlessRefusal({"(QUANTIZE)", "cannot be written as ONNX"}));
    }

    void whatNeedsCodeIsRefusedByName()
    {
        const auto unsupported = call({"info", saved("refused.keras"), "--json"})["unsupported"].toArray();
        QCOMPARE(unsupported, (QJsonArray{"keras.Lambda", "keras.QuantizedDense", "keras.ops.Average"}));
        VERIFY_NO(call({"run", saved("alone.weights.h5")}).unlessRefusal({"alone.weights.h5", "no model"}));
    }

    void classNamesAreSavedBesideAModelThatHasNoPlaceForThem()
    {
        const std::string data = m_folder / "data.npz";
        const Labels names{"hen", "owl, tawny", "émeu", "4"};
        const std::string file = m_folder.write("names.json", labelsAsJson(names));
        const auto picture = pictureOf("classifier");
        writeNpz(data, std::vector<NamedArray>{{"x", readNpy(picture)}, {"y", Data::of(Shape{2})}});
        for (const std::string name : {"classifier.keras", "classifier.tflite"}) {
            const std::string out = m_folder / name;
            Words words{"train", converted(name), "--data", data, "--steps", "1", "--out", out, "--labels", file};
            const auto outcome = call(words);
            QVERIFY2(outcome.status == 0, outcome.errors);
            QCOMPARE(labelsOf(*openModelFile(out).model), names);

            const std::string recording = m_folder / (name + ".tsrun");
            QCOMPARE(call({"run", out, "--input", picture, "--record", recording}).status, 0);
            QVERIFY(call({"run", recording}).out.contains("owl, tawny"));

            // The names that the original had inside it are not those of the tuned model.
            std::filesystem::copy_file(out, m_folder / ("alone-" + name));
            QCOMPARE(labelsOf(*openModelFile(m_folder / ("alone-" + name)).model), Labels());

            words.resize(words.size() - 2);
            QCOMPARE(call(words).status, 0);
            QCOMPARE(labelsOf(*openModelFile(out).model), labelsOf(*openModelFile(converted(name)).model));
        }
    }

    void kerasModelsTrainAndSaveInTheirOwnFormat()
    {
        const auto answers = saved("keras3-layers");
        const std::string data = m_folder / "data.npz";
        auto targets = recorded(answers, "output/y").converted(DType::Float64);
        std::ranges::fill(targets.writableValues<double>(), 0);
        writeNpz(data,
            std::vector<NamedArray>{{"x", recorded(answers, "input/x")}, {"y", targets.converted(DType::Float32)}});
        for (const std::string name : {"keras3-layers.keras", "keras3-layers.h5"}) {
            const std::string out = m_folder / name;
            const std::string weights = m_folder / (name + ".safetensors");
            for (const auto& target : {out, weights}) {
                const auto outcome = call({"train", saved(name), "--data", data, "--loss", "mse", "--steps", "2",
                    "--lr", "0.1", "--out", target});
                QVERIFY2(outcome.status == 0, outcome.errors);
            }
            const auto [before, after] = std::pair(openModelFile(saved(name)), openModelFile(out));
            QCOMPARE(after.format, before.format);
            QVERIFY(changedWeights(*before.model, *after.model).size() > 30);
            QVERIFY(
                changedWeights(*after.model, loadWeights(*before.model, *openModelFile(weights).model).model).empty());
        }
    }
};

QTEST_GUILESS_MAIN(ConversionsTest)
#include "ConversionsTest.moc"
