#include "core/cpu/CpuBackend.h"
#include "core/debug/Inputs.h"
#include "core/formats/onnx/OnnxReader.h"
#include "gpu/VulkanBackend.h"

#include <QDir>
#include <QTest>

using namespace tensorscope;

/// Whole models under the validation layers: the samples, or those in the folder that TENSORSCOPE_MODELS names.
class ModelsTest : public QObject {
    Q_OBJECT

private slots:
    void everyRunGivesTheSameBits_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<Precision>("precision");
        const QDir folder(qEnvironmentVariable("TENSORSCOPE_MODELS", TENSORSCOPE_SOURCE_DIR "/resources/samples"));
        const auto files = folder.entryInfoList({"*.onnx"});
        QVERIFY2(!files.empty(), qPrintable(folder.path() + " has no model"));
        for (const auto& file : files) {
            QTest::newRow(qPrintable(file.fileName())) << file.filePath() << Precision::Full;
            QTest::newRow(qPrintable(file.fileName() + " f16")) << file.filePath() << Precision::Half;
        }
    }

    void everyRunGivesTheSameBits()
    {
        if (vulkanDevices().empty())
            QSKIP("There is no Vulkan device.");
        QFETCH(QString, path);
        QFETCH(Precision, precision);
        std::string messages;
        {
            const auto backend = makeVulkanBackend(
                {.onValidationMessage = [&](std::string_view message) { messages += message; }}, makeCpuBackend());
            backend->setPrecision(precision);
            const auto model = std::make_shared<Model>(readOnnx(path.toStdString()));
            const auto program = std::make_shared<Program>(model, standardOperators(), backend);
            Feeds feeds;
            for (const auto& [input, shape] : completeShapes(model->graph, {}))
                feeds[input] = Tensor::from(randomInput(model->graph, input, shape, 0), *backend);

            // A forward run reuses memory at once and an inspection never does, so a race would tell them apart.
            const auto inspected = Run(program, feeds, RunOptions::inspect()).outputs();
            for (const auto options : {RunOptions(), RunOptions(), RunOptions::inspect()})
                QVERIFY(Run(program, feeds, options).outputs() == inspected);
            QCOMPARE(backend->work().delegated, 0);
        }
        QCOMPARE(messages, "");
    }
};

QTEST_APPLESS_MAIN(ModelsTest)
#include "ModelsTest.moc"
