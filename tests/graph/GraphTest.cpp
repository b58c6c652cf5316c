#include "core/layout/Outline.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

using Names = Sketch::Names;

Names layerNames(const Graph& graph)
{
    Names names;
    for (const auto& layer : graph.layers)
        names.push_back(layer.name);
    return names;
}

/// "x block(conv Add) y".
std::string treeText(const Outline& outline, EntryId group = Outline::root)
{
    std::string text;
    for (const auto id : outline[group].children) {
        text += (text.empty() ? "" : " ") + outline[id].label;
        text += outline[id].kind == Outline::Kind::Group ? "(" + treeText(outline, id) + ")" : "";
    }
    return text;
}

Graph twoBlocks()
{
    return Sketch()
        .input("x")
        .layer("/stage/stage.0/conv/Conv", "Conv", {"x"}, {"stage", "0", "conv"})
        .layer("/stage/stage.0/Relu", "Relu", {"/stage/stage.0/conv/Conv"}, {"stage", "0"})
        .layer("y", "Relu", {"/stage/stage.0/Relu"}, {"stage", "1"})
        .graph({"y"});
}

/// A mask and a stem, and then twelve blocks that each reshape to a shape that they compute.
Graph maskedBlocks()
{
    Sketch sketch;
    sketch.input("x").input("mask", {}, DType::Int64).weight("w", floats({1, 2}, {2}));
    sketch.layer("Cast", "Cast", {"mask"}).layer("Neg", "Neg", {"Cast"});
    sketch.layer("stem/Mul", "Mul", {"x", "w"}, {"stem"}).layer("stem/Relu", "Relu", {"stem/Mul"}, {"stem"});
    std::string last = "stem/Relu";
    for (int block = 0; block < 12; ++block) {
        const Names scope{"blocks", std::to_string(block)};
        const auto add = [&](const std::string& op, const Names& inputs) {
            const auto name = scope[1] + '/' + op;
            sketch.layer(name, op, inputs, scope);
            return name;
        };
        const auto shape = add("Abs", {add("Shape", {last})});
        last = add("Tanh", {add("Relu", {add("Add", {add("Reshape", {last, shape}), "Neg"})})});
    }
    return sketch.layer("Size", "Size", {last}).layer("count", "Abs", {"Size"}).graph({last, "count"});
}

} // namespace

class GraphTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void sortsLayersAndKeepsTheOrderThatCanRun()
    {
        Sketch sketch;
        sketch.input("x").layer("sum", "Add", {"b", "a"}).layer("b", "Neg", {"x"}).layer("a", "Mul", {"x", "x"});
        const auto graph = sketch.graph({"sum"});
        QCOMPARE(layerNames(graph), (Names{"b", "a", "sum"}));
        QCOMPARE(graph.value(graph.findValue("x")).consumers, (std::vector<LayerId>{0, 1}));
        QCOMPARE(graph.value(graph.findValue("sum")).producer, 2);
        QCOMPARE(graph.findLayer("absent"), noLayer);
    }

    void namesEveryLayerUniquely()
    {
        GraphBuilder builder;
        for (const auto* name : {"", "same", "same", "Relu_0"})
            builder.addLayer({.name = name, .op = "Relu"});
        QCOMPARE(layerNames(std::move(builder).finish()), (Names{"Relu_0_", "same", "same_2", "Relu_0"}));
    }

    void anInputWithValuesIsAWeight()
    {
        const auto graph = Sketch().input("w").input("x").input("x").weight("w", floats({1}, {1})).graph({"x"});
        QCOMPARE(graph.inputs, std::vector{graph.findValue("x")});
    }

    void refusesACycleByALayerOnIt()
    {
        Sketch sketch;
        sketch.layer("after", "Neg", {"loop1"}).layer("loop1", "Neg", {"loop2"}).layer("loop2", "Neg", {"loop1"});
        VERIFY_REFUSED(sketch.graph({"after"}), "cycle", "loop");
        VERIFY_REFUSED(Sketch().layer("self", "Neg", {"self"}).graph({"self"}), "cycle", "self");
    }

    void refusesAValueThatIsMadeTwice()
    {
        VERIFY_REFUSED(Sketch().layer("y", "Neg", {"x"}).layer("y", "Abs", {"x"}).graph({"y"}), "both", "tensor y");
    }

    void scopesMakeGroups()
    {
        const auto graph = twoBlocks();
        const Outline outline(graph);
        QCOMPARE(treeText(outline), "x stage(stage.0(conv Relu) stage.1) y");
        QCOMPARE(outline.path(outline.entryOf(0)), "stage.0 / conv");
        const auto& stage = outline[outline[Outline::root].children[1]];
        QCOMPARE(stage.layerCount, 3);
        QCOMPARE(stage.value, graph.findValue("y"));
    }

    void aScopeThatIsLeftAndEnteredAgainIsSplit()
    {
        Sketch sketch;
        sketch.input("x")
            .layer("a", "Neg", {"x"}, {"s"})
            .layer("b", "Neg", {"a"}, {"s"})
            .layer("between", "Neg", {"b"});
        sketch.layer("c", "Neg", {"between"}, {"s"}).layer("d", "Neg", {"c"}, {"s"});
        QCOMPARE(treeText(Outline(sketch.graph({"d"}))), "x s(a b) between s(c d) d");
    }

    void opensGroupsWhileThereIsRoom()
    {
        const Outline outline(twoBlocks());
        const auto conv = outline.entryOf(0);
        const auto shownAs = [&](std::size_t boxes) {
            return outline[visibleEntry(outline, expandUpTo(outline, boxes), conv)].label;
        };
        QCOMPARE(shownAs(3), "stage");
        QCOMPARE(shownAs(4), "stage.0");
        QCOMPARE(shownAs(5), "conv");
    }

    void plumbingIsOneBoxAndNoPartOfAPath()
    {
        const auto graph = maskedBlocks();
        const Outline outline(graph);
        const auto text = treeText(outline);
        QVERIFY2(text.starts_with("x mask shapes and masks(Cast Neg) stem(Mul Relu) "
                                  "blocks(blocks.0(shapes and masks(Shape Abs) Reshape Add Relu Tanh) "),
            text.c_str());
        // What leads to an output is a result, whatever its type.
        QVERIFY2(text.ends_with(")) Size count 11/Tanh count"), text.c_str());
        QCOMPARE(outline.path(outline.entryOf(graph.findLayer("3/Abs"))), "blocks.3 / Abs");
        QCOMPARE(outline.path(outline.entryOf(graph.findLayer("Cast"))), "Cast");
    }

    void aLargeModelOpensOnItsBlocks()
    {
        const auto graph = maskedBlocks();
        const Outline outline(graph);
        const auto shownAs = [&](std::string_view layer, std::size_t boxes) {
            return outline[visibleEntry(outline, expandUpTo(outline, boxes), outline.entryOf(graph.findLayer(layer)))]
                .label;
        };
        QCOMPARE(shownAs("Cast", 64), "shapes and masks");
        QCOMPARE(shownAs("stem/Mul", 64), "stem");
        QCOMPARE(shownAs("3/Abs", 64), "blocks.3");
        QCOMPARE(shownAs("3/Abs", 90), "shapes and masks");
        QCOMPARE(shownAs("3/Abs", 200), "Abs");
    }

    void largeBlocksOfASeriesStayClosedThoughTheirPartsWouldFit()
    {
        Sketch sketch;
        sketch.input("0");
        for (int i = 0; i < 160; ++i)
            sketch.layer(std::to_string(i + 1), "Neg", {std::to_string(i)},
                {"h", std::to_string(i / 40), i % 40 < 20 ? "attention" : "mlp"});
        const Outline outline(sketch.graph({"160"}));
        QCOMPARE(outline[visibleEntry(outline, expandUpTo(outline, 64), outline.entryOf(0))].label, "h.0");
    }

    void valuesOnlyFlowToLaterEntries()
    {
        for (unsigned seed = 0; seed < 300; ++seed) {
            const auto graph = randomGraph(seed);
            const Outline outline(graph);
            QCOMPARE(outline[Outline::root].layerCount, std::ssize(graph.layers));
            for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
                QCOMPARE(outline[outline.entryOf(id)].layer, id);
                // A group is a run of entries, so this holds for any collapsed groups too.
                for (const auto input : graph.layer(id).inputs)
                    QVERIFY2(outline.sourceOf(input) < outline.entryOf(id), qPrintable(QString::number(seed)));
            }
        }
    }

    void limitsTheDepthOfScopes()
    {
        const auto graph = Sketch().layer("y", "Neg", {"x"}, Names(10'000, "s")).graph({"y"});
        QCOMPARE(graph.layer(0).scope.size(), maximumScopeDepth);
    }
};

QTEST_APPLESS_MAIN(GraphTest)
#include "GraphTest.moc"
