#include "core/formats/Files.h"
#include "tests/cli/CommandLine.h"
#include "tests/support/TfjsAnswers.h"

#include <QJsonArray>

using namespace tensorscope;
using namespace tensorscope::test;

class TfjsCliTest : public WithCommandLine {
    Q_OBJECT

    /// The classifier's recorded pictures with their targets.
    std::string examples() const
    {
        writeNpz(m_folder / "data.npz",
            std::vector<NamedArray>{{"image", answersOf(m_model, "input").at("image")},
                {"target", answersOf(m_model, "training").at("target")}});
        return m_folder / "data.npz";
    }

    std::filesystem::path m_model = tfjsCase("keras3-classifier");

private Q_SLOTS:
    void init() { resetEnvironment(); }

    void aPipedModelHasItsShardsInTheWorkingFolder()
    {
        const Words arguments{"run", "-", "--backend", "cpu", "--input", examples(), "--out", m_folder / "out.npz"};
        const QByteArray json(std::string(asText(readFile(m_model / "model.json"))).c_str());
        VERIFY_NO(call(arguments, json).unlessRefusal({"standard input", "group1-shard1of1.bin", "missing"}));
        QCOMPARE(call({"info", "-", "--json"}, json)["format"], "tfjs");

        QProcess process;
        process.setWorkingDirectory(m_model.c_str());
        start(process, arguments);
        process.write(json);
        QCOMPARE(outcomeOf(process).status, 0);
        VERIFY_NO(
            difference(readNpz(m_folder / "out.npz").at(0).data, answersOf(m_model, "output").at("scores"), 1e-4));
    }

    void trainingSavesAFolderThatOpensAgain()
    {
        const auto train = [&](const std::string& model, const std::string& steps, const std::string& out) {
            return call({"train", model, "--data", examples(), "--loss", "cross-entropy", "--optimizer", "sgd", "--lr",
                "0.1", "--steps", steps, "--no-shuffle", "--backend", "cpu", "--out", out, "--json"});
        };
        QCOMPARE(train(m_model, "3", m_folder / "tuned").status, 0);
        // Plain gradient descent remembers nothing, so going on from the saved model gives Keras's fourth loss.
        const auto resumed = train(m_folder / "tuned", "1", m_folder / "again.json")["losses"][0].toDouble();
        QVERIFY(std::abs(resumed - answersOf(m_model, "training").at("losses").at(3)) < 1e-4);
        VERIFY_NO(
            train(m_folder / "tuned/model.json", "1", m_folder / "tuned").unlessRefusal({"original", "--overwrite"}));
        QCOMPARE(train(m_model, "3", m_folder / "tuned.onnx").status, 0);
        QCOMPARE(call({"diff", m_folder / "tuned.onnx", "--against", m_folder / "tuned"}).status, 0);
        VERIFY_NO(train(m_model, "1", m_folder / "tuned.pt").unlessRefusal({"cannot be saved as .pt", ".json"}));
    }

    void thePublishedModelsLackNoOperator()
    {
        const auto corpus = sourceFile("../shared/corpus/tfjs");
        if (!std::filesystem::exists(corpus))
            QSKIP("The published models are not there.");
        for (const auto& entry : std::filesystem::directory_iterator(corpus)) {
            if (!entry.is_directory())
                continue;
            const auto outcome = call({"info", entry.path(), "--json"});
            QCOMPARE(outcome.status, 0);
            // An AutoML detector begins by decoding a file.
            for (const auto name : outcome["unsupported"].toArray())
                QVERIFY2(name.toString().startsWith("tensorflow.Decode") || name == "tensorflow.Substr",
                    entry.path().c_str());
        }
    }
};

QTEST_GUILESS_MAIN(TfjsCliTest)
#include "TfjsCliTest.moc"
