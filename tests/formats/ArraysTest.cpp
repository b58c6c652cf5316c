#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Npz.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

using namespace tensorscope;
using namespace tensorscope::test;
using namespace std::string_literals;

namespace {

namespace fs = std::filesystem;

/// A file by NumPy's specification of the format.
std::string npy(const std::string& type, const std::string& shape, const std::string& values, bool columnOrder = false)
{
    const auto header = fmt::format(
        "{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", type, columnOrder ? "True" : "False", shape);
    return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + values;
}

Data parse(const std::string& file)
{
    return parseNpy(std::as_bytes(std::span(file)), "given.npy");
}

std::string contentsOf(const fs::path& path)
{
    return std::string(asText(readFile(path)));
}

} // namespace

class ArraysTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsEveryOrderOfBytesAndAxes()
    {
        VERIFY_NO(difference(parse(npy("'>i2'", "(2,)", "\1\2\xFF\xFE")), Data::of<std::int16_t>({258, -2})));
        VERIFY_NO(difference(parse(npy("'<f4'", "()", "\0\0\xC0\x3F"s)), floats({1.5}, {})));
        VERIFY_NO(difference(parse(npy("'<f4'", "(0L, 3L)", "")), floats({}, {0, 3})));
        VERIFY_NO(difference(parse(npy("'|u1'", "(2, 1, 3)", "\1\4\2\5\3\6", true)),
            Data::of<std::uint8_t>({1, 2, 3, 4, 5, 6}, {2, 1, 3})));
        QCOMPARE(parse(npy("'|b1'", "(2,)", "\0\xFF"s)).toIntegers(), (Shape{0, 1}));
        QCOMPARE(parse(npy("'<f2'", "(1,)", "\0\xC0"s)).at(0), -2);
    }

    void writesWhatNumPyWrites()
    {
        for (const auto* name : {"boot.npy", "fashion-cnn.logits.npy"}) {
            const auto file = sourceFile("tests/data/samples") / name;
            QVERIFY(toNpy(readNpy(file)) == contentsOf(file));
        }
    }

    void refusesWhatIsNoArrayOfNumbers()
    {
        VERIFY_REFUSED(parse("1,2,3\n4,5,6\n7,8,9\n"), "given.npy", "numpy.save()");
        VERIFY_REFUSED(parse(npy("'|O'", "(1,)", "pickle")), "given.npy", "Python objects");
        VERIFY_REFUSED(parse(npy("'<c8'", "(1,)", "12345678")), "given.npy", "c8");
        VERIFY_REFUSED(parse(npy("[('a', '<f4')]", "(1,)", "1234")), "given.npy", "records");
        VERIFY_REFUSED(parse(npy("'<f4'", "(-1,)", "")), "given.npy", "negative");
        VERIFY_REFUSED(parse(npy("'<f4'", "(99999999999,)", "")), "given.npy", "cut short");
        const auto one = npy("'|u1'", "(1,)", "1");
        VERIFY_REFUSED(parse(one + one), "given.npy", "several arrays");
        VERIFY_REFUSED(parse(std::string(one).insert(one.find('\n'), "\r")), "given.npy", "damaged");
        VERIFY_REFUSED(readNpy("absent.npy"), "absent.npy", "No such file");
    }

    void refusesEveryTruncation()
    {
        const auto file = npy("'<i2'", "(2, 2)", "12345678");
        for (std::size_t length = 0; length < file.size(); ++length)
            VERIFY_REFUSED(parse(file.substr(0, length)), "given.npy");

        const Scratch folder;
        const auto archive = contentsOf(sourceFile("tests/data/compressed.npz"));
        for (std::size_t length = 0; length < archive.size(); ++length)
            VERIFY_REFUSED(readNpz(folder.write("cut.npz", archive.substr(0, length))), "cut.npz");
    }

    /// From numpy.savez_compressed(…, x=numpy.arange(6.0).reshape(2, 3).T, **{"/é/mask": [True, False]}).
    void readsACompressedArchive()
    {
        const auto arrays = readNpz(sourceFile("tests/data/compressed.npz"));
        QCOMPARE(arrays.size(), 2U);
        QCOMPARE(arrays[0].name, "x");
        VERIFY_NO(difference(arrays[0].data, Data::of<double>({0, 3, 1, 4, 2, 5}, {3, 2})));
        QCOMPARE(arrays[1].name, "/é/mask");
        VERIFY_NO(difference(arrays[1].data, floats({1, 0}, {2}).converted(DType::Bool)));
    }

    void anArchiveKeepsEveryTypeAndName()
    {
        std::vector<NamedArray> arrays{{"scalar:0", floats({2}, {})}, {"empty.npy", floats({}, {0, 2})}};
        for (int code = 0; code <= static_cast<int>(DType::Float64); ++code) {
            const auto dtype = static_cast<DType>(code);
            arrays.push_back({fmt::format("/层/{}", nameOf(dtype)), floats({0, 1, 100}, {3, 1}).converted(dtype)});
        }
        const Scratch folder;
        writeNpz(folder / "all.npz", arrays);
        const auto read = readNpz(folder / "all.npz");
        QCOMPARE(read.size(), arrays.size());
        for (std::size_t i = 0; i < read.size(); ++i) {
            const auto& [name, data] = arrays[i];
            QCOMPARE(read[i].name, name);
            VERIFY_NO(
                difference(read[i].data, data.dtype() == DType::BFloat16 ? data.converted(DType::Float32) : data));
        }
    }

    void noticesDamageInAnArchive()
    {
        const Scratch folder;
        writeNpz(folder / "a.npz", std::array{NamedArray{"x", Data::of<std::uint8_t>({'a', 'b', 'c', 'd'})}});
        auto bytes = contentsOf(folder / "a.npz");
        bytes[bytes.find("abcd")] = 'z';
        VERIFY_REFUSED(readNpz(folder.write("a.npz", bytes)), "a.npz", "array x");
    }

    void stopsReadingAMemberThatOutgrowsItsHeader()
    {
        const Scratch folder;
        writeNpz(folder / "a.npz", std::array{NamedArray{"x", Data::of(std::vector<std::uint8_t>(4'000'000))}});
        auto bytes = contentsOf(folder / "a.npz");
        bytes.replace(bytes.find("4000000"), 7, "      4");
        // At its end, the checksum would have been blamed.
        VERIFY_REFUSED(readNpz(folder.write("a.npz", bytes)), "array x", "more than its header says");
    }

    void savesReplaceTheFileInOneStep()
    {
        const std::function<void(const fs::path&)> savers[]{[](const fs::path& path) { writeNpy(path, Data()); },
            [](const fs::path& path) { writeNpz(path, std::array{NamedArray{"x", Data()}}); }};
        for (const auto& save : savers) {
            const Scratch folder;
            const auto file = folder.write("file", "old");
            // Writing in place would change the second name of the old file too.
            fs::create_hard_link(file, folder / "twin");
            fs::create_symlink(file, folder / "link");
            save(folder / "link");
            QVERIFY(fs::is_symlink(folder / "link"));
            QVERIFY(contentsOf(file).find("NUMPY") != std::string::npos);
            QCOMPARE(contentsOf(folder / "twin"), "old");
            QCOMPARE(std::distance(fs::directory_iterator(folder / ""), {}), 3);
            VERIFY_REFUSED(save(folder / "absent/file"), "absent/file", "cannot write", "No such file");
            VERIFY_REFUSED(save(folder / ""), "cannot write", "directory");
        }
    }
};

QTEST_APPLESS_MAIN(ArraysTest)
#include "ArraysTest.moc"
