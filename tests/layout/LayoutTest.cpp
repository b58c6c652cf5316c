#include "core/layout/Layout.h"
#include "core/layout/SpatialIndex.h"
#include "tests/support/Checks.h"
#include "tests/support/Sketch.h"

#include <algorithm>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

bool overlap(const Rect& a, const Rect& b)
{
    return a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom();
}

bool encloses(const Rect& outer, const Rect& inner)
{
    return outer.contains({inner.x, inner.y}) && outer.contains({inner.right(), inner.bottom()});
}

/// A graph laid out, with the rules that every layout keeps. Each gives what breaks it, or nothing.
struct Drawing {
    Drawing(Graph drawn, const std::function<bool()>& opens)
        : graph(std::move(drawn)), outline(graph), expansion(outline.entries().size())
    {
        std::generate(expansion.begin(), expansion.end(), opens);
        layout = layOut(graph, outline, expansion);
    }

    const Rect& placeOf(EntryId id) const { return layout.places[visibleEntry(outline, expansion, id)]; }

    std::string misplacedBox() const
    {
        auto all = layout.boxes;
        all.insert(all.end(), layout.frames.begin(), layout.frames.end());
        for (const auto& [entry, rect] : all) {
            if (!encloses({0, 0, layout.width, layout.height}, rect) || rect.width <= 0 || rect.height <= 0)
                return outline.path(entry) + " is off the page";
            for (const auto& other : all) {
                if (other.entry < entry
                    && (outline.contains(other.entry, entry) ? !encloses(other.rect, rect) : overlap(other.rect, rect)))
                    return outline.path(entry) + " clashes with " + outline.path(other.entry);
            }
        }
        return {};
    }

    std::string strayLink() const
    {
        for (const auto& link : layout.links) {
            if (link.to.y < link.from.y)
                return graph.value(link.value).name + " goes up";
            for (const auto& box : layout.boxes) {
                if (overlap(link.bounds(), box.rect))
                    return graph.value(link.value).name + " crosses " + outline.path(box.entry);
            }
        }
        return {};
    }

    /// Follows a value's links from the bottom of one box to the top of another.
    bool leads(ValueId value, const Rect& source, const Rect& target) const
    {
        std::vector<Link> links;
        std::ranges::copy_if(layout.links, std::back_inserter(links), [&](const Link& l) { return l.value == value; });
        std::ranges::sort(links, {}, [](const Link& link) { return std::pair(link.from.y, link.to.y); });
        std::vector<Link> reached;
        for (const auto& link : links) {
            const auto joins = [&](const Link& earlier) {
                const bool upright = earlier.from.x == earlier.to.x;
                return earlier.to.x == link.from.x
                    && (upright ? earlier.to.y >= link.from.y : earlier.to.y == link.from.y);
            };
            if (source.contains(link.from) || std::ranges::any_of(reached, joins))
                reached.push_back(link);
        }
        return std::ranges::any_of(reached, [&](const Link& link) { return target.contains(link.to); });
    }

    std::string missingEdge() const
    {
        for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
            for (const auto input : graph.layer(id).inputs) {
                const auto& source = placeOf(outline.sourceOf(input));
                const auto& target = placeOf(outline.entryOf(id));
                if (&source != &target && (source.bottom() >= target.y || !leads(input, source, target)))
                    return graph.value(input).name + " does not lead down to " + graph.layer(id).name;
            }
        }
        return {};
    }

    Graph graph;
    Outline outline;
    Expansion expansion;
    Layout layout;
};

/// Residual blocks that all read one mask, which the first has made. The odd one has another activation.
Graph transformerOf(int blocks, int odd = -1)
{
    Sketch sketch;
    std::string x = "x";
    sketch.input(x).input("padding", {}, DType::Bool).layer("mask", "Not", {"padding"}, {"h", "0", "attention"});
    for (int i = 0; i < blocks; ++i) {
        const auto b = std::to_string(i);
        sketch.layer(b + "scores", "MatMul", {x, x}, {"h", b, "attention"});
        sketch.layer(b + "masked", "Where", {"mask", b + "scores", b + "scores"}, {"h", b, "attention"});
        sketch.layer(b + "shares", "Softmax", {b + "masked"}, {"h", b, "attention"});
        sketch.layer(b + "mixed", "Add", {x, b + "shares"}, {"h", b});
        sketch.layer(b + "up", "Neg", {b + "mixed"}, {"h", b, "mlp"});
        sketch.layer(b + "down", i == odd ? "Tanh" : "Relu", {b + "up"}, {"h", b, "mlp"});
        sketch.layer(b, "Add", {b + "mixed", b + "down"}, {"h", b});
        x = b;
    }
    return sketch.graph({x});
}

bool always()
{
    return true;
}

} // namespace

class LayoutTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void randomGraphsKeepEveryRule()
    {
        for (unsigned seed = 0; seed < 400; ++seed) {
            std::mt19937 random(seed);
            const Drawing drawing(randomGraph(seed), [&] { return seed % 2 == 0 || random() % 3 != 0; });
            for (const auto& fault : {drawing.misplacedBox(), drawing.strayLink(), drawing.missingEdge()})
                QVERIFY2(fault.empty(), fmt::format("seed {}: {}", seed, fault).c_str());
        }
    }

    void aDeepChainIsOneStraightLine()
    {
        const Drawing drawing(chain(50'000), always);
        const auto& boxes = drawing.layout.boxes;
        QCOMPARE(boxes.size(), 50'002U);
        for (std::size_t i = 1; i < boxes.size(); ++i) {
            QCOMPARE(boxes[i].rect.centre().x, boxes[0].rect.centre().x);
            QVERIFY(boxes[i].rect.y > boxes[i - 1].rect.bottom());
        }
    }

    void repeatedBlocksDoNotWalkSideways()
    {
        const auto widthOf = [](int blocks) {
            Sketch sketch;
            std::string x = "x";
            sketch.input(x);
            for (int i = 0; i < blocks; ++i) {
                const auto b = std::to_string(i);
                for (const auto* branch : {"q", "k", "v"})
                    sketch.layer(b + branch, "Neg", {x}, {b, "attention"});
                sketch.layer(b + "mix", "Sum", {b + "q", b + "k", b + "v"}, {b, "attention"});
                sketch.layer(b, "Add", {x, b + "mix"}, {b});
                x = b;
            }
            return Drawing(sketch.graph({x}), always).layout.width;
        };
        QVERIFY(widthOf(50) < 1.2 * widthOf(1));
    }

    void blocksAlikeShareABox()
    {
        const auto graph = transformerOf(12, 7);
        const Outline outline(graph);
        const auto layout = layOut(graph, outline, expandUpTo(outline, comfortableBoxCount), {.foldsAlike = true});
        std::vector<std::string> blocks;
        for (const auto& box : layout.boxes) {
            if (outline.path(box.entry).starts_with("h."))
                blocks.push_back(outline[box.entry].label + " to " + outline[layout.lastInBox[box.entry]].label);
        }
        QCOMPARE(blocks, Sketch::Names({"h.0 to h.6", "h.7 to h.7", "h.8 to h.11"}));
    }

    void blocksThatHoldOneListOfModulesShareABoxToo()
    {
        auto graph = transformerOf(12);
        for (auto& layer : graph.layers)
            layer.scope.insert(layer.scope.begin() + 2, "layer");
        const Outline outline(graph);
        const auto layout = layOut(graph, outline, expandUpTo(outline, comfortableBoxCount), {.foldsAlike = true});
        const auto first =
            std::ranges::find(layout.boxes, "h.0", [&](const Box& box) { return outline[box.entry].label; });
        QVERIFY(first != layout.boxes.end());
        QCOMPARE(outline[layout.lastInBox[first->entry]].label, "h.11");
    }

    void masksAreHiddenUntilAskedFor()
    {
        const auto graph = transformerOf(12);
        const Outline outline(graph);
        const auto drawsTheMask = [&](bool hides) {
            const auto layout =
                layOut(graph, outline, Expansion(outline.entries().size(), true), {.hidesAuxiliary = hides});
            return std::ranges::count(layout.links, graph.findValue("mask"), &Link::value) > 0;
        };
        QVERIFY(drawsTheMask(false) && !drawsTheMask(true));
    }

    void aModulesShapesAndMasksShareABox()
    {
        Sketch sketch;
        sketch.input("0");
        for (int i = 0; i < 24; ++i) {
            const auto [x, next] = std::pair(std::to_string(i), std::to_string(i + 1));
            sketch.layer(x + "shape", "Shape", {x})
                .layer(x + "sizes", "Abs", {x + "shape"})
                .layer(next, "Reshape", {x, x + "sizes"});
        }
        const auto graph = sketch.graph({"24"});
        const Outline outline(graph);
        const auto boxes = [&](bool hides) {
            const auto layout = layOut(graph, outline, Expansion(outline.entries().size()), {.hidesAuxiliary = hides});
            return std::ranges::count_if(
                layout.boxes, [&](const Box& box) { return outline[box.entry].holdsPlumbing; });
        };
        QCOMPARE(boxes(false), 24);
        QCOMPARE(boxes(true), 1);
    }

    void theResidualStreamIsStraight()
    {
        const auto graph = transformerOf(12);
        const Outline outline(graph);
        const auto layout = layOut(graph, outline, Expansion(outline.entries().size(), true), {.hidesAuxiliary = true});
        const auto centreOf = [&](const std::string& name) {
            return layout.places[outline.entryOf(graph.findLayer(name))].centre().x;
        };
        for (int i = 0; i < 12; ++i) {
            const auto block = std::to_string(i);
            QCOMPARE(centreOf(block + "mixed"), centreOf("0"));
            QCOMPARE(centreOf(block), centreOf("0"));
            QVERIFY(centreOf(block + "shares") != centreOf("0"));
        }
    }

    void aModuleIsOneGroupHoweverItsLayersAreInterleaved()
    {
        const auto graph = Sketch()
                               .input("x")
                               .layer("a1", "Neg", {"x"}, {"a"})
                               .layer("b1", "Neg", {"x"}, {"b"})
                               .layer("a2", "Neg", {"a1"}, {"a"})
                               .layer("b2", "Add", {"b1", "a2"}, {"b"})
                               .graph({"b2"});
        const Outline outline(graph);
        QCOMPARE(std::ranges::count(outline.entries(), Outline::Kind::Group, &Outline::Entry::kind), 3);
    }

    void manyLongEdgesBecomeStubs()
    {
        constexpr int half = 2000;
        Sketch sketch;
        sketch.input("0");
        for (int i = 1; i <= 2 * half; ++i)
            sketch.layer(
                std::to_string(i), "Add", {std::to_string(i - 1), std::to_string(std::min(i - 1, 2 * half - i))});
        const Drawing drawing(sketch.graph({std::to_string(2 * half)}), always);
        QVERIFY(std::ranges::any_of(drawing.layout.links, &Link::broken));
        QVERIFY(drawing.layout.links.size() < 20 * drawing.layout.boxes.size());
        VERIFY_NO(drawing.misplacedBox());
    }

    void graphsWithoutLayersAreDrawn()
    {
        QVERIFY(Drawing(Graph(), always).layout.boxes.empty());
        const Drawing through(Sketch().input("x").graph({"x"}), always);
        QCOMPARE(through.layout.boxes.size(), 2U);
        QVERIFY(through.leads(0, through.layout.boxes[0].rect, through.layout.boxes[1].rect));
    }

    void theIndexFindsWhatASearchFinds()
    {
        std::mt19937 random(1);
        const auto upTo = [&](unsigned most) { return static_cast<double>(random() % most); };
        std::vector<Rect> rects(500);
        std::ranges::generate(rects, [&] { return Rect{upTo(2000), upTo(20'000), upTo(300), upTo(3000)}; });
        const SpatialIndex index(rects);
        for (int round = 0; round < 200; ++round) {
            const Rect area{upTo(3000) - 500, upTo(30'000) - 5000, upTo(1000), upTo(4000)};
            std::vector<int> touched;
            for (int i = 0; i < std::ssize(rects); ++i) {
                if (rects[i].touches(area))
                    touched.push_back(i);
            }
            QCOMPARE(index.within(area), touched);
        }
        QVERIFY(SpatialIndex().within({0, 0, 10, 10}).empty());
    }
};

QTEST_APPLESS_MAIN(LayoutTest)
#include "LayoutTest.moc"
