#include "core/backward/BackwardRun.h"
#include "core/backward/GradientPass.h"
#include "core/debug/Inputs.h"
#include "core/formats/Opening.h"
#include "core/plan/Fusion.h"
#include "core/plan/Recorder.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Packed.h"
#include "core/tensor/Random.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

#include <filesystem>

using namespace tensorscope;
using namespace tensorscope::test;

/// The answers are those of the same work done kernel by kernel, which the other tests check.
class PlanTest : public OnEveryBackend {
    Q_OBJECT

    using Tensors = std::vector<Tensor>;
    using Function = std::function<Tensors(const Tensors&)>;
    static constexpr std::size_t room = std::size_t{1} << 30U;

    Tensor normals(const Shape& shape) { return Tensor::from(m_random.normals(shape, DType::Float32), *m_backend); }

    Tensors through(Replayer& replayer, const Function& function, const Tensors& inputs, std::size_t bytes = room)
    {
        const auto work = [&] { return Replayer::Outcome{function(inputs)}; };
        return replayer.run({*m_backend, {}, inputs, bytes}, work).value().tensors;
    }

    /// NaNs need not have the same bits.
    static bool haveSameBits(const Tensors& a, const Tensors& b)
    {
        const auto plain = [](const Tensor& x) {
            return (isFloating(x.dtype()) ? where(unary(UnaryOp::IsNan, x), 12345, x) : x).toData();
        };
        return std::ranges::equal(a, b, {}, plain, plain);
    }

    /// Elementwise kernels of every kind, among views, with results that are read once, twice or not at all.
    static Tensors randomWork(unsigned seed, Tensors values)
    {
        std::mt19937 random(seed);
        const auto pick = [&] {
            return values[values.size() - 1 - random() % (random() % 3 == 0 ? values.size() : 2)];
        };
        for (auto left = 3 + random() % 25; left > 0; --left) {
            const auto [a, b, c] = std::array{pick(), pick(), pick()};
            const auto op = static_cast<UnaryOp>(static_cast<unsigned>(UnaryOp::Floor) + random() % 23);
            const std::array<std::function<Tensor()>, 12> choices{[&, a = a] { return unary(op, a); },
                [&, a = a, b = b] { return binary(static_cast<BinaryOp>(random() % 9), a, b); },
                [a = a, b = b] { return a * b + 0.3; }, [a = a, b = b, c = c] { return multiplyAdd(a, b, c); },
                [a = a, b = b, c = c] { return where(less(a, b), c, a); }, [a = a] { return relu(-a); },
                [a = a, b = b, c = c] { return clip(a, b, c); }, [a = a] { return binary(BinaryOp::Power, a, 2); },
                [a = a] { return transpose(a); }, [a = a] { return reshape(tanh(reshape(a, {-1})), a.shape()); },
                [a = a, b = b] { return a - narrow(b, 2, 1, 1); }, [a = a] { return softmax(a, 1); }};
            values.push_back(choices[random() % choices.size()]());
        }
        return {values.back(), less(pick() + 1, 0.5)};
    }

    Feeds feedsFor(const Graph& graph, std::uint64_t seed) const
    {
        Feeds feeds;
        for (const auto& [id, shape] : completeShapes(graph, {}))
            feeds[id] = Tensor::from(randomInput(graph, id, shape, seed), *m_backend);
        return feeds;
    }

    /// Also on a software device, which takes a tenth of a second or more for each new chain.
    void fuseKernels()
    {
        if (m_backend != m_cpu && !m_fusing)
            m_fusing = makeVulkanBackend({.alwaysFuses = true}, m_cpu);
        m_backend = m_backend == m_cpu ? m_cpu : m_fusing;
    }

    Random m_random{1};
    std::shared_ptr<Backend> m_fusing;

private Q_SLOTS:
    static void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void randomChainsKeepTheirBits()
    {
        fuseKernels();
        for (unsigned seed = 0; seed < (m_backend == m_cpu ? 400 : 40); ++seed) {
            Replayer replayer;
            const auto work = [&](const Tensors& inputs) { return randomWork(seed, inputs); };
            const std::int64_t side = seed % 5 == 0 ? 37 : 3;
            for (int turn = 0; turn < 4; ++turn) {
                const Tensors inputs{normals({2, side, side}), permute(normals({side, side, 2}), {2, 0, 1})};
                QVERIFY2(
                    haveSameBits(through(replayer, work, inputs), work(inputs)), qPrintable(QString::number(seed)));
            }
            QCOMPARE(replayer.replays(), 2);
        }
    }

    void aNormalisationASumAndAReluAreOneKernel()
    {
        const Tensors inputs{normals({1, 4, 5, 5}), normals({1, 4, 5, 5})};
        const auto [variance, bias] = std::pair(abs(normals({4, 1, 1})), normals({4, 1, 1}));
        plan::Recorder recorder(*m_backend, inputs, room, true);
        auto trace =
            recorder.finish(std::array{relu(multiplyAdd(inputs[0], 1 / sqrt(variance), bias) + inputs[1])}).value();
        QCOMPARE(trace.steps.size(), 3U);
        plan::fuse(trace);
        QCOMPARE(trace.steps.size(), 1U);
    }

    void whatRepeatsIsComputedOnce()
    {
        const auto work = [](const Tensors& x) {
            const auto scaled = [&](double factor, std::int64_t axis) { return sum(x[0] * factor, {axis}); };
            return Tensors{scaled(2, 0), scaled(2, 0), scaled(2, 1), scaled(3, 0), transpose(x[0]) * 2};
        };
        Replayer replayer;
        for (int turn = 0; turn < 4; ++turn) {
            const Tensors inputs{normals({5, 5})};
            QVERIFY(haveSameBits(through(replayer, work, inputs), work(inputs)));
        }
        QCOMPARE(replayer.latestPlan()->unfusedKernels(), 9U);
        QCOMPARE(replayer.latestPlan()->kernels(), 6U);
    }

    static void epiloguesKeepTheirBits_data()
    {
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<std::size_t>("kernel");
        auto row = [kernel = std::size_t{0}](
                       const char* name, const Shape& shape) mutable { QTest::newRow(name) << shape << kernel++; };
        row("a tiled product", {3, 45, 70});
        row("a product in chunks", {2, 3, 4100});
        row("a vector's product", {1, 1, 300});
        row("a pointwise convolution", {2, 24, 13, 13});
        row("a convolution", {1, 32, 9, 10});
        row("a depthwise convolution", {2, 20, 9, 17});
        row("a softmax", {2, 5, 300});
        row("a normalisation", {3, 2, 2500});
        row("a concatenation", {9, 3, 20});
        row("a few rows times blocks", {1, 2, 64});
        row("many rows times blocks", {1, 19, 64});
    }

    void epiloguesKeepTheirBits()
    {
        QFETCH(const Shape, shape);
        QFETCH(const std::size_t, kernel);
        fuseKernels();
        const auto matrix = normals({shape.back(), 38});
        const auto filters = normals({kernel == 5 ? 20 : 40, kernel == 5 ? 1 : shape[1], 3, 3});
        const auto halves = m_random.normals({38, 64}, DType::Float16);
        const auto blocks =
            packedWeight({BlockType::F16, Tensor::from(Data(DType::UInt8, {38, 128}, halves.storage()), *m_backend)});
        const auto head = [&](const Tensor& x) {
            if (kernel >= 9)
                return matmul(x, transpose(blocks));
            if (kernel >= 6)
                return kernel == 6 ? softmax(x, 2)
                    : kernel == 7  ? normalize(x, 2, 1e-5)
                                   : concat({x, narrow(x, 1, 1, 2)}, 1);
            if (kernel >= 4)
                return conv(x, filters, {}, {.padBefore = {1, 1}, .padAfter = {1, 1}}, kernel == 5 ? 20 : 1);
            return kernel == 3 ? conv(x, narrow(narrow(filters, 2, 0, 1), 3, 0, 1), {}, {}) : matmul(x, matrix);
        };
        // The residual lies as the kernel's result does.
        const auto residual = head(normals(shape));
        const auto byChannel = narrow(narrow(residual, 0, 0, 1), 2, 0, 1) * 1;
        for (const bool transposes : {false, true}) {
            const auto work = [&](const Tensors& x) {
                const auto y = multiplyAdd(head(x[0]), 0.7, byChannel);
                const auto z = y * sigmoid(y) + residual;
                return Tensors{transposes ? contiguous(transpose(z, 1, -1)) : z};
            };
            const Tensors first{normals(shape)};
            {
                plan::Recorder recorder(*m_backend, first, room, true);
                auto trace = recorder.finish(work(first)).value();
                plan::fuse(trace);
                QCOMPARE(trace.steps.size(), 1U);
            }
            Replayer replayer;
            for (int turn = 0; turn < 3; ++turn) {
                const Tensors inputs{normals(shape)};
                QVERIFY(haveSameBits(through(replayer, work, inputs), work(inputs)));
            }
            QCOMPARE(replayer.replays(), 1);
        }
    }

    void resultsThatAreStillHeldStayAsTheyWere()
    {
        const auto work = [](const Tensors& x) { return Tensors{exp(x[0]) + 1, x[0], matmul(x[0], x[0])}; };
        for (const auto bytes : {room, std::size_t{64}}) {
            Replayer replayer;
            std::vector<std::pair<Tensors, Tensors>> all;
            for (int turn = 0; turn < 9; ++turn) {
                const Tensors inputs{normals({6, 6})};
                all.emplace_back(inputs, through(replayer, work, inputs, bytes));
                if (turn % 3 == 2)
                    all.pop_back();
            }
            QCOMPARE(replayer.replays(), 7);
            for (const auto& [inputs, outputs] : all)
                QVERIFY(haveSameBits(outputs, work(inputs)));
        }
    }

    void workThatGoesByValuesIsNeverReplayed()
    {
        Replayer replayer;
        const auto work = [](const Tensors& x) { return Tensors{(x[0] * 2).toData().at(0) > 0 ? x[0] + 1 : x[0] - 1}; };
        for (const float value : {1.F, 2.F, -3.F, 4.F}) {
            const auto result = through(replayer, work, {Tensor::from(floats({value}, {1}), *m_backend)});
            QCOMPARE(result[0].toData().at(0), value + (value > 0 ? 1.0 : -1.0));
        }
        QCOMPARE(replayer.replays(), 0);
    }

    void oneTensorAsTwoInputsIsNotTakenForBoth()
    {
        Replayer replayer;
        const auto work = [](const Tensors& x) { return Tensors{x[0] - x[1]}; };
        const auto x = normals({3});
        for (const auto& inputs : {Tensors{x, x}, Tensors{x, x}, Tensors{x, normals({3})}})
            QVERIFY(haveSameBits(through(replayer, work, inputs), work(inputs)));
    }

    void aReplayWritesIntoItsCache()
    {
        Replayer replayer;
        auto cache = contiguous(full({2, 5}, 0, DType::Float32, *m_backend));
        const auto work = [&](const Tensors& x) { return Tensors{sum(cache = overwrite(cache, x[0], 1, x[1]), {1})}; };
        const auto write = [&](std::int64_t place) {
            const auto value = static_cast<float>(place);
            return through(replayer, work,
                {Tensor::from(floats({value, 1}, {2, 1}), *m_backend),
                    Tensor::from(Data::of(std::vector{place}), *m_backend)})[0]
                .toData();
        };
        for (const std::int64_t place : {4, 1, 2})
            write(place);
        QCOMPARE(write(3).toDoubles(), (std::vector<double>{10, 4}));
        QCOMPARE(cache.toData().toDoubles(), (std::vector<double>{0, 1, 2, 3, 4, 0, 1, 1, 1, 1}));
        QCOMPARE(replayer.replays(), 2);
        QVERIFY_THROWS_EXCEPTION(Error, write(5));
    }

    void aBadIndexIsBlamedOnItsLayerInAReplayToo()
    {
        const auto model = Sketch()
                               .input("ids", {{2}}, DType::Int64)
                               .weight("table", m_random.normals({100, 3}, DType::Float32))
                               .layer("rows", "Gather", {"table", "ids"})
                               .layer("y", "HardSigmoid", {"rows"})
                               .model({"y"});
        const auto program = std::make_shared<Program>(model, standardOperators(), m_backend);
        const auto failuresFor = [&](std::int64_t id) {
            Run run(program, {{model->graph.inputs[0], Tensor::from(Data::of(std::vector{id, id}), *m_backend)}});
            run.finish();
            return run.record().failures;
        };
        // The second run is the one that is recorded.
        QVERIFY(failuresFor(0).empty());
        QVERIFY(failuresFor(100).at(0).message.starts_with("rows (Gather)"));
        for (const auto id : {1, 2, 3})
            QVERIFY(failuresFor(id).empty());
        QVERIFY(program->replayer().replays() > 0);
        QVERIFY(failuresFor(100).at(0).message.starts_with("rows (Gather)"));
        QVERIFY(failuresFor(4).empty());
    }

    static void samplesGiveTheSameBitsHoweverTheyRun_data()
    {
        QTest::addColumn<QString>("file");
        for (const auto& entry : std::filesystem::directory_iterator(sourceFile("resources/samples"))) {
            if (entry.path().extension() == ".onnx" || entry.path().extension() == ".gguf")
                QTest::newRow(entry.path().filename().c_str()) << entry.path().c_str();
        }
    }

    void samplesGiveTheSameBitsHoweverTheyRun()
    {
        QFETCH(QString, file);
        const auto model = openModelFile(file.toStdString()).model;
        const auto& graph = model->graph;
        const auto program = std::make_shared<Program>(model, standardOperators(), m_backend);
        const auto objective = sumOf(graph, graph.outputs[0], false);
        std::optional<GradientPass> gradients;
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            const auto feeds = feedsFor(graph, seed);
            Run stepped(program, feeds, RunOptions::inspect());
            while (!stepped.finished())
                stepped.step();
            QVERIFY(Run(program, feeds).outputs() == stepped.outputs());

            Run inspected(program, feeds, RunOptions::inspect());
            inspected.finish();
            const auto [got, wanted] = std::pair(inspected.record(), stepped.record());
            for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
                QVERIFY(got.values[id].type == wanted.values[id].type);
                if (wanted.values[id].type) {
                    QVERIFY(inspected.tensor(id).toData() == stepped.tensor(id).toData());
                    QCOMPARE(got.values[id].statistics.value().mean, wanted.values[id].statistics.value().mean);
                }
            }
            for (std::size_t id = 0; id < graph.layers.size(); ++id) {
                QCOMPARE(got.layers[id].flops, wanted.layers[id].flops);
                QVERIFY(got.layers[id].flops < 1e4 || got.layers[id].milliseconds > 0);
            }

            BackwardRun pass(stepped, objective);
            pass.finish();
            Tensors expected;
            for (const auto id : pass.sources())
                expected.push_back(pass.gradient(id));
            if (!gradients)
                gradients.emplace(program, objective, pass.sources());
            QVERIFY(haveSameBits(gradients->run(feeds).gradients, expected));
        }
        QCOMPARE(program->replayer().replays(), 4);
    }
};

QTEST_GUILESS_MAIN(PlanTest)
#include "PlanTest.moc"
