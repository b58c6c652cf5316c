#include "core/debug/ShapeInference.h"
#include "core/formats/Opening.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/tensor/Operations.h"
#include "tests/operators/ModelCases.h"
#include "tests/operators/RecordedCases.h"
#include "tests/support/Backends.h"
#include "tests/support/RecordedFiles.h"
#include "tests/support/Strides.h"

#include <random>
#include <set>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

/// Changes one thing in a case, as a faulty exporter might.
void spoil(Case& spoilt, std::mt19937& random)
{
    constexpr std::int64_t numbers[]{0, 1, 2, 3, 5, -1, -2, -7, INT64_MAX, INT64_MIN};
    const auto number = [&] { return numbers[random() % std::size(numbers)]; };
    const auto numbersLike = [&](std::size_t count) {
        std::vector<std::int64_t> list(random() % 4 == 0 ? random() % 5 : count);
        std::ranges::generate(list, number);
        return list;
    };
    auto& [layer, inputs, outputs] = spoilt;
    const auto change = random() % 8;
    if (change == 0) {
        layer.version = 1 + static_cast<int>(random() % 24);
        outputs.resize(1 + random() % 3);
    } else if (change < 3 && !layer.attributes.empty()) {
        auto& attribute = std::next(layer.attributes.begin(), random() % layer.attributes.size())->second;
        const auto* list = std::get_if<std::vector<std::int64_t>>(&attribute);
        attribute = list != nullptr ? Attribute(numbersLike(list->size())) : Attribute(number());
    } else if (!inputs.empty()) {
        auto& input = inputs[random() % inputs.size()];
        Shape shape(random() % 6);
        std::ranges::generate(shape, [&] { return random() % 4; });
        if (!input || change < 5)
            input = Data::of(std::vector(elementCount(shape), 1.0F), shape).converted(input.value_or(Data()).dtype());
        else if (change == 5)
            input = random() % 4 == 0 ? std::nullopt : std::optional(input->converted(DType(random() % 13)));
        else
            input = Data::of(numbersLike(input->size())).converted(input->dtype());
    }
}

/// Puts a standard case's float32 data in another type. False if that would change its values or its meaning.
bool retype(Case& given, const Operator& entry, DType dtype)
{
    const auto& op = given.layer.op;
    const bool fixesTypes = op.ends_with("Cast") || op.find("Quantize") != std::string::npos
        || (op.ends_with("LayerNormalization") && given.outputs.size() > 1);
    if (given.layer.vocabulary != "onnx" || fixesTypes || !entry.mapsFloats || given.inputs.empty())
        return false;
    bool changed = false;
    for (std::size_t i = 0; i < given.inputs.size(); ++i) {
        auto& input = given.inputs[i];
        if (!input || input->dtype() != DType::Float32 || (i > 0 && std::ranges::count(entry.hostInputs, i) > 0))
            continue;
        const auto converted = input->converted(dtype);
        if (!difference(converted.converted(DType::Float32), *input).empty())
            return false;
        input = converted;
        changed = true;
    }
    for (auto& output : given.outputs)
        output = output.dtype() == DType::Float32 ? output.converted(dtype) : output;
    return changed;
}

} // namespace

class OperatorsTest : public OnEveryBackend {
    Q_OBJECT

    /// What is wrong with a case's results when its inputs are fed so; they stay constants if `feed` is empty.
    std::string faultIn(const Case& given, const std::function<Tensor(const Tensor&)>& feed, double relative = 1e-5,
        double absolute = 1e-6) const
    {
        const auto program = std::make_shared<Program>(modelOf(given), m_registry, m_backend);
        Feeds feeds;
        for (const auto id : feed ? program->graph().layer(0).reads() : std::vector<ValueId>())
            feeds[id] = feed(Tensor::from(program->graph().value(id).constant->load(), *m_backend));
        try {
            const auto outputs = Run(program, feeds).outputs();
            for (std::size_t i = 0; i < outputs.size(); ++i) {
                if (const auto fault = difference(outputs[i], given.outputs[i], relative, absolute); !fault.empty())
                    return fmt::format("\n{} ({}), output {}: {}", given.layer.name, given.layer.op, i, fault);
            }
        } catch (const Error& error) {
            return fmt::format("\n{}", error.what());
        }
        return {};
    }

    void checkAll(const std::function<Tensor(const Tensor&)>& feed) const
    {
        std::string faults;
        for (const auto& each : m_cases)
            faults += faultIn(each, feed);
        VERIFY_NO(faults);
    }

    const Case& caseOf(std::string_view op) const
    {
        return *std::ranges::find(m_cases, op, [](const Case& each) { return each.layer.op; });
    }

    std::shared_ptr<const Registry> m_registry = standardOperators();
    std::vector<Case> m_cases = readCases();

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void everyOperatorHasACase()
    {
        std::set<const Operator*> covered;
        for (const auto& each : m_cases)
            covered.insert(m_registry->find(each.layer));
        for (const auto& file : modelCases()) {
            for (const auto& layer : readOnnx(file).graph.layers)
                covered.insert(m_registry->find(layer));
        }
        const std::function<void(const Graph&)> cover = [&](const Graph& graph) {
            for (const auto& layer : graph.layers) {
                covered.insert(m_registry->find(layer));
                for (const auto& name : layer.bodyNames())
                    cover(*layer.body(name));
            }
        };
        for (const auto& folder : tfjsCases())
            cover(readTfjs(folder).graph);
        for (const auto& file : recordedFiles())
            cover(openModelFile(file).model->graph);
        std::string faults;
        for (const auto* entry : m_registry->all()) {
            // Some of PyTorch's have no call of their own to record; tests/python/test_operators.py counts those.
            if (!covered.contains(entry) && entry->vocabulary != "aten")
                faults += fmt::format("\n{}.{} has no case", entry->vocabulary, entry->name);
        }
        VERIFY_NO(faults);
    }

    void givesTheRecordedValues() { checkAll(std::identity()); }
    void givesThemFromConstants() { checkAll({}); }
    void givesThemFromAnyStrides() { checkAll(scrambled); }

    /// The cases whose inputs are exact in every floating type must give the same there, but for its rounding.
    void givesThemInEveryFloatingType()
    {
        std::string faults;
        int checked = 0;
        for (const auto& [dtype, step] :
            {std::pair(DType::Float64, 1e-5), {DType::Float16, 0x1p-9}, {DType::BFloat16, 0x1p-6}}) {
            for (auto each : m_cases) {
                if (!retype(each, *m_registry->find(each.layer), dtype))
                    continue;
                ++checked;
                faults += faultIn(each, std::identity(), step, step);
            }
        }
        VERIFY_NO(faults);
        QVERIFY(checked > 600);
    }

    void saysWhatRanOnTheHost()
    {
        if (m_backend == m_cpu)
            QSKIP("The CPU is its own host.");
        for (const auto& each : m_cases) {
            const auto program = std::make_shared<Program>(modelOf(each), m_registry, m_backend);
            if (!program->operatorOf(0)->onHost)
                continue;
            Feeds feeds;
            for (const auto id : program->graph().layer(0).reads())
                feeds[id] = Tensor::from(program->graph().value(id).constant->load(), *m_backend);
            Run run(program, feeds);
            run.advance();
            QVERIFY2(run.record().layers[0].onHost, each.layer.op.c_str());
        }
    }

    void refusesArgumentsOutOfRange()
    {
        const auto run = [&](Case given, std::size_t input, const Data& data) {
            given.inputs.resize(std::max(given.inputs.size(), input + 1));
            given.inputs[input] = data;
            Run(std::make_shared<Program>(modelOf(given), m_registry, m_backend), {}).outputs();
        };
        const auto list = [](const Shape& values) { return Data::of(values); };
        VERIFY_REFUSED(run(caseOf("LSTM"), 4, list({3, 4})), "(LSTM)", "range");
        VERIFY_REFUSED(run(caseOf("LSTM"), 3, floats({1, 2}, {1, 2})), "(LSTM)", "input 3 must be 1×16");
        VERIFY_REFUSED(run(caseOf("RoiAlign"), 2, list({0, -1, 0})), "(RoiAlign)", "range");
        VERIFY_REFUSED(run(caseOf("TensorScatter"), 2, list({3, 0})), "(TensorScatter)", "range");
        VERIFY_REFUSED(run(caseOf("STFT"), 1, list({0})), "(STFT)", "step");
        VERIFY_REFUSED(run(caseOf("Range"), 2, floats({0.5}, {})), "(Range)", "step");
    }

    void shapeInferenceGivesTheRecordedShapes()
    {
        for (const auto& each : m_cases) {
            const auto model = modelOf(each);
            const auto& layer = model->graph.layer(0);
            const auto* entry = m_registry->find(layer);
            InputShapes withoutValues;
            for (std::size_t i = 0; i < layer.inputs.size(); ++i) {
                if (each.inputs[i] && each.inputs[i]->dtype() == DType::Float32
                    && std::ranges::count(entry->hostInputs, i) == 0)
                    withoutValues[layer.inputs[i]] = each.inputs[i]->shape();
            }
            const auto record = inferShapes(model, m_registry, m_cpu, withoutValues).record;
            for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
                const auto& type = record.values[layer.outputs[i]].type;
                QVERIFY2(type && type->dtype == each.outputs[i].dtype() && type->shape == each.outputs[i].shape(),
                    layer.name.c_str());
            }
        }
    }

    void refusesByNameWhatItCannotDo()
    {
        const auto run = [&](Case given, const std::string& attribute, const Attribute& value) {
            given.layer.attributes[attribute] = value;
            Run(std::make_shared<Program>(modelOf(given), m_registry, m_backend), {}).outputs();
        };
        VERIFY_REFUSED(run(caseOf("Resize"), "mode", "area"), "(Resize)", "mode 'area' is not supported");
        VERIFY_REFUSED(run(caseOf("Cast"), "to", 8), "(Cast)", "string is not supported");
        VERIFY_REFUSED(run(caseOf("Conv"), "strides", Shape{0, 1}), "(Conv)", "strides");
        VERIFY_REFUSED(run(caseOf("Gather"), "axis", "last"), "(Gather)", "axis", "wrong kind");
    }

    /// Anything but an Error, such as a crash or another exception, fails the test.
    void aSpoiltLayerRunsOrIsRefused()
    {
        if (m_backend != m_cpu)
            QSKIP("Operators check their arguments alike for every backend.");
        std::mt19937 random(1);
        for (int round = 0; round < 100; ++round) {
            for (auto spoilt : m_cases) {
                for (auto changes = 1 + random() % 2; changes > 0; --changes)
                    spoil(spoilt, random);
                Run run(std::make_shared<Program>(modelOf(spoilt), m_registry, m_cpu), {}, RunOptions::inspect());
                run.advance();
                const auto& record = run.record();
                QVERIFY(record.layers[0].state == LayerState::Done
                    || record.failures.at(0).message.starts_with(spoilt.layer.name));
            }
        }
    }
};

QTEST_APPLESS_MAIN(OperatorsTest)
#include "OperatorsTest.moc"
