#include "core/backward/BackwardRun.h"
#include "core/debug/ShapeInference.h"
#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/formats/Npz.h"
#include "core/formats/Opening.h"
#include "core/formats/Saving.h"
#include "core/formats/tflite/Arrays.h"
#include "core/formats/tflite/Contents.h"
#include "core/graph/Edits.h"
#include "core/inspect/Quantisation.h"
#include "core/tensor/Operations.h"
#include "tests/support/Backends.h"
#include "tests/support/RecordedFiles.h"
#include "tests/support/Scratch.h"

#include <random>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

std::filesystem::path tfliteCase(const std::string& name)
{
    return sourceFile("tests/data/tflite/" + name + ".tflite");
}

std::shared_ptr<const Model> modelIn(std::vector<std::byte> bytes)
{
    return openModelFile(std::make_shared<const Source>(std::move(bytes), "given")).model;
}

} // namespace

/// Also has what Keras's files share with these: recorded answers, and refusals of damage.
class TfliteTest : public OnEveryBackend {
    Q_OBJECT

    Run runOf(const std::shared_ptr<const Model>& model, const std::filesystem::path& answers) const
    {
        Feeds feeds;
        for (const auto id : model->graph.inputs)
            feeds[id] = Tensor::from(recorded(answers, "input/" + model->graph.value(id).name), *m_backend);
        return {std::make_shared<Program>(model, standardOperators(), m_backend), feeds, {.keepAll = true}};
    }

    std::string differenceIn(const std::shared_ptr<const Model>& model, const std::filesystem::path& answers) const
    {
        std::string faults;
        const auto outputs = runOf(model, answers).outputs();
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const auto wanted = recorded(answers, "output/" + model->graph.value(model->graph.outputs[i]).name);
            if (const auto fault = difference(outputs[i], wanted, 1e-4, 1e-5); !fault.empty())
                faults += fmt::format("\n{}, output {}: {}", answers.filename().string(), i, fault);
        }
        return outputs.empty() ? "it has no outputs" : faults;
    }

    Scratch m_folder;

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void filesGiveTheirOwnLibrariesAnswers()
    {
        std::string faults;
        for (const auto& file : recordedFiles())
            faults += differenceIn(openModelFile(file).model, file);
        VERIFY_NO(faults);
        QVERIFY(recordedFiles().size() >= 18);
    }

    void aFloatModelHasTensorFlowsGradient()
    {
        const auto file = tfliteCase("classifier");
        const auto model = openModelFile(file).model;
        auto run = runOf(model, file);
        run.advance();
        Objective objective;
        objective.terms.push_back(
            {model->graph.outputs[0], [](const Tensor& y) { return sum(narrow(y, 1, 0, 1), {0, 1}); }});
        BackwardRun pass(run, objective, {.sources = model->graph.inputs});
        pass.finish();
        VERIFY_NO(difference(
            pass.gradient(model->graph.inputs[0]).toData(), recorded(file, "gradient/of_first_class"), 1e-3, 1e-8));
    }

    void quantisedTensorsKnowTheirRealValues()
    {
        const auto file = tfliteCase("classifier-int8");
        const auto model = openModelFile(file).model;
        const auto& graph = model->graph;
        auto run = runOf(model, file);
        run.advance();
        const auto realOf = [&](ValueId id, const Tensor& integers) {
            return readQuantised(integers, findQuantisation(graph, id).value(), {}).value().real().toData();
        };
        const auto scores = graph.layers.back().inputs[0];
        VERIFY_NO(difference(
            realOf(scores, run.tensor(scores)), recorded(file, "output/" + graph.value(graph.outputs[0]).name)));
        // A depthwise filter has a scale for each channel, along its last axis.
        const auto filterIn = [](const Graph& each) {
            return std::ranges::find(each.layers, "DEPTHWISE_CONV_2D", &Layer::op)->inputs[1];
        };
        const auto twin = openModelFile(tfliteCase("classifier")).model;
        const auto integers = Tensor::from(graph.value(filterIn(graph)).constant->load(), *m_backend);
        VERIFY_NO(difference(
            realOf(filterIn(graph), integers), twin->graph.value(filterIn(twin->graph)).constant->load(), 0, 2e-3));
    }

    static void layersAreNamedAndGroupedAfterTheNodesThatDoTheirWork()
    {
        const auto model = openModelFile(tfliteCase("classifier")).model;
        QVERIFY(model->graph.layer(0).name.ends_with("/stem/convolution"));
        QCOMPARE(model->graph.layer(0).scope, std::vector<std::string>{"stem"});
        std::set<std::string> groups;
        const auto several = openModelFile(tfliteCase("signatures")).model;
        for (const auto& layer : several->graph.layers)
            groups.insert(layer.scope.at(0));
        QCOMPARE(groups, (std::set<std::string>{"decode", "encode"}));
    }

    static void metadataGivesClassNamesAndNormalisation()
    {
        const auto model = openModelFile(tfliteCase("classifier")).model;
        QCOMPARE(labelsOf(*model), (Labels{"cat", "???", "cup, mug", "7"}));
        QCOMPARE(model->metadata.at("mean"), "[0.5]");
        QCOMPARE(model->metadata.at("std"), "[0.2, 0.4, 1]");
        QCOMPARE(model->description, "Four things.");
    }

    void aFlexOperatorIsDrawnAndRefusedByName()
    {
        const auto model = openModelFile(tfliteCase("flex")).model;
        const auto inferred = inferShapes(model, standardOperators(), m_cpu, {{model->graph.inputs[0], {3, 3}}});
        QCOMPARE(inferred.unsupported, std::vector<std::string>{"tflite.FlexMatrixInverse"});
        QCOMPARE(inferred.record.values[model->graph.outputs[0]].type.value().shape, (Shape{3, 3}));
        const Feeds feeds{{model->graph.inputs[0], full({3, 3}, 1, DType::Float32, *m_backend)}};
        VERIFY_REFUSED(Run(std::make_shared<Program>(model, standardOperators(), m_backend), feeds).outputs(),
            "FlexMatrixInverse");
    }

    /// The file has a hole, and so takes no room.
    void buffersMayLiePastTwoGibibytes()
    {
        const auto file = tfliteCase("classifier-outside");
        constexpr std::uint64_t shift = std::uint64_t{5} << 30U;
        const std::string original(asText(readFile(file)));
        auto moved = original;
        int count = 0;
        const auto contents = tflite::contentsOf(Source(file));
        for (const auto& tensor : contents.subgraphs[0].tensors) {
            const std::array offsets{tensor.offset, tensor.offset + shift};
            const auto spelt = asText(std::as_bytes(std::span(offsets)));
            if (const auto place = moved.find(spelt.substr(0, 8)); tensor.size > 0 && place != std::string::npos) {
                moved.replace(place, 8, spelt.substr(8));
                std::fill_n(moved.begin() + static_cast<std::ptrdiff_t>(tensor.offset), tensor.size, '\0');
                ++count;
            }
        }
        QVERIFY(count > 4);
        (std::ofstream(m_folder / "large.tflite", std::ios::binary) << moved).seekp(shift) << original;
        VERIFY_NO(differenceIn(openModelFile(m_folder / "large.tflite").model, file));
    }

    void aSaveChangesOnlyTheChangedWeight()
    {
        const auto original = openModelFile(tfliteCase("classifier"));
        auto edited = *original.model;
        const auto bias = edited.graph.layer(0).inputs[2];
        const auto values = floats({1, 2, 3, 4, 5, 6, 7, 8}, {8});
        replaceConstants(edited.graph, {{bias, constantOf(values)}});
        saveModel(original, edited, m_folder / "saved.tflite");
        auto wanted = std::string(asText(readFile(original.file)));
        wanted.replace(wanted.find(asText(original.model->graph.value(bias).constant->load().bytes())), 32,
            asText(values.bytes()));
        QVERIFY(asText(readFile(m_folder / "saved.tflite")) == wanted);
    }

    static void filesThatAreCutShortAreRefused()
    {
        for (const auto* name : {"tflite/control-flow.tflite", "tflite/classifier-outside.tflite",
                 "keras/keras3-layers.h5", "keras/keras3-layers.keras"}) {
            const auto whole = readFile(sourceFile("tests/data") / name);
            for (const auto tenths : {1, 3, 5, 7, 9}) {
                VERIFY_REFUSED(
                    modelIn({whole.begin(), whole.begin() + std::ssize(whole) * tenths / 10}), "given", "again");
            }
        }
    }

    static void aSparseTensorOfNegativeSizeIsRefusedByName()
    {
        tflite::TensorEntry tensor{"kernel", tflite::storedType(0), {4, -4}};
        tensor.sparsity = std::make_shared<const tflite::Sparsity>();
        VERIFY_REFUSED(tflite::constantOf(nullptr, tensor), "kernel", "negative size");
    }

    /// Anything but an Error fails the test.
    void aDamagedFileOpensOrIsRefused()
    {
        if (m_backend != m_cpu)
            QSKIP("A file is read alike for every backend.");
        std::mt19937 random(1);
        int refused = 0;
        for (const auto* name : {"classifier", "classifier-int8", "control-flow", "sparse", "variable"}) {
            const auto whole = readFile(tfliteCase(name));
            for (int round = 0; round < 400; ++round) {
                auto bytes = whole;
                bytes[random() % bytes.size()] = static_cast<std::byte>(random());
                try {
                    const auto model = modelIn(bytes);
                    inferShapes(model, standardOperators(), m_cpu, {});
                } catch (const Error&) {
                    ++refused;
                }
            }
        }
        QVERIFY(refused > 100);
    }
};

QTEST_APPLESS_MAIN(TfliteTest)
#include "TfliteTest.moc"
