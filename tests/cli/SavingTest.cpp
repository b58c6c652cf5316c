#include "app/desktop/Desktop.h"
#include "app/desktop/Strings.h"
#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/formats/Npy.h"
#include "core/session/Recording.h"
#include "tests/cli/CommandLine.h"
#include "tests/support/OnnxBytes.h"

#include <QDir>
#include <QImage>

#include <csignal>
#include <sys/resource.h>

using namespace tensorscope;
using namespace tensorscope::test;
namespace fs = std::filesystem;

/// What commands may replace, what they leave behind, and what they give away.
class SavingTest : public WithCommandLine {
    Q_OBJECT

    std::string at(const std::string& name) const { return m_folder / ("work/" + name); }

    void copyIn(const std::string& source, const std::string& name) const
    {
        fs::copy(sourceFile(source), at(name), fs::copy_options::recursive);
    }

    /// In the folder of at().
    Outcome type(const QString& command, const std::function<void()>& limit = {}) const
    {
        Words words;
        for (const auto& word : command.split(' '))
            words.push_back(word.toStdString());
        QProcess process;
        process.setWorkingDirectory(toQt(at("")));
        if (limit)
            process.setChildProcessModifier(limit);
        start(process, words);
        return outcomeOf(process);
    }

    /// All of a recording's bytes, and the input that its workspace gives.
    std::pair<std::string, Data> unpacked(const std::string& name) const
    {
        const Recording recording(at(name));
        const auto model = openModelFile(recording.workspace().model).model;
        const auto inputs = prepareInputs(*model, fitWorkspace(recording.workspace(), model).choices, desktop());
        return {std::string(asText(readFile(at(name)))), inputs.begin()->second.data};
    }

private Q_SLOTS:
    void init()
    {
        resetEnvironment();
        fs::remove_all(at(""));
        fs::create_directories(at("pictures/Bag"));
        copyIn("resources/samples/fashion-cnn.onnx", "cnn.onnx");
        copyIn("resources/samples/fashion-transformer.onnx", "other.onnx");
        copyIn("resources/samples/pictures/boot.png", "boot.png");
        copyIn("resources/samples/pictures/boot.png", "pictures/Bag/one.png");
        copyIn("tests/data/tfjs/keras2-classifier", "a");
        copyIn("tests/data/tfjs/keras3-classifier", "b");
        m_folder.write("work/b/metadata.json", R"({"labels": ["fox"]})");
        m_folder.write("work/ten.csv",
            "id,name,owner\n0,a,Ward 7\n1,b,-\n2,c,-\n3,d,-\n4,e,-\n5,f,-\n6,g,-\n7,h,-\n8,i,-\n9,j,-\n");
        writeNpz(at("in.npz"), std::vector<NamedArray>{{"image", readNpy(sourceFile("tests/data/samples/boot.npy"))}});
        writeNpz(at("w.npz"), std::vector<NamedArray>{{"w", floats({5, 6}, {2})}});
        using namespace proto;
        m_folder.write("work/ext/m.onnx",
            model(node("Add", {"x", "w"}, "y") + input("x", {integer(1, 2)}) + output("y")
                + weight(tensor("w", {2}) + entry(13, "location", "m.onnx.data") + integer(14, 1))));
        m_folder.write("work/ext/m.onnx.data", raw({1, 2}));
        fs::create_symlink("in.npz", at("link.npz"));
        fs::create_hard_link(at("boot.png"), at("hard.png"));
    }

    static void keepsWhatIsReadOrAnotherModels_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("command");
        for (const auto& [file, command] : std::initializer_list<std::pair<const char*, const char*>>{
                 {"in.npz", "run cnn.onnx --input in.npz --out ./in.npz"},
                 {"in.npz", "run cnn.onnx --input image=in.npz --out link.npz"},
                 {"hard.png", "explain cnn.onnx --input boot.png --method saliency --out hard.png"},
                 {"w.npz", "grad ext/m.onnx --weights w.npz --out w.npz"},
                 {"ten.csv", "run cnn.onnx --labels ten.csv --table ten.csv"},
                 {"cnn.onnx", "run cnn.onnx --table cnn.onnx"}, {"other.onnx", "run cnn.onnx --trace other.onnx"},
                 {"other.onnx", "convert cnn.onnx --out other.onnx"},
                 {"ext/m.onnx.data", "convert ext/m.onnx --out ext/m.onnx.data"},
                 {"ext/m.onnx.data", "run cnn.onnx --table ext/m.onnx.data"},
                 {"a/model.json", "run a --trace a/model.json"}, {"b/model.json", "convert a --out b"},
                 {"b/metadata.json", "run cnn.onnx --trace b/metadata.json"},
                 {"pictures/Bag/one.png", "train cnn.onnx --data pictures --steps 1 --out pictures/Bag/one.png"}})
            QTest::newRow(command) << file << command;
    }
    void keepsWhatIsReadOrAnotherModels()
    {
        QFETCH(const QString, file);
        QFETCH(const QString, command);
        const auto before = readFile(at(file.toStdString()));
        VERIFY_NO(type(command).unlessRefusal({"--overwrite"}));
        QVERIFY(readFile(at(file.toStdString())) == before);
        const auto allowed = type(command + " --overwrite");
        QVERIFY2(allowed.status == 0, allowed.errors);
        QVERIFY(readFile(at(file.toStdString())) != before);
    }

    void replacesItsOwnEarlierResults()
    {
        for (const auto* command :
            {"run cnn.onnx --out o.npz --trace t.json --table t.csv --record r.tsrun", "graph cnn.onnx --out g.svg",
                "convert cnn.onnx --out w.safetensors", "train cnn.onnx --data pictures --steps 1 --out tuned.onnx"}) {
            QCOMPARE(type(command).status, 0);
            const auto again = type(command);
            QVERIFY2(again.status == 0, again.errors);
        }
        VERIFY_NO(type("run cnn.onnx --trace both --table ./both").unlessRefusal({"both", "two results"}));
    }

    void refusesAReadOnlyTargetAndKeepsAPrivateOnePrivate()
    {
        for (const auto* name : {"old.npz", "old.safetensors"}) {
            const auto old = m_folder.write(std::string("work/") + name, "old");
            const auto command = QString("convert cnn.onnx --overwrite --out ") + name;
            fs::permissions(old, fs::perms::owner_read);
            VERIFY_NO(type(command).unlessRefusal({name, "read-only"}));
            QCOMPARE(asText(readFile(old)), "old");
            fs::permissions(old, fs::perms::owner_read | fs::perms::owner_write);
            QCOMPARE(type(command).status, 0);
            QCOMPARE(fs::status(old).permissions(), fs::perms::owner_read | fs::perms::owner_write);
        }
    }

    void anInterruptedSaveLeavesNothing()
    {
        Data zeros(DType::Float32, {50'000'000});
        std::ranges::fill(zeros.writableBytes(), std::byte{0});
        writeNpz(at("large.npz"), std::vector<NamedArray>{{"w", zeros}});
        fs::create_directory(at("out"));
        for (const auto& [name, signal] : {std::pair{"w.safetensors", SIGINT}, {"w.npz", SIGTERM}}) {
            QProcess process;
            process.setChildProcessModifier([] { std::signal(SIGINT, SIG_DFL); });
            start(process, {"convert", at("large.npz"), "--out", at("out/") + name});
            while (fs::is_empty(at("out")) && !process.waitForFinished(1)) {
            }
            kill(static_cast<pid_t>(process.processId()), signal);
            const bool isDone = outcomeOf(process).status == 0;
            // On a quick disk the save may have been whole by then.
            const auto left = QDir(toQt(at("out"))).entryList(QDir::Files | QDir::Hidden);
            QVERIFY2(left == QStringList{name} || (left.isEmpty() && !isDone), qPrintable(left.join(' ')));
            fs::remove(at("out/") + name);
        }
    }

    void aRecordingThatCannotPackItsModelKeepsTheOldFile()
    {
        const auto old = m_folder.write("work/old.tsrun", "old");
        const auto noRoomForTheModel = [] {
            const rlimit limit{30'000, 30'000};
            setrlimit(RLIMIT_FSIZE, &limit);
        };
        VERIFY_NO(type("run cnn.onnx --record old.tsrun --record-keep outputs", noRoomForTheModel)
                .unlessRefusal({"old.tsrun", "nothing was recorded"}));
        fs::remove(at("ext/m.onnx.data"));
        VERIFY_NO(type("run ext/m.onnx --record old.tsrun").unlessRefusal({"old.tsrun", "m.onnx.data"}));
        QCOMPARE(asText(readFile(old)), "old");
    }

    void aRecordingHoldsExternalWeightsAndThePrecision()
    {
        QCOMPARE(type("run ext/m.onnx --record r.tsrun --precision f16").status, 0);
        fs::remove_all(at("ext"));
        const Recording recording(at("r.tsrun"));
        QCOMPARE(recording.workspace().precision, Precision::Half);
        const auto model = openModelFile(recording.workspace().model).model;
        VERIFY_NO(difference(model->graph.value(model->graph.findValue("w")).constant->load(), floats({1, 2}, {2})));
    }

    void aRecordingHoldsOnlyWhatTheRunUsed()
    {
        const auto boot = readNpy(sourceFile("tests/data/samples/boot.npy"));
        writeNpz(at("ward.npz"), std::vector<NamedArray>{{"image", boot}, {"patient_ids", floats({7}, {1})}});
        QCOMPARE(type("run cnn.onnx --input ward.npz --labels ten.csv --record a.tsrun").status, 0);
        const auto [bytes, input] = unpacked("a.tsrun");
        QVERIFY(bytes.find("patient_ids") == std::string::npos && bytes.find("Ward 7") == std::string::npos);
        VERIFY_NO(difference(input, boot));
        QCOMPARE(readLabels(Recording(at("a.tsrun")).workspace().labels), readLabels(at("ten.csv")));

        auto photograph = QImage(toQt(at("boot.png"))).scaled(301, 200).convertToFormat(QImage::Format_RGB32);
        photograph.setText("Camera", "SECRETCAM");
        QVERIFY(photograph.save(toQt(at("photo.jpg"))));
        QVERIFY(asText(readFile(at("photo.jpg"))).find("SECRETCAM") != std::string::npos);
        for (const auto* resize : {"crop", "pad"}) {
            QCOMPARE(type(QString("run cnn.onnx --input photo.jpg --record b.tsrun --keep all --out o.npz --resize ")
                         + resize)
                         .status,
                0);
            const auto [packed, pixels] = unpacked("b.tsrun");
            QVERIFY(packed.find("SECRETCAM") == std::string::npos && packed.find("JFIF") == std::string::npos);
            const auto tensors = readNpz(at("o.npz"));
            VERIFY_NO(difference(pixels, std::ranges::find(tensors, "image", &NamedArray::name)->data));
        }
    }

    void aScriptKeepsWhatItReadsUnlessItSaysOtherwise()
    {
        const auto run = [&](const std::string& text, const QString& more = {}) {
            m_folder.write("work/s.js", text);
            return type("script s.js --backend cpu" + more);
        };
        const auto before = readFile(at("w.npz"));
        VERIFY_NO(run("save('w.npz', {w: load('w.npz').w.mul(2)})").unlessRefusal({"w.npz", "{overwrite: true}"}));
        VERIFY_NO(run("save('other.onnx', tensor([1]).exp())").unlessRefusal({"other.onnx", "another model"}));
        QVERIFY(readFile(at("w.npz")) == before);
        QCOMPARE(run("save('w.npz', {w: load('w.npz').w.mul(2)}, {overwrite: true})").status, 0);
        QCOMPARE(run("save('w.npz', {w: load('w.npz').w.mul(2)})", " --overwrite").status, 0);
        VERIFY_NO(difference(readNpz(at("w.npz"))[0].data, floats({20, 24}, {2})));
        for (const std::string function : {"exp", "sin"})
            QCOMPARE(run("save('own.onnx', tensor([1])." + function
                         + "()); loadModel('own.onnx'); save('own.onnx', tensor([2]).abs())")
                         .status,
                0);
    }

    void aScriptStaysInItsFolderHoweverAPathIsSpelt()
    {
        fs::create_directories(at("in/tf"));
        fs::create_directories(at("in/named"));
        fs::create_directory_symlink("..", at("in/link"));
        fs::create_symlink("../../a/model.json", at("in/tf/model.json"));
        for (const auto* line :
            {"load('link/w.npz')", "load('nope/../link/w.npz')", "load('a/b/../../nope/../link/w.npz')",
                "save('nope/../link/new.npy', 1)", "loadModel('tf')", "load('tf')"}) {
            m_folder.write("work/in/s.js", line);
            VERIFY_NO(type("script in/s.js --backend cpu").unlessRefusal({"outside the script's folder"}));
        }
        QVERIFY(!fs::exists(at("new.npy")));

        fs::copy(at("a"), at("in/named"));
        fs::create_symlink("../../ten.csv", at("in/named/dict.txt"));
        m_folder.write("work/in/s.js", "console.log(JSON.stringify(loadModel('named').metadata))");
        const auto outcome = type("script in/s.js --backend cpu");
        QVERIFY2(outcome.status == 0 && !outcome.out.contains("Ward 7"), outcome.out + outcome.errors);
    }
};

QTEST_GUILESS_MAIN(SavingTest)
#include "SavingTest.moc"
