#include "core/backward/BackwardRun.h"
#include "core/formats/Npy.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

#include <numeric>
#include <random>

using namespace tensorscope;
using namespace tensorscope::test;

class BudgetTest : public OnEveryBackend {
    Q_OBJECT

    std::shared_ptr<const Registry> m_registry = standardOperators();
    std::shared_ptr<const Model> m_transformer =
        std::make_shared<Model>(readOnnx(sourceFile("resources/samples/fashion-transformer.onnx")));
    Data m_boot = readNpy(sourceFile("tests/data/samples/boot.npy"));

    Run runOf(const std::shared_ptr<const Model>& model, const Data& input, std::size_t budget) const
    {
        const auto program = std::make_shared<Program>(model, m_registry, m_backend);
        program->setMemoryBudget(budget);
        return {program, {{model->graph.inputs.front(), Tensor::from(input, *m_backend)}}, RunOptions::inspect()};
    }

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void droppedTensorsComeBackWithTheSameBits()
    {
        auto whole = runOf(m_transformer, m_boot, Program::unlimited);
        whole.advance();
        const auto budget = whole.keptBytes() / 4;
        auto lean = runOf(m_transformer, m_boot, budget);
        std::set<ValueId> dropped;
        lean.addHook({.beforeDropping = [&](ValueId id, const Tensor&) { dropped.insert(id); }});
        while (!lean.finished()) {
            lean.step();
            QVERIFY(lean.keptBytes() <= budget);
        }
        QVERIFY(dropped.size() > 10);
        const auto record = lean.record();
        for (const auto id : dropped) {
            QVERIFY(!lean.keptTensor(id));
            QCOMPARE(record.values[id].statistics->mean, whole.record().values[id].statistics->mean);
        }

        std::vector<ValueId> order(m_transformer->graph.values.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, std::mt19937(1));
        for (const auto id : order) {
            QVERIFY(lean.tensor(id).toData() == whole.tensor(id).toData());
            QVERIFY(lean.keptBytes() <= budget);
        }
        QCOMPARE(lean.record().milliseconds(), record.milliseconds());
    }

    void withNoBudgetAtAllItStillStepsBack()
    {
        auto whole = runOf(m_transformer, m_boot, Program::unlimited);
        auto lean = runOf(m_transformer, m_boot, 0);
        lean.advance();
        for (int i = 0; i < 20; ++i)
            lean.stepBack();
        QVERIFY(lean.outputs() == whole.outputs());
    }

    void aLongChainKeepsSpacedTensors()
    {
        constexpr int length = 800;
        constexpr std::int64_t cells = 1000;
        const auto model = std::make_shared<const Model>(Model{.graph = chain(length)});
        const auto before = m_backend->liveBytes();
        auto run = runOf(model, Data::of(std::vector<float>(cells, 1)), 64 * cells * sizeof(float));
        run.advance();
        run.record();
        QVERIFY(m_backend->liveBytes() - before <= 64 * cells * sizeof(float));

        // With only the latest kept, a walk back would take length² / 96 kernels.
        const auto kernels = m_backend->work().kernels;
        for (auto id = length; id > 0; --id)
            QVERIFY(run.tensor(id));
        QVERIFY2(m_backend->work().kernels - kernels < 3 * length,
            std::to_string(m_backend->work().kernels - kernels).c_str());
        QCOMPARE(run.tensor(7).toData().at(0), -1.0);
    }

    void aReplacedTensorIsNeverDropped()
    {
        const auto model = std::make_shared<const Model>(Model{.graph = chain(6)});
        auto run = runOf(model, Data::of(std::vector<float>(1000, 1)), 0);
        const auto fives = Tensor::from(Data::of(std::vector<float>(1000, 5)), *m_backend);
        run.addHook({[&](ValueId id, Tensor& result) { result = id == 1 ? fives : result; }});
        run.advance();
        QCOMPARE(run.tensor(2).toData().at(0), -5.0);
    }

    void gradientsAreTheSameUnderABudget()
    {
        auto whole = runOf(m_transformer, m_boot, Program::unlimited);
        whole.advance();
        const auto budget = whole.keptBytes() / 2;
        auto lean = runOf(m_transformer, m_boot, budget);
        lean.advance();
        const BackwardOptions options{.keepAll = true, .statistics = true};
        BackwardRun expected(whole, usualObjective(whole), options);
        BackwardRun pass(lean, usualObjective(lean), options);
        expected.finish();
        pass.finish();
        for (ValueId id = 0; id < std::ssize(m_transformer->graph.values); id += 7) {
            if (expected.sumSoFar(id))
                QVERIFY(pass.gradient(id).toData() == expected.gradient(id).toData());
        }
        QVERIFY(pass.hasDropped(pass.plan().layers[pass.position() / 2]));
        QCOMPARE(pass.record().largest(), expected.record().largest());
        while (pass.position() > pass.plan().layers.size() / 2) {
            pass.stepBack();
            expected.stepBack();
        }
        QVERIFY(std::ranges::equal(pass.record().arrived, expected.record().arrived));
        pass.finish();
        expected.finish();
        const auto input = m_transformer->graph.inputs.front();
        QVERIFY(pass.gradient(input).toData() == expected.gradient(input).toData());
    }
};

QTEST_GUILESS_MAIN(BudgetTest)
#include "BudgetTest.moc"
