#include "core/inspect/Quantisation.h"
#include "core/cpu/CpuBackend.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

/// The names of a value's scales and zero point, and their axis.
std::string sourcesOf(const Graph& graph, std::string_view value)
{
    const auto found = findQuantisation(graph, graph.findValue(value));
    if (!found)
        return "none";
    std::string text;
    for (const auto id : {found->scale, found->secondScale, found->zeroPoint})
        text += id == noValue ? "" : graph.value(id).name + " ";
    return text + (found->axis ? std::to_string(*found->axis) : "?");
}

Sketch withInputs(const Sketch::Names& names)
{
    Sketch sketch;
    for (const auto& name : names)
        sketch.input(name);
    return sketch;
}

} // namespace

class QuantisationTest : public QObject {
    Q_OBJECT

    std::shared_ptr<Backend> m_cpu = makeCpuBackend();

private Q_SLOTS:
    void findsScalesThroughLayersThatKeepThem()
    {
        const auto graph = withInputs({"x", "xs", "xz", "w", "ws", "wz", "ys", "yz", "b", "table", "ids", "ts"})
                               .layer("conv", "QLinearConv", {"x", "xs", "xz", "w", "ws", "wz", "ys", "yz", "b"})
                               .layer("pooled", "MaxPool", {"conv"})
                               .layer("doubled", "Add", {"pooled", "pooled"})
                               .layer("rows", "Gather", {"table", "ids"})
                               .layer("real", "DequantizeLinear", {"rows", "ts"})
                               .graph({"doubled", "real"});
        QCOMPARE(sourcesOf(graph, "w"), "ws wz 0");
        QCOMPARE(sourcesOf(graph, "b"), "ws xs 0");
        QCOMPARE(sourcesOf(graph, "pooled"), "ys yz ?");
        QCOMPARE(sourcesOf(graph, "table"), "ts ?");
        for (const auto* plain : {"doubled", "ids", "wz", "real"})
            QCOMPARE(sourcesOf(graph, plain), "none");
    }

    void findsTheScalesThatFollowAnIntegerProduct()
    {
        const auto graph = withInputs({"a", "as", "az", "w", "wz"})
                               .weight("ws", floats({0.5}, {}))
                               .layer("sums", "MatMulInteger", {"a", "w", "az", "wz"})
                               .layer("floating", "Cast", {"sums"})
                               .layer("both", "Mul", {"as", "ws"})
                               .layer("y", "Mul", {"floating", "both"})
                               .graph({"y"});
        QCOMPARE(sourcesOf(graph, "w"), "ws wz -1");
        QCOMPARE(sourcesOf(graph, "sums"), "both -1");
    }

    void anEndThatIsTheZeroPointDoesNotSaturate()
    {
        const auto integers = Tensor::from(Data::of<std::uint8_t>({0, 0, 255, 0, 7, 255}, {2, 3}), *m_cpu);
        const std::vector parameters{floats({0.5, 2}, {2}), Data::of<std::uint8_t>({0, 5})};
        const auto tensorOf = [&](ValueId id) { return Tensor::from(parameters[id], *m_cpu); };
        const auto values = readQuantised(integers, {.scale = 0, .zeroPoint = 1, .axis = 0}, tensorOf);
        QVERIFY(values);
        VERIFY_NO(difference(values->real().toData(), floats({0, 0, 127.5, -10, 4, 500}, {2, 3})));
        QCOMPARE(values->saturated, 3);
        QVERIFY(!readQuantised(integers, {.scale = 0, .zeroPoint = 1, .axis = 1}, tensorOf));
        QVERIFY(!readQuantised(integers, {.scale = 0, .zeroPoint = 1}, tensorOf));
    }
};

QTEST_APPLESS_MAIN(QuantisationTest)
#include "QuantisationTest.moc"
