#include "core/debug/Inputs.h"
#include "core/inspect/Planes.h"
#include "core/inspect/Prediction.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

#include <numeric>

using namespace tensorscope;
using namespace tensorscope::test;

/// What goes into a run, and how what comes out is read.
class ValuesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsShapesAsPeopleWriteThem()
    {
        for (const auto* text : {"1x3x224", "1×3×224", "(1, 3, 224)", "[1,3,224]", "1 X 3 X 224"})
            QCOMPARE(parseShape(text), (Shape{1, 3, 224}));
        QCOMPARE(parseShape("scalar"), Shape());
        for (const auto* text : {"1x-3", "batchx3", "1.5", "99999999999999999999"})
            VERIFY_REFUSED(parseShape(text), text, "not a shape");
    }

    void conformsAnArrayToItsInput()
    {
        const Value ids{.name = "ids", .dtype = DType::Int64, .shape = {{{-1, "batch"}, {2}}}};
        VERIFY_NO(difference(conform(Data::of<double>({4, 5}), ids), Data::of<std::int64_t>({4, 5}, {1, 2})));
        VERIFY_REFUSED(conform(Data::of<double>({4, 5.5}), ids), "ids", "int64", "5.5");
        VERIFY_REFUSED(conform(Data::of<double>({4, 5, 6}), ids), "ids", "batch×2", "got 3");
        const Value image{.name = "image", .shape = {{{1}, {3}, {8}, {8}}}};
        VERIFY_REFUSED(checkShape(image, {1, 8, 8, 3}), "1×3×8×8", "1×8×8×3", "channels first");
    }

    void dynamicAxesOfOneNameAgree()
    {
        const std::vector<Dimension> tokens{{-1, "batch"}, {-1, "sequence"}};
        const auto graph =
            Sketch().input("ids", tokens).input("mask", tokens).input("image", {{}, {}, {}, {}}).graph({});
        QCOMPARE(completeShapes(graph, {}), (InputShapes{{0, {1, 16}}, {1, {1, 16}}, {2, {1, 3, 224, 224}}}));
        QCOMPARE(completeShapes(graph, {{0, {2, 7}}}).at(1), (Shape{2, 7}));
    }

    void randomInputsSuitTheirUse()
    {
        Sketch sketch;
        sketch.input("x").input("ids", {}, DType::Int64).input("attention_mask", {}, DType::Int64);
        const auto graph =
            sketch.weight("table", floats({1, 2, 3}, {3})).layer("y", "Gather", {"table", "ids"}).graph({});
        constexpr int count = 10'000;
        const auto values = [&](ValueId id, int seed) { return randomInput(graph, id, {count}, seed).toDoubles(); };
        const auto x = values(0, 0);
        QVERIFY(x == values(0, 0) && x != values(0, 1));
        QVERIFY(std::abs(std::accumulate(x.begin(), x.end(), 0.0) / count) < 0.04);
        QVERIFY(std::abs(std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / count - 1) < 0.06);
        QCOMPARE(std::ranges::min(values(1, 0)), 0);
        QCOMPARE(std::ranges::max(values(1, 0)), 2);
        QCOMPARE(values(2, 0), std::vector(count, 1.0));
    }

    void guessesTheAxesOfAPicture()
    {
        const auto roles = [](const Shape& shape) {
            const auto axes = guessAxes(shape);
            return std::vector{axes.series, axes.rows, axes.columns};
        };
        QCOMPARE(roles({1, 64, 56, 56}), (std::vector{1, 2, 3}));
        QCOMPARE(roles({1, 56, 56, 64}), (std::vector{3, 1, 2}));
        QCOMPARE(roles({1, 197, 768}), (std::vector{-1, 1, 2}));
        QCOMPARE(roles({1, 512, 1, 1}), (std::vector{-1, -1, 1}));
        QCOMPARE(roles({}), (std::vector{-1, -1, -1}));
    }

    void planesAddressTheirArray()
    {
        std::vector<float> values(24);
        std::iota(values.begin(), values.end(), 0);

        const Planes planes(
            floats(values, {2, 2, 3, 2}), {.series = 3, .rows = 1, .columns = 2, .fixed = {1, 0, 0, 0}});
        QCOMPARE(planes.indexOf(planes.position(1, 0, 2)), (Shape{1, 0, 2, 1}));

        const Planes line(floats(values, {24}), guessAxes({24}));
        QCOMPARE((Shape{line.rows(), line.columns(), line.position(0, 2, 1)}), (Shape{3, 8, 17}));
    }

    void ranksClassesByProbability()
    {
        const auto fromLogits = topClasses(floats({0, std::log(3.0F), -INFINITY, 9, 9, 9}, {2, 3}), 2);
        QCOMPARE(fromLogits.size(), 2U);
        QCOMPARE(fromLogits[0].index, 1);
        QVERIFY(std::abs(fromLogits[0].probability - 0.75) < 1e-6);
        QCOMPARE(topClasses(floats({0.125, 0.875}, {2}), 5)[0].probability, 0.875);
        QCOMPARE(topClasses(floats({0.75, 0.875}, {2}), 5, Activation::Sigmoid)[1].probability, 0.75);
        QVERIFY(topClasses(floats({1, NAN}, {1, 2}), 5).empty());
    }
};

QTEST_APPLESS_MAIN(ValuesTest)
#include "ValuesTest.moc"
