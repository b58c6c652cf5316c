#include "core/formats/onnx/OnnxPatch.h"
#include "core/formats/Format.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Checks.h"
#include "tests/support/OnnxBytes.h"
#include "tests/support/Scratch.h"

#include <sstream>

using namespace tensorscope;
using namespace tensorscope::test;
using namespace tensorscope::test::proto;

namespace {

std::string stored(const std::string& name, const std::vector<float>& values)
{
    return weight(tensor(name, {std::ssize(values)}) + text(9, raw(values)));
}

std::string external(const std::string& name, int offset)
{
    return weight(tensor(name, {1}) + entry(13, "location", "w.bin") + entry(13, "offset", std::to_string(offset))
        + integer(14, 1));
}

Model setOf(const std::vector<NamedArray>& arrays)
{
    return modelOfWeights(asValues(arrays), "set.npz", npzFormat());
}

Data one(float value)
{
    return floats({value}, {1});
}

} // namespace

class OnnxPatchTest : public QObject {
    Q_OBJECT

    std::string patched(const std::string& bytes, const std::vector<NamedArray>& changes, bool isBeside = true) const
    {
        const auto source = std::make_shared<const Source>(m_folder.write("model.onnx", bytes));
        return patchOnnx(source, loadWeights(readOnnx(source), setOf(changes)).model, isBeside);
    }

    Scratch m_folder;
    std::string m_sum = node("Add", {"a", "b"}, "y") + output("y");

private Q_SLOTS:
    void changesOnlyTheValues()
    {
        const auto with = [&](const std::string& a) {
            const auto listed = weight(tensor("b", {1}) + text(4, raw({2})));
            return model(m_sum + text(10, "a note") + weight(tensor("a", {1}) + a + text(12, "its note")) + listed)
                + text(99, "a field from the future") + integer(5, 7);
        };
        QCOMPARE(patched(with(text(4, raw({1}))), {{"a", one(5)}, {"b", one(2)}}), with(text(9, raw({5}))));
    }

    void partsAWeightFromItsAlias()
    {
        const auto merged = model(stored("a", {1}) + node("Identity", {"a"}, "b") + m_sum);
        QCOMPARE(patched(merged, {{"a", one(5)}}), model(stored("a", {5}) + m_sum + stored("b", {1})));
        QCOMPARE(patched(merged, {{"b", one(5)}}), model(stored("a", {1}) + m_sum + stored("b", {5})));
        QCOMPARE(patched(merged, {{"a", one(1)}}), merged);
    }

    void changesAConstantLayer()
    {
        const auto with = [&](float value) {
            const auto values = integer(1, 1) + integer(2, 1) + text(9, raw({value}));
            return model(
                node("Constant", {}, "a", text(5, text(1, "value") + text(5, values) + integer(20, 4))) + output("a"));
        };
        QCOMPARE(patched(with(1), {{"a", one(5)}}), with(5));
    }

    void bringsExternalWeightsAlong()
    {
        m_folder.write("w.bin", raw({1, 2}));
        const auto bytes = model(m_sum + external("a", 0) + external("b", 4));
        QCOMPARE(patched(bytes, {{"a", one(5)}}), model(m_sum + stored("a", {5}) + external("b", 4)));
        QCOMPARE(patched(bytes, {{"a", one(5)}}, false), model(m_sum + stored("a", {5}) + stored("b", {2})));
    }

    void refusesAnOriginalThatHasChanged()
    {
        const auto bytes = model(m_sum + stored("a", {1}) + stored("b", {2}));
        const auto source = std::make_shared<const Source>(m_folder.write("model.onnx", bytes));
        const auto opened = readOnnx(source);
        m_folder.write("model.onnx", "shorter");
        VERIFY_REFUSED(patchOnnx(source, opened, true), "model.onnx", "changed since it was opened");
    }

    void loadsWeightsByName()
    {
        std::istringstream stream(
            model(node("Add", {"net.a", "net.b"}, "y") + output("y") + stored("net.a", {1}) + stored("net.b", {2})));
        const auto opened = readOnnx(stream, "stream");
        const auto valuesAfter = [&](const std::vector<NamedArray>& set) {
            std::vector<double> values;
            for (const auto& array : weightsOf(loadWeights(opened, setOf(set)).model))
                values.push_back(array.data.at(0));
            return values;
        };
        QCOMPARE(valuesAfter({{"net.b", one(5).converted(DType::Float16)}}), (std::vector<double>{1, 5}));
        QCOMPARE(valuesAfter({{"module.net.a", one(3)}, {"module.net.b", one(4)}}), (std::vector<double>{3, 4}));
        QCOMPARE(valuesAfter({{"a", one(3)}, {"b", one(4)}}), (std::vector<double>{3, 4}));
        QCOMPARE(loadWeights(opened, setOf({{"net.a", one(3)}, {"c", floats({4, 4}, {2})}})).summary(),
            "1 weight was loaded; the file lacks net.b; the model has no c");
        QCOMPARE(valuesAfter({{"net.a", one(3)}, {"net.module._orig_mod.b", one(4)}}), (std::vector<double>{3, 4}));
        QCOMPARE(valuesAfter({{"net.a", one(3)}, {"optimizer.state.0", one(4)}}), (std::vector<double>{3, 2}));
        VERIFY_REFUSED(valuesAfter({{"net.a", one(3)}, {"net.inner.b", one(4)}}), "set.npz", "net.b", "net.inner.b");
        VERIFY_REFUSED(valuesAfter({{"c", one(3)}}), "set.npz", "none of its names", "net.a");
        VERIFY_REFUSED(valuesAfter({{"net.a", floats({1, 2}, {2})}}), "set.npz", "net.a is 2, but the model's is 1");
    }
};

QTEST_APPLESS_MAIN(OnnxPatchTest)
#include "OnnxPatchTest.moc"
