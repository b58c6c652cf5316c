#include "core/backward/BackwardRun.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/Operations.h"
#include "gpu/VulkanBackend.h"
#include "gpu/device/Instance.h"
#include "gpu/device/Shaders.h"
#include "tests/gpu/standin/StandInVulkan.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

constexpr std::uint64_t mebibyte = 1U << 20U;
constexpr int chainLength = 50;
constexpr std::int64_t chainWidth = 1 << 20;

/// Each layer adds 1 to 4 MiB of floats.
std::shared_ptr<const Model> countingChain()
{
    Sketch sketch;
    sketch.input("0", {{chainWidth}}).weight("one", floats({1}, {}));
    for (int i = 1; i <= chainLength; ++i)
        sketch.layer(std::to_string(i), "Add", {std::to_string(i - 1), "one"});
    return sketch.model({std::to_string(chainLength)});
}

/// Rows of 0, 1, 2, … by a matrix of ones.
Tensor rowSums(std::int64_t side, Backend& backend)
{
    const auto rows = broadcastTo(unsqueeze(arange(side, DType::Float32, backend), {1}), {side, side});
    return matmul(rows, full({side, side}, 1, DType::Float32, backend));
}

} // namespace

/// Drivers that are faulty, small or strict, as the stand-in plays them.
class DriversTest : public QObject {
    Q_OBJECT

    std::shared_ptr<Backend> open() const { return makeVulkanBackend({.pipelineCacheFolder = m_cache / ""}, m_cpu); }

    static Run chainOn(const std::shared_ptr<Backend>& gpu)
    {
        const auto model = countingChain();
        return {std::make_shared<Program>(model, standardOperators(), gpu),
            {{model->graph.inputs[0], full({chainWidth}, 0, DType::Float32, *gpu)}}, RunOptions::inspect()};
    }

    /// Empty if every layer of the chain has its own number, as a statistic and as a value.
    static std::string miscounts(Run& run)
    {
        run.advance();
        if (!run.record().failures.empty())
            return run.record().failures[0].message;
        for (int i = 1; i <= chainLength; ++i) {
            const auto id = run.program().graph().findValue(std::to_string(i));
            if (run.record().values[id].statistics->mean != i
                || (i % 10 == 1 && narrow(run.tensor(id), 0, 7, 1).toData().at(0) != i))
                return fmt::format("layer {} is wrong", i);
        }
        return {};
    }

    std::shared_ptr<Backend> m_cpu = makeCpuBackend();
    Scratch m_cache;

private Q_SLOTS:
    void initTestCase()
    {
        if (vulkanDevices().empty())
            QSKIP("There is no Vulkan device.");
        open();
    }

    static void init() { resetStandIn(); }

    void aPlantedShaderFaultRejectsTheDevice()
    {
        standIn().spoilsSums = true;
        VERIFY_REFUSED(makeVulkanBackend({}, m_cpu), vulkanDevices()[0].name, "failed its self-test of", "use the CPU");
    }

    static void theSelfTestRunsEveryShader_data()
    {
        QTest::addColumn<std::string>("name");
        std::set<std::string> names;
        for (const auto& shader : gpu::embeddedShaders())
            names.emplace(shader.name);
        const auto matrices = gpu::Instance().adapters().at(0).capabilities.matrices;
        if (matrices != gpu::MatrixExtension::Nv)
            names.erase("contract_cooperative_nv");
        if (matrices != gpu::MatrixExtension::Khr)
            names.erase("contract_cooperative_khr");
        for (const auto& name : names)
            QTest::newRow(name.c_str()) << name;
    }
    void theSelfTestRunsEveryShader()
    {
        QFETCH(const std::string, name);
        int rejections = 0;
        for (const auto& shader : gpu::embeddedShaders()) {
            if (shader.name != name || rejections > 0)
                continue;
            standIn().idleShader = shader.code.data();
            rejections +=
                unlessRefused([&] { makeVulkanBackend({}, m_cpu); }, {"failed its self-test"}).empty() ? 1 : 0;
        }
        QVERIFY(rejections > 0);
    }

    void eachVersionOfADriverIsTestedOnce()
    {
        const auto kept = open();
        QCOMPARE(standIn().shaderModules, 0);

        standIn().addedToDriverVersion = 1;
        standIn().spoilsSums = true;
        VERIFY_REFUSED(open(), "failed its self-test");
        VERIFY_REFUSED(open(), "failed its self-test");
        standIn().addedToDriverVersion = 0;
        standIn().spoilsSums = false;
        const auto tested = makeVulkanBackend({}, m_cpu);
        QCOMPARE(tested->work().kernels, 0);
        QCOMPARE(tested->peakBytes(), 0U);
    }

    void subgroupsOfAnUnknownSizeAreNotReliedOn()
    {
        standIn().variesSubgroups = true;
        const auto gpu = makeVulkanBackend({}, m_cpu);
        QCOMPARE(sum(arange(2000, DType::Float32, *gpu), {0}).toData().at(0), 1999.0 * 1000);
    }

    void aHugeProductIsSplitAndCanBeCancelled()
    {
        constexpr std::int64_t side = 1200;
        const auto gpu = open();
        if (gpu->info().kind != DeviceKind::Software)
            QSKIP("For a GPU this is no huge product.");
        const auto sums = rowSums(side, *gpu).toData();
        // 1.7e9 multiply-adds, of which a software device's batch takes 5e8.
        QCOMPARE_GE(standIn().submissions, 4);
        for (std::int64_t i = 0; i < sums.size(); ++i) {
            const auto row = i / side;
            QVERIFY(sums.at(i) == static_cast<double>(row * side));
        }

        const auto model = Sketch()
                               .input("x", {{-1}, {-1}})
                               .layer("xᵀ", "Transpose", {"x"})
                               .layer("gram", "MatMul", {"xᵀ", "x"})
                               .model({"gram"});
        Run run(std::make_shared<Program>(model, standardOperators(), gpu),
            {{model->graph.inputs[0], full({16'000, 4000}, 1, DType::Float32, *gpu)}});
        standIn().submissions = 0;
        run.cancelWhen([] { return standIn().submissions >= 2; });
        VERIFY_REFUSED(run.outputs(), "gram (MatMul)", "cancelled");
        QCOMPARE_LE(standIn().submissions, 3);
        QCOMPARE(rowSums(3, *gpu).toData().at(8), 6.0);
    }

    void batchesCloseByWork()
    {
        const auto gpu = open();
        if (gpu->info().kind != DeviceKind::Software)
            QSKIP("A GPU takes all of this in one batch.");
        const auto x = contiguous(full({700, 700}, 1, DType::Float32, *gpu));
        gpu->synchronize();
        standIn().submissions = 0;
        // Two of these are too much for one batch.
        for (int i = 0; i < 3; ++i)
            matmul(x, x);
        gpu->synchronize();
        QCOMPARE(standIn().submissions, 3);
    }

    void theBudgetFollowsTheHeap()
    {
        standIn().heapBytes = 128 * mebibyte;
        auto run = chainOn(open());
        QCOMPARE(run.program().memoryBudget(), 96 * mebibyte - sizeof(float));
        VERIFY_NO(miscounts(run));
        QCOMPARE_LE(run.program().backend().peakBytes(), 96 * mebibyte);
    }

    void keptTensorsGoBeforeAnAllocationFails()
    {
        standIn().freeBytes = 128 * mebibyte;
        auto run = chainOn(open());
        VERIFY_NO(miscounts(run));
        QCOMPARE_GT(standIn().refusedAllocations, 0);
    }

    void keptGradientsGoBeforeAnAllocationFails()
    {
        standIn().freeBytes = 160 * mebibyte;
        const auto gpu = open();
        Sketch sketch;
        sketch.input("0", {{chainWidth}}).weight("two", floats({2}, {}));
        for (int i = 1; i <= chainLength; ++i)
            sketch.layer(std::to_string(i), "Mul", {std::to_string(i - 1), "two"});
        const auto model = sketch.model({std::to_string(chainLength)});
        const auto [input, output] = std::pair(model->graph.inputs[0], model->graph.outputs[0]);
        Run run(std::make_shared<Program>(model, standardOperators(), gpu),
            {{input, full({chainWidth}, 1, DType::Float32, *gpu)}}, RunOptions::inspect());
        run.advance();
        BackwardRun pass(run, sumOf(model->graph, output, false), {std::vector{input}, true, true});
        pass.finish();
        QCOMPARE(pass.record().gradients[input]->mean, 0x1p50);
        QVERIFY(pass.hasDropped(chainLength - 1));
    }

    void aTensorThatNothingMakesRoomForFailsItsLayer()
    {
        standIn().freeBytes = 64 * mebibyte;
        const auto gpu = open();
        const auto model = Sketch().input("x", {{-1}}).layer("large", "Neg", {"x"}).model({"large"});
        Run run(std::make_shared<Program>(model, standardOperators(), gpu),
            {{model->graph.inputs[0], full({1 << 25}, 1, DType::Float32, *gpu)}}, RunOptions::inspect());
        VERIFY_REFUSED(run.outputs(), "large (Neg)", "out of memory", "use the CPU");
    }

    void noBufferIsLargerThanTheDeviceAllows()
    {
        standIn().maxBufferSize = 20 * mebibyte;
        const auto gpu = open();
        std::vector<Tensor> kept;
        for (int i = 0; i < 12; ++i)
            kept.push_back(contiguous(full({1 << 21}, i, DType::Float32, *gpu)));
        QCOMPARE(narrow(kept.back(), 0, 5, 1).toData().at(0), 11.0);
        VERIFY_REFUSED(contiguous(full({1 << 23}, 1, DType::Float32, *gpu)), "33.6 MB", "at most 21.0 MB");
        QCOMPARE(standIn().largestBuffer, 20 * mebibyte);
    }

    void aLostDeviceSaysSoAndANewBackendWorks()
    {
        const auto gpu = open();
        QVERIFY(!gpu->isLost());
        standIn().isLost = true;
        VERIFY_REFUSED(rowSums(3, *gpu).toData(), "the device was lost");
        standIn().isLost = false;
        QVERIFY(gpu->isLost());
        QCOMPARE(rowSums(3, *open()).toData().at(8), 6.0);
    }
};

QTEST_APPLESS_MAIN(DriversTest)
#include "DriversTest.moc"
