#include "core/formats/Files.h"
#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

#include <QJsonArray>
#include <QJsonDocument>

using namespace tensorscope;
using namespace tensorscope::test;

/// Pictures and sounds that are prepared as a model says; the files are from tests/makers/record_input_cases.py.
class InputsWindowTest : public WithWindow {
    Q_OBJECT

    static QString data(const std::string& name) { return toQt(sourceFile("tests/data/inputs/" + name).string()); }

private Q_SLOTS:
    static void init() { startAfresh(); }

    static void eachStepSaysOnWhoseWordItIsTaken()
    {
        const Driver app({data("detector.onnx"), "--input", data("picture.png"), "--backend", "cpu"});
        app.click("input 0");
        QCOMPARE(app.text("origin resize"), "stated");
        QCOMPARE(app.text("preprocessing"), "Letterbox to 24×24, bilinear. Stated in Ultralytics' metadata.");
        app.pick("step resize", 0);
        QCOMPARE(app.text("origin resize"), "chosen");
    }

    static void aReleasedWorkspaceKeepsTheGuessesThatItWasMadeWith()
    {
        const Scratch scratch;
        for (const auto version : {1, 2}) {
            writeFile(scratch / "old.tensorscope",
                fmt::format(
                    R"({{"format": "tensorscope-workspace", "version": {}, "model": "{}", "inputs": [{{"name": "x", "file": "{}"}}]}})",
                    version, data("detector.onnx").toStdString(), data("picture.png").toStdString()));
            const Driver app({toQt((scratch / "old.tensorscope").string()), "--backend", "cpu"});
            const auto& input = app.workbench().inputs()->prepared()->begin()->second;
            QCOMPARE(input.data.shape().back(), version == 1 ? 224 : 24);
            QCOMPARE(input.settings.resize, version == 1 ? "crop" : "model");
            QCOMPARE(input.settings.normalise, version == 1 ? "imagenet" : "unit");
        }
    }

    static void aDroppedSoundIsTranscribed()
    {
        const Driver app({data("whisper/model.onnx"), "--backend", "cpu"});
        QVERIFY(app.find("generate") == nullptr);
        app.drop(toPath(data("sound.mp3")));
        app.drop(toPath(data("sound.wav")));
        app.click("generate");
        QTRY_VERIFY(!app.workbench().next()->isGenerating());
        app.settle();
        QFile answers(data("whisper/expected.json"));
        QVERIFY(answers.open(QIODevice::ReadOnly));
        const auto ids = QJsonDocument::fromJson(answers.readAll())["ids"].toArray();
        QCOMPARE(app.workbench().next()->generated().size(), ids.size());
        QVERIFY(app.text("transcript").startsWith(QString("w%1 w%2").arg(ids[3].toInt()).arg(ids[4].toInt())));
        QCOMPARE(app.workbench().next()->opened(), ids.size() - 1);

        app.click("alignment", QPointF(50, 1));
        app.press(Qt::Key_Up);
        QCOMPARE(app.workbench().next()->opened(), ids.size() - 2);
        QCOMPARE(app.workbench().next()->generated().size(), ids.size());

        app.drop(toPath(data("sound.ogg")));
        QVERIFY(app.workbench().next()->generated().isEmpty());
        QCOMPARE(app.text("transcript"), "");
    }

    static void anOutputThatIsSoundHasNoClasses()
    {
        const Driver app({data("waveform.onnx"), "--input", data("sound.wav"), "--backend", "cpu", "--run"});
        QVERIFY(app.workbench().debugger()->isStarted());
        QVERIFY(!app.workbench().classes()->isClassifier());
    }

    static void timeIsInSecondsAndSurvivesASave()
    {
        const Scratch scratch;
        const auto workspace = toQt((scratch / "sound.tensorscope").string());
        {
            const Driver app({data("whisper/model.onnx"), "--input", data("sound.wav"), "--backend", "cpu", "--run"});
            app.click("input 0");
            app.click("start");
            app.press(Qt::Key_A, Qt::ControlModifier);
            app.type("0.25");
            app.press(Qt::Key_Return);
            app.workbench().workspace()->save(workspace, {}, 1);
            app.settle();
        }
        const Driver app(QStringList{workspace});
        app.select("input_features");
        QCOMPARE(app.probe().view()->labelsAlong(2)->at(10), "0.35 s");
    }
};

QTEST_MAIN(InputsWindowTest)
#include "InputsWindowTest.moc"
