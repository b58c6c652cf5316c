#include "core/formats/Files.h"
#include "core/formats/Safetensors.h"
#include "tests/cli/CommandLine.h"
#include "tests/support/OnnxBytes.h"

#include <QJsonArray>
#include <QJsonObject>

#include <sys/resource.h>

using namespace tensorscope;
using namespace tensorscope::test;

namespace fs = std::filesystem;

class TrainTest : public WithCommandLine {
    Q_OBJECT

    /// With the settings that tests/makers/record_training_cases.py has.
    Words training(const Words& more) const
    {
        Words words{"train", m_model, "--data", m_data, "--loss", "cross-entropy", "--optimizer", "sgd", "--lr", "0.01",
            "--momentum", "0.9", "--batch", "8", "--no-shuffle", "--backend", "cpu", "--threads", "1", "--json"};
        words.insert(words.end(), more.begin(), more.end());
        return words;
    }
    Data recorded(std::string_view name) const
    {
        const auto arrays = readNpz(m_data);
        return std::ranges::find(arrays, name, &NamedArray::name)->data;
    }
    std::string out(const std::string& name = "trained.onnx") const { return m_folder / ("out/" + name); }

    /// Two of the samples' pictures in each class's folder, among what a desktop leaves there.
    std::string pictureFolder(const std::string& name, const std::string& boots, const std::string& bags) const
    {
        for (const auto& [folder, picture] : {std::pair(boots, "boot.png"), std::pair(bags, "bag.png")}) {
            const auto bytes = readFile(sourceFile("resources/samples/pictures") / picture);
            for (const auto* file : {"/a.png", "/more/B.PNG"})
                m_folder.write(name + '/' + folder + file, asText(bytes));
            for (const auto* file : {"/Thumbs.db", "/._a.png"})
                m_folder.write(name + '/' + folder + file, "no picture");
        }
        return m_folder / name;
    }

    std::string m_model = m_folder / "cnn.onnx";
    std::string m_data = sourceFile("tests/data/training/cnn.npz");
    std::string m_sample = sourceFile("resources/samples/fashion-cnn.onnx");

private Q_SLOTS:
    void init()
    {
        resetEnvironment();
        copy_file(sourceFile("tests/data/training/cnn.onnx"), m_model, fs::copy_options::overwrite_existing);
        remove_all(m_folder / "out");
        create_directory(m_folder / "out");
    }

    void refusesAnAbsurdFixedBatch()
    {
        using namespace proto;
        const std::string file = m_folder.write("batch.onnx",
            model(input("x", {integer(1, 100'000'000'000), integer(1, 1)})
                + weight(tensor("w", {1, 2}) + text(9, raw({1, 2}))) + node("MatMul", {"x", "w"}, "y") + output("y")));
        const std::string data = m_folder / "pair.npz";
        writeNpz(data,
            std::array{NamedArray{"x", floats({1, 2}, {2, 1})}, NamedArray{"target", Data::of<std::int64_t>({0, 1})}});
        VERIFY_NO(call({"train", file, "--data", data, "--steps", "1", "--out", out()})
                .unlessRefusal({"batch.onnx", "dynamic batch"}));
    }

    void followsPyTorchAndSavesWhatItLearnt()
    {
        const auto trained = call(training({"--steps", "20", "--test", m_data, "--out", out()}));
        std::vector<double> losses;
        for (const auto& loss : trained["losses"].toArray())
            losses.push_back(loss.toDouble());
        VERIFY_NO(difference(Data::of(losses), recorded("losses"), 0, 1e-4));
        const auto wanted = recorded("final_loss").at(0);
        QVERIFY(std::abs(trained["test_loss"].toDouble() - wanted) < 1e-4);

        QCOMPARE(call({"convert", out(), "--out", out("weights.safetensors")}).status, 0);
        const auto loaded = call(training({"--steps", "0", "--test", m_data, "--weights", out("weights.safetensors")}));
        QVERIFY(std::abs(loaded["test_loss"].toDouble() - wanted) < 1e-4);
        QCOMPARE(loaded.errors, "");
        QCOMPARE(call(training({"--epochs", "2", "--out", out()}))["losses"].toArray().size(), 6);
    }

    void showsWeightsAndDoesNotRunThem()
    {
        const auto file = out("set.safetensors");
        writeSafetensors(file, std::vector<NamedArray>{{"fc.bias", floats({1, 2, 3}, {3})}, {"odd", floats({1}, {1})}});
        const auto info = call({"info", file, "--json"});
        QCOMPARE(info["format"], "safetensors");
        QCOMPARE(info["parameters"], 4);
        QCOMPARE(info["weights"][0]["name"], "fc.bias");
        VERIFY_NO(call({"run", file}).unlessRefusal({"set.safetensors", "no graph", "--weights"}));
        const auto partly = call({"run", m_model, "--weights", file, "--backend", "cpu"});
        QCOMPARE(partly.status, 0);
        QVERIFY2(partly.errors.contains("1 weight was loaded; the file lacks") && partly.errors.contains("has no odd"),
            partly.errors);
    }

    void keepsTheOriginalUnlessAsked()
    {
        const auto before = readFile(m_model);
        create_symlink(m_model, m_folder / "out/link.onnx");
        for (const auto& target : {m_model, out("link.onnx")})
            VERIFY_NO(call(training({"--steps", "1", "--out", target})).unlessRefusal({"original", "--overwrite"}));
        QVERIFY(readFile(m_model) == before);
        QCOMPARE(call(training({"--steps", "1", "--out", m_model, "--overwrite"})).status, 0);
        QVERIFY(readFile(m_model) != before);
    }

    void refusesBeforeItTrains()
    {
        const auto endless = [&](const Words& more) {
            auto words = training({"--steps", "1000000000"});
            words.insert(words.end(), more.begin(), more.end());
            return call(words);
        };
        VERIFY_NO(endless({}).unlessRefusal({"--out"}));
        VERIFY_NO(endless({"--out", out("no/such.onnx")}).unlessRefusal({"such.onnx", "does not exist"}));
        VERIFY_NO(endless({"--out", out("a.pt")}).unlessRefusal({"a.pt", ".onnx"}));
        VERIFY_NO(endless({"--out", m_data}).unlessRefusal({"cnn.npz", "files that are read"}));
        VERIFY_NO(endless({"--out", out(), "--freeze", "nothing*"}).unlessRefusal({"nothing*"}));
        const auto other = sourceFile("tests/data/training/softmax.npz");
        VERIFY_NO(endless({"--out", out(), "--test", other}).unlessRefusal({"softmax.npz", "22×5"}));
        VERIFY_NO(call(training({"--out", out()})).unlessRefusal({"--steps or --epochs"}));
        QVERIFY(is_empty(m_folder / "out"));
    }

    void aFullDiskLeavesTheOldFile()
    {
        for (const auto* name : {"a.onnx", "a.safetensors", "a.npz"}) {
            const auto old = m_folder.write(std::string("out/") + name, "old");
            QProcess process;
            process.setChildProcessModifier([] {
                // Less than any of the three, and enough for what Clang's OpenMP writes as it starts.
                const rlimit limit{1100, 1100};
                setrlimit(RLIMIT_FSIZE, &limit);
            });
            start(process, training({"--steps", "1", "--out", old}));
            VERIFY_NO(outcomeOf(process).unlessRefusal({name, "cannot write it"}));
            QCOMPARE(asText(readFile(old)), "old");
            remove(old);
            QVERIFY(is_empty(m_folder / "out"));
        }
        VERIFY_NO(call(training({"--steps", "1", "--out", "/dev/full"})).unlessRefusal({"No space left"}));
    }

    void numbersAFoldersClasses()
    {
        const auto score = [&](const std::string& folder) {
            return call(
                {"train", m_sample, "--data", folder, "--test", folder, "--steps", "0", "--backend", "cpu", "--json"});
        };
        const auto known = score(pictureFolder("known", "Ankle boot", "Bag"));
        QCOMPARE(known["classes"][9], "Ankle boot");
        QCOMPARE(known["test_accuracy"], 1);
        const auto fresh = score(pictureFolder("fresh", "shoes", "luggage"));
        QCOMPARE(fresh["classes"], QJsonArray({"luggage", "shoes"}));
        QCOMPARE(fresh["test_accuracy"], 0);

        m_folder.write("fresh/shoes/broken.png", "no picture");
        VERIFY_NO(score(m_folder / "fresh").unlessRefusal({"broken.png"}));
        VERIFY_NO(score(m_folder / "out").unlessRefusal({"no subfolders with pictures"}));
    }

    void learnsNewClassesFromPictures()
    {
        const auto folder = pictureFolder("new", "1", "0");
        const auto trained = call({"train", m_sample, "--data", folder, "--test", folder, "--epochs", "30",
            "--optimizer", "adam", "--mode", "eval", "--out", out(), "--backend", "cpu", "--threads", "1", "--json"});
        QCOMPARE(trained["accuracies"][0], 0);
        QCOMPARE(trained["test_accuracy"], 1);
    }

    void aTunedModelNamesTheClassesThatItLearnt()
    {
        const auto boot = sourceFile("resources/samples/pictures/boot.png").string();
        const auto tuned = call({"train", m_sample, "--data", pictureFolder("renamed", "shoes", "luggage"), "--steps",
            "30", "--optimizer", "adam", "--backend", "cpu", "--out", out()});
        QVERIFY2(tuned.out.contains("luggage → 0, shoes → 1"), tuned.out + tuned.errors);
        const auto top = call({"run", out(), "--input", boot, "--backend", "cpu", "--json"})["top"].toArray();
        QCOMPARE(top[0].toObject()["label"], "shoes");
        QVERIFY(asText(readFile(out())).find("Trouser") == std::string_view::npos);
    }

    void subfoldersKeepTheNumbersThatTheyHave()
    {
        const auto scoring = [&](const std::string& boots, const std::string& bags, const Words& more = {}) {
            const auto folder = pictureFolder(boots + bags, boots, bags);
            Words words{
                "train", m_sample, "--data", folder, "--test", folder, "--steps", "0", "--backend", "cpu", "--json"};
            words.insert(words.end(), more.begin(), more.end());
            return call(words);
        };
        QCOMPARE(scoring("9", "08")["test_accuracy"], 1);
        QCOMPARE(scoring("ankle_boot", "BAG")["class_numbers"], QJsonObject({{"ankle_boot", 9}, {"BAG", 8}}));
        VERIFY_NO(scoring("9", "10").unlessRefusal({"a target is 10", "from 0 to 9"}));
        VERIFY_NO(scoring("a", "b", {"--labels", m_folder.write("names.txt", "a\nc\n")})
                .unlessRefusal({"names.txt", "subfolders"}));
    }

    void aMisspeltArrayIsNoRandomInput()
    {
        using namespace proto;
        const std::string file = m_folder.write("two.onnx",
            model(input("ids", {integer(1, 1)}) + input("mask", {integer(1, 1)}) + node("Mul", {"ids", "mask"}, "y")
                + output("y")));
        const std::string typo = m_folder / "typo.npz";
        const std::string mask = m_folder / "mask.npz";
        writeNpz(typo, std::array{NamedArray{"ids", floats({1}, {1})}, NamedArray{"maks", floats({1}, {1})}});
        writeNpz(mask, std::array{NamedArray{"mask", floats({1}, {1})}});
        VERIFY_NO(
            call({"run", file, "--input", typo, "--backend", "cpu"}).unlessRefusal({"typo.npz", "maks", "input mask"}));
        QCOMPARE(call({"run", file, "--input", typo, "--input", mask, "--backend", "cpu"}).status, 0);
    }
};

QTEST_GUILESS_MAIN(TrainTest)
#include "TrainTest.moc"
