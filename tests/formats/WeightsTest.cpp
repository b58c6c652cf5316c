#include "core/formats/Candle.h"
#include "core/formats/Files.h"
#include "core/formats/Safetensors.h"
#include "tests/support/Checks.h"
#include "tests/support/OnnxBytes.h"
#include "tests/support/Python.h"
#include "tests/support/Scratch.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

namespace fs = std::filesystem;

/// Five floats in chunks of six bytes, so that some lie across two chunks.
fs::path candleFolder(const Scratch& scratch, const std::string& layers)
{
    const auto bytes = proto::raw({1, 2, 3, 4, 5});
    for (std::size_t i = 0; i < 4; ++i)
        scratch.write(fmt::format("m/{}.bin", i), bytes.substr(i * 6, 6));
    return scratch.write("m/model.json", R"({"chunksize": 6, "chunks": 4, "layers": )" + layers + "}").parent_path();
}

std::string safetensors(const std::string& header, const std::string& values)
{
    return static_cast<char>(header.size()) + std::string(7, '\0') + header + values;
}

const std::string weightAndBias =
    R"({"weight": {"size": [2, 2], "start": 0, "end": 4}, "bias": {"size": [], "start": 4, "end": 5}})";

} // namespace

class WeightsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsCandleModulesNestedOrDotted()
    {
        for (const auto& layers :
            {R"({"features": {"0": )" + weightAndBias + "}}", R"({"features.0": )" + weightAndBias + "}"}) {
            const Scratch scratch;
            const auto folder = candleFolder(scratch, layers);
            for (const auto& path : {folder, folder / "model.json"}) {
                QVERIFY(isCandle(path));
                const auto arrays = readCandle(path);
                QCOMPARE(arrays.size(), 2U);
                QCOMPARE(arrays[0].name, "features.0.weight");
                QCOMPARE(arrays[1].name, "features.0.bias");
                VERIFY_NO(difference(arrays[0].data, floats({1, 2, 3, 4}, {2, 2})));
                VERIFY_NO(difference(arrays[1].data, floats({5}, {})));
            }
        }
    }

    void tiedCandleWeightsShareTheirBytes()
    {
        const Scratch scratch;
        const auto arrays =
            readCandle(candleFolder(scratch, R"({"a": )" + weightAndBias + R"(, "b": )" + weightAndBias + "}"));
        QCOMPARE(arrays.size(), 4U);
        QCOMPARE(arrays[0].data.bytes().data(), arrays[1].data.bytes().data());
    }

    void aCandleChunkCannotLeadOutOfItsFolder()
    {
        const Scratch scratch;
        const auto folder = candleFolder(scratch, weightAndBias);
        rename(folder / "0.bin", scratch / "outside.bin");
        create_symlink(scratch / "outside.bin", folder / "0.bin");
        VERIFY_REFUSED(readCandle(folder), "0.bin", "outside the model's folder");
    }

    void namesWhatIsWrongWithACandleFolder()
    {
        const Scratch scratch;
        const auto folder = candleFolder(scratch, R"({"fc": )" + weightAndBias + "}");
        scratch.write("m/3.bin", "x");
        VERIFY_REFUSED(readCandle(folder), "3.bin", "too short", "1 bytes, not 2");
        scratch.write("m/1.bin", "x");
        VERIFY_REFUSED(readCandle(folder), "1.bin", "too short");
        fs::remove(folder / "0.bin");
        VERIFY_REFUSED(readCandle(folder), "0.bin", "missing");
        candleFolder(scratch, R"({"fc": {"weight": {"size": [3], "start": 0, "end": 4}}})");
        VERIFY_REFUSED(readCandle(folder), "model.json", "fc.weight is 3", "from 0 to 4");
        candleFolder(scratch, R"({"fc": {"weight": {"size": [-3], "start": 0, "end": 4}}})");
        VERIFY_REFUSED(readCandle(folder), "a size of fc.weight");
        candleFolder(scratch, R"({"fc": )");
        VERIFY_REFUSED(readCandle(folder), "model.json", "not valid JSON");
        scratch.write("m/model.json", R"({"weightsManifest": []})");
        QVERIFY(!isCandle(folder));
        VERIFY_REFUSED(readCandle(folder), "not a Candle.js model");
    }

    void readsSafetensorsByTheSpecification()
    {
        const Scratch scratch;
        const auto path = scratch.write("a.safetensors",
            safetensors(R"({"__metadata__":{},"a":{"dtype":"BOOL","shape":[],"data_offsets":[8,9]},)"
                        R"("b":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}})",
                proto::raw({1, -2}) + "\1"));
        const auto arrays = readSafetensors(path);
        QCOMPARE(arrays.size(), 2U);
        QCOMPARE(arrays[0].name, "b");
        VERIFY_NO(difference(arrays[0].data, floats({1, -2}, {1, 2})));
        VERIFY_NO(difference(arrays[1].data, Data::scalar(1, DType::Bool)));
    }

    void namesWhatIsWrongWithSafetensors()
    {
        const Scratch scratch;
        const auto read = [&](const std::string& bytes) { return readSafetensors(scratch.write("a.bin", bytes)); };
        const auto one = [](const std::string& type, const std::string& shape) {
            return fmt::format(R"({{"w":{{"dtype":"{}","shape":{},"data_offsets":[0,4]}}}})", type, shape);
        };
        VERIFY_REFUSED(read(safetensors(one("F32", "[1]"), "abc")), "a.bin", "too short to hold the tensor w");
        VERIFY_REFUSED(read(safetensors(one("F32", "[2]"), "abcd")), "w is float32 2, but has 4 bytes");
        VERIFY_REFUSED(read(safetensors(one("F32", "[-1]"), "abcd")), "w has no valid");
        VERIFY_REFUSED(read(safetensors(one("F6_E2M3", "[4]"), "abcd")), "w is of type F6_E2M3");
        VERIFY_REFUSED(read(safetensors(one("F32", "[1]"), "").substr(0, 20)), "too short for its own header");
        VERIFY_REFUSED(read(safetensors("{oops", "")), "header is damaged");
        VERIFY_REFUSED(read("plain text, and more"), "not a safetensors file");
        VERIFY_REFUSED(read(""), "empty");
    }

    void writesSafetensorsThatOthersRead()
    {
        const Scratch scratch;
        const auto path = scratch / "a.safetensors";
        const std::vector<NamedArray> arrays{{"half", floats({1, 2, 3}, {3}).converted(DType::Float16)},
            {"fc.weight", floats({4, 5}, {2, 1})}, {"count", Data::scalar(7, DType::Int64)}, {"none", Data()}};
        writeSafetensors(path, arrays);
        const auto back = readSafetensors(path);
        QCOMPARE(back.size(), arrays.size());
        for (const auto& [name, data] : arrays)
            VERIFY_NO(difference(std::ranges::find(back, name, &NamedArray::name)->data, data));
        VERIFY_REFUSED(writeSafetensors(path, std::vector{arrays[0], arrays[0]}), "the name half is taken");

        NEEDS_PYTHON("safetensors", "numpy");
        VERIFY_NO(pythonComplaint(R"(
import sys, safetensors.numpy
got = {k: (str(v.dtype), v.tolist()) for k, v in safetensors.numpy.load_file(sys.argv[1]).items()}
assert got == {"half": ("float16", [1, 2, 3]), "fc.weight": ("float32", [[4], [5]]), "count": ("int64", 7),
               "none": ("float32", [])}, got
)",
            {path}));
    }
};

QTEST_APPLESS_MAIN(WeightsTest)
#include "WeightsTest.moc"
