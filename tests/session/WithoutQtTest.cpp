// A whole debugging session in a program that links the library alone. The answers are worked out by hand.

#include "core/formats/Npy.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "core/session/Session.h"
#include "tests/support/Sketch.h"

#include <source_location>

using namespace tensorscope;

namespace {

void expect(bool isTrue, std::source_location place = std::source_location::current())
{
    if (!isTrue)
        fail("the check on line {} fails", place.line());
}

bool holds(const Tensor& tensor, const std::vector<double>& values)
{
    return tensor && tensor.toData().toDoubles() == values;
}

/// y = relu(x × w) × v, with the first two layers in a group.
void writeModel(const std::filesystem::path& file)
{
    test::Sketch sketch;
    sketch.input("x", {{2}}).weight("w", Data::of<float>({3, 4})).weight("v", Data::of<float>({2, 5}));
    sketch.layer("/block/Mul", "Mul", {"x", "w"}, {"block"})
        .layer("/block/Relu", "Relu", {"/block/Mul"}, {"block"})
        .layer("y", "Mul", {"/block/Relu", "v"});
    writeOnnx(file, {.vocabularies = {{"onnx", 21}}, .graph = sketch.graph({"y"})});
}

void stepBothWays(Session& session)
{
    const auto id = [&](const char* name) { return session.model().graph.findValue(name); };
    session.setBreakpoint("y");
    session.runForward();
    expect(session.forward().next() == session.model().graph.findLayer("y"));
    expect(holds(session.tensor(id("/block/Relu")), {3, 0}) && !session.forward().canGive(id("y")));

    session.stepBack();
    expect(!session.forward().canGive(id("/block/Relu")) && holds(session.tensor(id("/block/Mul")), {3, -8}));
    session.step();
    session.step();
    expect(session.forward().finished() && holds(session.tensor(id("y")), {6, 0}));

    session.differentiate({.cells = "y[0]"});
    expect(holds(session.backward().gradient(id("v")), {3, 0}) && !session.backward().sumSoFar(id("x")));
    session.runBackward();
    expect(holds(session.backward().gradient(id("x")), {6, 0}) && holds(session.backward().gradient(id("w")), {2, 0}));
    expect(session.checkGradient(id("x"), 0).verdict == Slope::Verdict::Agrees);

    // A collapsed group is one step.
    session.stepBack(Expansion(session.setup().outline().size()));
    expect(session.backward().position() == 1);
}

void debug(const std::filesystem::path& folder)
{
    writeModel(folder / "model.onnx");
    writeNpy(folder / "x.npy", Data::of<float>({1, -2}));
    Session session;
    session.open({folder / "model.onnx", {folder / "x.npy"}});
    stepBothWays(session);

    session.setChanges(
        {{.kind = Change::Kind::Scale, .target = "v", .shape = {2}, .region = {Change::all}, .number = 10}});
    session.runAgainUpTo(noLayer);
    const auto y = session.model().graph.outputs.front();
    expect(holds(session.tensor(y), {60, 0}) && session.snapshot().takenOver == 2);
    expect(holds(session.unchangedOutputs()->front(), {6, 0}));

    const auto comparison = session.compare(folder / "model.onnx").comparison;
    expect(
        comparison.culprit() != nullptr && session.model().graph.layer(comparison.culprit()->match.layer).name == "y");
    expect(comparison.culprit()->own.maxAbsolute == 54);

    session.saveWorkspace(folder / "work.tensorscope");
    Session later;
    expect(later.open({folder / "work.tensorscope"}).misfits.empty());
    later.runForward();
    expect(later.forward().next() == later.model().graph.findLayer("y"));
    later.runForward();
    expect(holds(later.tensor(y), {60, 0}));
}

} // namespace

int main()
try {
    debug(WorkFolder("the test").path());
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
