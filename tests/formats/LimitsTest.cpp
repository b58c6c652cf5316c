#include "core/formats/Archive.h"
#include "core/formats/Files.h"
#include "core/formats/Opening.h"
#include "core/formats/language/Tokenizers.h"
#include "core/text/Json.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

#include <hdf5.h>

using namespace tensorscope;
using namespace tensorscope::test;
using namespace std::string_literals;

namespace {

namespace fs = std::filesystem;

std::string repeated(const std::string& part, std::size_t times)
{
    std::string text;
    while (times-- > 0)
        text += part;
    return text;
}

template <typename... Numbers>
std::string bytesOf(Numbers... numbers)
{
    return (std::string(asText(std::as_bytes(std::span(&numbers, 1)))) + ...);
}

std::string pickled(const std::string& text)
{
    return 'X' + bytesOf(static_cast<std::uint32_t>(text.size())) + text;
}

/// It has one float, whatever its shape says.
std::string pickledTensor(const std::string& shape = "K\1\x85")
{
    return "ctorch._utils\n_rebuild_tensor_v2\n((" + pickled("storage") + "ctorch\nFloatStorage\n" + pickled("0")
        + pickled("cpu") + "K\1tQK\0"s + shape + "K\1\x85tR";
}

} // namespace

/// Files that go past each limit of docs/formats.md.
class LimitsTest : public QObject {
    Q_OBJECT

    /// A copy of one of the tests' zip files, with other bytes for one member.
    fs::path changed(
        const std::string& file, const char* mark, const std::string& member, const std::string& text) const
    {
        const auto bytes = std::as_bytes(std::span(text));
        const auto copy = m_folder / fs::path(file).filename();
        fs::remove(copy);
        Archive(std::make_shared<const Source>(sourceFile("tests/data/" + file)), mark)
            .writeCopy(copy, {{member, std::vector(bytes.begin(), bytes.end())}});
        return copy;
    }

    ModelFile openPickle(const std::string& code) const
    {
        return openModelFile(changed("pytorch/checkpoint.pth", "data.pkl", "data.pkl", code + '.'));
    }

    ModelFile openGguf(std::uint64_t tensors, std::uint64_t keys, const std::string& rest = {}) const
    {
        return openModelFile(m_folder.write("a.gguf", "GGUF" + bytesOf(3, tensors, keys) + rest));
    }

    fs::path freshModel() const
    {
        fs::remove_all(m_folder / "model");
        fs::copy(sourceFile("tests/data/language/llama-original"), m_folder / "model");
        return m_folder / "model";
    }

    Scratch m_folder;

private Q_SLOTS:
    void jsonHasADepthAndACountOfValues()
    {
        const auto deep = repeated("[", 513) + repeated("]", 513);
        QCOMPARE(parseJson(deep.substr(1, 1024)).size(), 1U);
        VERIFY_REFUSED(parseJson('[' + std::string(20'000'000, ',')), "20000000 values");
        VERIFY_REFUSED(openModelFile(changed("pytorch/exported.pt2", "archive_format", "models/model.json", deep)),
            "exported.pt2", "model.json", "512 deep");
        VERIFY_REFUSED(openModelFile(changed("tflite/classifier.keras", "config.json", "config.json", deep)),
            "classifier.keras", "512 deep");
        for (const auto* name : {"config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"}) {
            const auto model = freshModel();
            m_folder.write("model/"s + name, deep);
            VERIFY_REFUSED(openModelFile(model).model->tokenizer->get(), name, "512 deep");
        }
    }

    void aFileBesideAModelHasASize()
    {
        for (const auto* name : {"config.json", "generation_config.json", "tokenizer.json", "chat_template.jinja"}) {
            const auto model = freshModel();
            fs::resize_file(m_folder.write("model/"s + name, "{"), (256 << 20) + 1);
            VERIFY_REFUSED(openModelFile(model).model->tokenizer->get(), name, "256 MiB");
        }
        VERIFY_REFUSED(openTokenizer(m_folder.write("vocab.txt", std::string((1 << 24) + 1, '\n')))->get(), "vocab.txt",
            "16777216 lines");
    }

    void settingsHaveBounds()
    {
        for (const auto& [key, most] :
            {std::pair("num_hidden_layers", "1024"), {"vocab_size", "16777216"}, {"head_dim", "65536"}}) {
            const auto model = freshModel();
            auto config = parseJson(asText(readFile(model / "config.json")));
            config[key] = 1'000'000'000;
            m_folder.write("model/config.json", config.dump());
            VERIFY_REFUSED(openModelFile(model), "config.json", key, most);
        }
    }

    void aGgufsCountsAreCheckedBeforeAnythingIsMade()
    {
        constexpr auto huge = std::uint64_t{1} << 40U;
        constexpr int list = 9;
        const auto key = bytesOf(std::uint64_t{1}) + 'k' + bytesOf(list);
        VERIFY_REFUSED(openGguf(huge, 0), "a.gguf", "tensors", "1048576");
        VERIFY_REFUSED(openGguf(0, huge), "a.gguf", "keys", "1048576");
        VERIFY_REFUSED(openGguf(0, 1, bytesOf(huge)), "a.gguf", "text", "67108864");
        VERIFY_REFUSED(openGguf(0, 1, key + bytesOf(0, huge)), "a.gguf", "list", "16777216");
        VERIFY_REFUSED(openGguf(0, 1, key + repeated(bytesOf(list, std::uint64_t{1}), 100)), "a.gguf", "8 deep");
    }

    void aSafetensorsHeaderHasALength()
    {
        const auto file = m_folder.write("a.safetensors", bytesOf(std::uint64_t{100'000'001}) + '{');
        fs::resize_file(file, 100'000'100);
        VERIFY_REFUSED(openModelFile(file), "a.safetensors", "header", "100000000");
    }

    void aPickleCannotRepeatItsObjectsWithoutEnd()
    {
        // Each makes a pair of what came before.
        const auto doubled = [](std::size_t times) { return repeated("2\x86", times); };
        QCOMPARE(openPickle(pickledTensor() + doubled(10)).model->graph.layers.size(), 1024U);
        VERIFY_REFUSED(openPickle(']' + doubled(60)), "checkpoint.pth", "repeats");
        VERIFY_REFUSED(
            openPickle('}' + pickled(std::string(4000, 'k')) + pickledTensor() + doubled(60) + 's'), "repeats");
        VERIFY_REFUSED(openPickle("]}(NN" + repeated("22", 100'000) + "ub" + doubled(60)), "repeats");
        VERIFY_REFUSED(openPickle(pickledTensor("(K\1" + repeated("2", 100'000) + 't') + doubled(60)), "16 axes");
        VERIFY_REFUSED(openPickle(']' + repeated("\x85", 300)), "200 deep");
        VERIFY_REFUSED(openPickle('N' + std::string(20'000'000, '2')), "20000000 objects");
    }

    void aZipBombIsNotUnpacked()
    {
        const auto file = changed("tflite/classifier.keras", "config.json", "config.json", std::string(1 << 20, ' '));
        std::string bytes(asText(readFile(file)));
        constexpr std::size_t unpackedSize = 24;
        const auto entry = bytes.rfind("PK\1\2", bytes.rfind("config.json"));
        bytes.replace(entry + unpackedSize, 4, bytesOf(std::uint32_t{1'000'000'000}));
        VERIFY_REFUSED(openModelFile(m_folder.write("bomb.keras", bytes)), "bomb.keras", "config.json", "256 MiB");
    }

    void norAnArrayInHdf5()
    {
        const auto path = m_folder / "bomb.h5";
        const hsize_t size = hsize_t{1} << 30U;
        const auto file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        const auto space = H5Screate_simple(1, &size, nullptr);
        H5Dclose(H5Dcreate2(file, "zeros", H5T_IEEE_F32LE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        H5Sclose(space);
        H5Fclose(file);
        VERIFY_REFUSED(openModelFile(path), "bomb.h5", "zeros", "256 MiB");
    }

    void aTfliteCannotRepeatItsPartsWithoutEnd()
    {
        // A model of version 3 whose operator codes are all one table, which has a long name.
        constexpr std::uint32_t count = 1000;
        constexpr std::uint32_t length = 100'000;
        const auto fields = [](std::uint16_t first) {
            return bytesOf(std::uint16_t{8}, std::uint16_t{12}, first, std::uint16_t{8});
        };
        auto bytes = bytesOf(16) + "TFL3" + fields(4) + bytesOf(8, 3, 4, count);
        for (auto left = count; left > 0; --left)
            bytes += bytesOf(4 * left + 8);
        constexpr int custom = 32;
        bytes += fields(4) + bytesOf(8, custom, 4, length) + std::string(length, 'a') + bytesOf(0);
        VERIFY_REFUSED(openModelFile(m_folder.write("a.tflite", bytes)), "a.tflite", "repeats");
    }
};

QTEST_GUILESS_MAIN(LimitsTest)
#include "LimitsTest.moc"
