#include "core/backward/BackwardRun.h"
#include "core/cpu/CpuBackend.h"
#include "core/diagnose/Comparison.h"
#include "core/graph/Edits.h"
#include "core/inspect/GraphAxes.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

#include <atomic>
#include <cstdlib>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

std::atomic<std::size_t>& allocatedBytes()
{
    static std::atomic<std::size_t> bytes;
    return bytes;
}

/// So many sines of x side by side or, with `isChain`, of each other. All are outputs, unless a layer joins them.
std::shared_ptr<const Model> sines(
    int count, const std::string& prefix, const std::string& join = {}, bool isChain = false)
{
    Sketch sketch;
    Sketch::Names names;
    sketch.input("x", {{-1}, {8}});
    for (int i = 0; i < count; ++i) {
        const auto read = isChain && i > 0 ? names.back() : "x";
        sketch.layer(names.emplace_back(prefix + std::to_string(i)), "Sin", {read});
    }
    if (join.empty())
        return sketch.model(names);
    auto graph = sketch.layer("y", join, names).graph({"y"});
    graph.layers.back().attributes["axis"] = std::int64_t{0};
    return std::make_shared<Model>(Model{.graph = graph});
}

} // namespace

// NOLINTBEGIN(cppcoreguidelines-no-malloc, cppcoreguidelines-owning-memory): these are the allocator.
[[gnu::noinline]] void* operator new(std::size_t size)
{
    allocatedBytes() += size;
    if (auto* memory = std::malloc(std::max<std::size_t>(size, 1)))
        return memory;
    throw std::bad_alloc();
}

[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*unused*/) noexcept
{
    return std::malloc(std::max<std::size_t>(size, 1));
}

[[gnu::noinline]] void operator delete(void* memory) noexcept
{
    std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept
{
    std::free(memory);
}
// NOLINTEND(cppcoreguidelines-no-malloc, cppcoreguidelines-owning-memory)

/// Work is counted as the bytes that are allocated, and those that kernels move.
class GrowthTest : public QObject {
    Q_OBJECT

    /// How many times the work grows for eight times the size: 8 if it is linear, and 64 if it is quadratic.
    double growthOf(const std::function<void(int)>& job) const
    {
        const auto workOf = [&](int size) {
            const auto done = [&] { return static_cast<double>(allocatedBytes()) + m_cpu->work().bytes; };
            const auto before = done();
            job(size);
            return done() - before;
        };
        const auto small = workOf(250);
        return workOf(2000) / small;
    }

    std::shared_ptr<Program> programOf(const std::shared_ptr<const Model>& model) const
    {
        return std::make_shared<Program>(model, m_registry, m_cpu);
    }

    Feeds feedsOf(const Model& model, int rows = 1) const
    {
        return {{model.graph.inputs[0],
            Tensor::from(Data::of(std::vector(std::size_t{8} * rows, 1.0F), {rows, 8}), *m_cpu)}};
    }

    void differentiate(const std::shared_ptr<const Model>& model, int rows = 1) const
    {
        Run run(programOf(model), feedsOf(*model, rows), {.keepAll = true});
        run.advance();
        BackwardRun(run, objectiveOfCells(model->graph, "y")).finish();
    }

    std::shared_ptr<const Registry> m_registry = standardOperators();
    std::shared_ptr<Backend> m_cpu = makeCpuBackend(1);

private Q_SLOTS:
    void theGradientOfManyInputsGrowsWithTheirNumber()
    {
        for (const auto* join : {"Concat", "Sum"})
            QCOMPARE_LT(growthOf([&](int count) { differentiate(sines(count, "s", join)); }), 12);
    }

    void theWorkOfCarryingAxesGrowsWithTheGraph()
    {
        for (const bool isChain : {false, true}) {
            const auto carrying = [&](int count) {
                const auto model = sines(count, "s", "Concat", isChain);
                QCOMPARE(GraphAxes(model->graph, {}).of(model->graph.outputs[0]).at(0).role, AxisRole::Batch);
            };
            QCOMPARE_LT(growthOf(carrying), 12);
        }
    }

    void theGradientOfManyPartsGrowsWithTheirNumber()
    {
        const auto splitting = [&](int count) {
            Model model = *sines(count, "s", "Sum");
            auto& layers = model.graph.layers;
            layers.erase(layers.begin() + 1, layers.end() - 1);
            layers[0].op = "Split";
            layers[0].outputs = layers[1].inputs;
            relink(model.graph);
            differentiate(std::make_shared<Model>(model), count);
        };
        QCOMPARE_LT(growthOf(splitting), 12);
    }

    void aComparisonOfManyOutputsGrowsWithTheirNumber()
    {
        for (const bool isChain : {false, true}) {
            const auto comparing = [&](int count) {
                const auto [ours, theirs] = std::pair(sines(count, "a", {}, isChain), sines(count, "b", {}, isChain));
                const auto found =
                    compare(programOf(ours), feedsOf(*ours), Reference::ofRun(programOf(theirs), feedsOf(*theirs)), {});
                QVERIFY(std::ssize(found.findings) == count && found.culprit() == nullptr);
            };
            QCOMPARE_LT(growthOf(comparing), 12);
        }
    }
};

QTEST_APPLESS_MAIN(GrowthTest)
#include "GrowthTest.moc"
