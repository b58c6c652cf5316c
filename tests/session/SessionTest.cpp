#include "core/session/Session.h"
#include "core/cpu/CpuBackend.h"
#include "core/formats/Npy.h"
#include "core/formats/Opening.h"
#include "core/formats/Safetensors.h"
#include "core/formats/Text.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "tests/support/Checks.h"
#include "tests/support/MockHelper.h"
#include "tests/support/Sketch.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

auto figuresOf(const Facts& facts)
{
    const auto norm = facts.gradientNorm.value_or(-1);
    return std::tuple(facts.milliseconds, facts.flops, facts.activationBytes, facts.layersDone, facts.fails,
        facts.hasNan, facts.hasInfinity, facts.startsNonFinite, facts.backwardMilliseconds, facts.stepsTaken,
        std::isnan(norm) ? -2 : norm, facts.startsNonFiniteGradient);
}

} // namespace

class SessionTest : public QObject {
    Q_OBJECT

    const Scratch m_folder;

    std::filesystem::path saved(const std::string& name, Graph graph) const
    {
        writeOnnx(m_folder / name, {.vocabularies = {{"onnx", 21}}, .graph = std::move(graph)});
        return m_folder / name;
    }

private Q_SLOTS:
    void aModelOpensByItsPathWhateverItsFormatOrName()
    {
        const std::vector<NamedArray> arrays{{"w", floats({1}, {1})}};
        writeSafetensors(m_folder / "a.onnx", arrays);
        writeNpz(m_folder / "b.json", arrays);
        QCOMPARE(openModelFile(m_folder / "a.onnx").model->format->name, "safetensors");
        QCOMPARE(openModelFile(m_folder / "b.json").model->format->name, "npz");
        QCOMPARE(openModelFile(saved("c.npz", chain(1))).model->format->name, "onnx");
    }

    void whatTheProgramDoesNotOfferIsRefusedByName()
    {
        Session session;
        VERIFY_REFUSED(session.runForward(), "no model");
        session.open(
            {sourceFile("resources/samples/fashion-cnn.onnx"), {sourceFile("resources/samples/pictures/boot.png")}});
        VERIFY_REFUSED(session.runForward(), "boot.png", "cannot decode pictures");
        VERIFY_REFUSED(session.setDevice("vulkan"), "vulkan", "only the CPU");
        VERIFY_REFUSED(session.setBreakpoint("nowhere"), "fashion-cnn.onnx", "nowhere");
        VERIFY_REFUSED(session.open({mockTorchScript(m_folder, "net")}), "net.pt", "Python");
    }

    void aWorkspaceOfVersionOneFindsItsPlacesInAPyTorchFile()
    {
        std::filesystem::copy(sourceFile("tests/data/pytorch/exported.pt2"), m_folder / "net.pt2");
        // As the conversion to ONNX had them.
        const auto opened = openWithWorkspace({m_folder.write("old.tensorscope", R"({
            "format": "tensorscope-workspace", "version": 1, "model": "net.pt2",
            "breakpoints": ["/norm/LayerNormalization", "/Softmax"], "view": {"selection": "/spread/Sqrt_1"},
            "watches": [{"tensor": "view", "cell": null}],
            "changes": [{"kind": "attribute", "target": "/norm/LayerNormalization", "attribute": "epsilon", "value": "0.5"}]})")});
        QVERIFY(opened.misfits.empty());
        const auto& workspace = *opened.workspace;
        QCOMPARE(workspace.view.breakpoints,
            (decltype(workspace.view.breakpoints){"/norm/layer_norm", "/scaled_dot_product_attention"}));
        QCOMPARE(workspace.view.selection, "/spread/sqrt_1");
        QCOMPARE(workspace.pins.at(0).tensor, "flatten");
        QCOMPARE(workspace.changes.at(0).attribute, "eps");
    }

    void aSavedViewFindsAModuleHoweverItsPathWasDivided()
    {
        const auto model = Sketch()
                               .input("x")
                               .layer("a", "Neg", {"x"}, {"net", "h", "0"})
                               .layer("b", "Neg", {"a"}, {"net", "h", "0"})
                               .layer("c", "Neg", {"b"}, {"net", "h", "1"})
                               .model({"c"});
        const Analysis analysis{model, std::make_shared<Outline>(model->graph)};
        const auto block = (*analysis.outline)[analysis.outline->entryOf(0)].parent;
        const auto view = resolveView(analysis, {.selection = "net / h.0", .breakpoints = {"net.h.0 #2", "net / h.7"}});
        QCOMPARE(view.selection, block);
        QCOMPARE(view.breakpoints.entries, std::set{block});
        QCOMPARE(view.misfits.size(), 1U);
    }

    void changesAndComparisonsLoadNoWeightAgain()
    {
        int loads = 0;
        auto graph = Sketch()
                         .input("x", {{2}})
                         .weight("w", floats({3, 4}, {2}))
                         .layer("a", "Mul", {"x", "w"})
                         .layer("y", "Neg", {"a"})
                         .graph({"y"});
        graph.values[graph.findValue("w")].constant->load = [&] { return ++loads, floats({3, 4}, {2}); };
        const auto model = std::make_shared<const Model>(Model{.graph = graph});
        auto cpu = makeCpuBackend(1);
        Session session({.openDevice = [&](std::string_view, Precision) { return cpu; }});
        session.setUp({std::make_shared<const Analysis>(Analyser{standardOperators(), cpu}(model))});
        loads = 0;

        session.setChanges({{.kind = Change::Kind::Zero, .target = "a", .shape = {2}, .region = {Change::all}}});
        session.runForward();
        QCOMPARE(session.unchangedOutputs()->size(), 1U);
        QVERIFY(session.compare("cpu").comparison.culprit() == nullptr);
        session.setChanges({});
        session.runForward();
        QCOMPARE(loads, 1);

        session.setUp({});
        session.forgetKeptRun();
        QCOMPARE(cpu->liveBytes(), 0U);
    }

    void problemsDoNotOutliveTheirModel()
    {
        const auto saturated = Sketch()
                                   .input("x", {{8}})
                                   .weight("gain", floats({1e6}, {1}))
                                   .layer("large", "Mul", {"x", "gain"})
                                   .layer("y", "Tanh", {"large"})
                                   .graph({"y"});
        // Each value of that model has an id that is an input's here.
        Sketch healthy;
        for (const auto* name : {"a", "b", "c", "d"})
            healthy.input(name, {{8}});
        healthy.layer("y", "Sum", {"a", "b", "c", "d"});

        Session session;
        session.open({saved("saturated.onnx", saturated)});
        session.runForward();
        QCOMPARE(std::ranges::count(session.problems(), Problem::Kind::Saturation, &Problem::kind), 1);
        session.open({saved("healthy.onnx", healthy.graph({"y"}))});
        session.runForward();
        QCOMPARE(session.problems().size(), 0U);
    }

    void aDumpGivesTheInputsThatHaveNoValues()
    {
        const auto model =
            saved("neg.onnx", Sketch().input("x", {{1}, {2}, {1}, {3}}).layer("y", "Neg", {"x"}).graph({"y"}));
        writeNpz(m_folder / "dump.npz",
            std::vector<NamedArray>{{"input", floats({1, 2, 3, 4, 5, 6}, {1, 1, 3, 2})},
                {"y", floats({-1, -3, -5, -2, -4, -6}, {1, 2, 1, 3})}});
        writeNpz(m_folder / "bare.npz", std::vector<NamedArray>{{"y", floats({1}, {1})}});
        Session session;
        session.open({model});
        VERIFY_REFUSED(session.compare(m_folder / "bare.npz"), "bare.npz", "does not hold the inputs");
        QCOMPARE(session.compare(m_folder / "dump.npz").comparison.findings.at(0).total.maxAbsolute, 0);

        session.saveWorkspace(m_folder / "dump.tensorscope");
        session.open({m_folder / "dump.tensorscope"});
        VERIFY_NO(difference(session.setup().inputs->begin()->second.data, floats({1, 3, 5, 2, 4, 6}, {1, 2, 1, 3})));
    }

    void anUnnamedArrayGoesToTheOneOutputThatItFits()
    {
        Sketch sketch;
        sketch.input("x", {{2}}).layer("a", "Neg", {"x"}).layer("b", "Abs", {"x"}).layer("sum", "ReduceSum", {"x"});
        writeNpy(m_folder / "one.npy", floats({1}, {1}));
        writeNpy(m_folder / "two.npy", floats({1, 1}, {2}));
        Session session;
        session.open({saved("three.onnx", sketch.graph({"a", "b", "sum"}))});
        const auto& graph = session.model().graph;
        QCOMPARE(session.objectiveOf({.expected = m_folder / "one.npy"}).terms.at(0).value, graph.findValue("sum"));
        VERIFY_REFUSED(session.objectiveOf({.expected = m_folder / "two.npy"}), "two.npy", "several");
        QCOMPARE(
            session.objectiveOf({.seeds = {m_folder / "two.npy"}, .tensor = graph.findValue("b")}).terms.at(0).value,
            graph.findValue("b"));
    }

    /// Each snapshot is built on the last, and must come to what is worked out afresh.
    static void snapshotsFollowAnyWalk()
    {
        for (const std::string sample : {"transformer", "broken"}) {
            Session session;
            session.open({sourceFile("resources/samples/fashion-" + sample + ".onnx"),
                {sourceFile("tests/data/samples/boot.npy")}});
            std::mt19937 random(1);
            for (int move = 0; move < 300; ++move) {
                if (move == 150)
                    session.startBackward();
                random() % 4 == 0 ? session.stepBack() : session.step();
                const auto now = session.snapshot();
                const auto fresh = gatherFacts(session.analysis(), &now.record, now.backprop.get());
                QVERIFY2(
                    std::ranges::equal(now.facts, fresh, {}, figuresOf, figuresOf), qPrintable(QString::number(move)));
                const auto tensorOf = [&](ValueId id) { return session.tensor(id); };
                if (!now.backprop)
                    QVERIFY(std::ranges::equal(session.problems(), problemsOf(session.model(), now.record, tensorOf),
                        {}, &Problem::value, &Problem::value));
                for (ValueId id = 0; id < std::ssize(now.tensors); ++id)
                    QVERIFY(now.tensors[id].buffer() == session.forward().keptTensor(id).buffer());
            }
        }
    }

    void aStepLeavesMostOfASnapshotShared()
    {
        Session session;
        session.open({saved("long.onnx", chain(5000))});
        session.runAgainUpTo(2500);
        const auto before = session.snapshot();
        session.step();
        const auto after = session.snapshot();
        QCOMPARE(before.record.layers[2500].state, LayerState::Pending);
        QCOMPARE(after.record.layers[2500].state, LayerState::Done);
        QVERIFY(after.record.values.changedSince(before.record.values).size() < 200);
        QVERIFY(after.tensors.changedSince(before.tensors).size() < 200);
        QVERIFY(after.facts.changedSince(before.facts).size() < 400);
    }

    void problemsOfEarlierStepsStay()
    {
        Sketch sketch;
        sketch.input("x", {{8}})
            .weight("big", floats({1e9}, {1}))
            .layer("wide", "Mul", {"x", "big"})
            .layer("0", "Tanh", {"wide"});
        for (int i = 1; i < 200; ++i)
            sketch.layer(std::to_string(i), "Neg", {std::to_string(i - 1)});
        Session session;
        session.open({saved("flat.onnx", sketch.graph({"199"}))});
        for (int step = 0; step < 201; ++step) {
            session.step();
            QCOMPARE(
                std::ranges::count(session.problems(), Problem::Kind::Saturation, &Problem::kind), step > 0 ? 1 : 0);
        }
    }

    static void textOpensInEachEncodingOfTheManual()
    {
        using namespace std::string_view_literals;
        const auto decoded = [](std::string_view bytes) { return decodeText(std::as_bytes(std::span(bytes))); };
        for (const auto bytes : {"’é€"sv, "\xEF\xBB\xBF’é€"sv, "\x92\xE9\x80"sv, "\xFF\xFE\x19\x20\xE9\0\xAC\x20"sv,
                 "\xFE\xFF\x20\x19\0\xE9\x20\xAC"sv})
            QCOMPARE(decoded(bytes), "’é€");
        QCOMPARE(decoded(""), "");
        QCOMPARE(decoded("naïve\ntench"), "naïve\ntench");
        QCOMPARE(decoded("\xFF\xFEz\0y"sv), "z\uFFFD");
    }
};

QTEST_APPLESS_MAIN(SessionTest)
#include "SessionTest.moc"
