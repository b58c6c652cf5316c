#include "core/backward/Attribution.h"
#include "core/backward/LayerFormulas.h"
#include "core/cpu/CpuBackend.h"
#include "core/inspect/GraphAxes.h"
#include "core/inspect/Thumbnail.h"
#include "core/tensor/Operations.h"
#include "tests/support/TfjsAnswers.h"

using namespace tensorscope;
using namespace tensorscope::test;

/// The classifier's feature maps are 4×4×6×6, which by their sizes alone would have their channels first.
class ChannelsLastTest : public QObject {
    Q_OBJECT

    ValueId value(const std::string& name) const { return valueCalled(m_model->graph, name); }

    std::filesystem::path m_folder = tfjsCase("keras3-classifier");
    std::shared_ptr<Backend> m_cpu = makeCpuBackend(1);
    std::shared_ptr<const Model> m_model = std::make_shared<Model>(readTfjs(m_folder));
    std::shared_ptr<Program> m_program = std::make_shared<Program>(m_model, standardOperators(), m_cpu);
    Feeds m_feeds = recordedFeeds(m_folder, m_model->graph, *m_cpu);

private Q_SLOTS:
    void planesAreChannelsAndFilters()
    {
        Run run(m_program, m_feeds, {.keepAll = true});
        run.advance();
        const GraphAxes axes(m_model->graph, run.record());
        const auto& order = axes.of(value("features"));
        QCOMPARE(guessAxes({4, 4, 6, 6}, order), (PlaneAxes{3, 1, 2, Shape(4)}));
        QCOMPARE(guessAxes({4, 4, 6, 6}).series, 1);
        QCOMPARE(guessAxes({8, 6, 3}, guessedAxesOf({8, 6, 3})), (PlaneAxes{2, 0, 1, Shape(3)}));
        QCOMPARE(guessAxes({3, 3, 3, 6}, axes.of(value("sequential/conv/kernel"))), (PlaneAxes{3, 0, 1, Shape(4)}));

        const auto features = run.tensor(value("features"));
        VERIFY_NO(
            difference(thumbnail(features, order).toData(), mean(narrow(features, 0, 0, 1), {0, 3}).toData(), 1e-6));
    }

    void gradCamIsTensorFlows()
    {
        const auto objective = objectiveOfCells(m_model->graph, value("scores"), "0, 1");
        const auto found =
            attribute(m_program, m_feeds, {.method = AttributionMethod::GradCam, .objective = objective});
        QCOMPARE(found.value, value("fixed"));
        const auto wanted = answersOf(m_folder, "attribution").at("gradcam");
        QVERIFY(std::ranges::max(wanted.toDoubles()) > 1e-3);
        VERIFY_NO(difference(found.map, wanted, 1e-3, 1e-7));
    }

    void aFinalSoftmaxIsNotAppliedAgain()
    {
        Run run(m_program, m_feeds, {.keepAll = true});
        run.advance();
        const auto scores = answersOf(m_folder, "output").at("scores");
        const auto wanted = -std::log(scores.at(2) * scores.at(5) * scores.at(8) * scores.at(11)) / 4;
        QVERIFY(std::abs(crossEntropy(m_model->graph, value("scores"), 2).valueIn(run) - wanted) < 1e-5);
    }

    void layersHaveTheirTextbookFormulas()
    {
        const auto forwardOf = [](const Graph& graph, std::string_view layer) {
            return plainText(formulaOf(graph.layer(graph.findLayer(layer))).forward);
        };
        QCOMPARE(forwardOf(m_model->graph, "conv"), "x ∗ W + b");
        QCOMPARE(forwardOf(m_model->graph, "scores"), "φ(z),  z = x W + b");
        const auto graph = readTfjs(tfjsCase("graph-classifier")).graph;
        QCOMPARE(forwardOf(graph, "conv/Conv2D"), "x ∗ W");
        QCOMPARE(forwardOf(graph, "BiasAdd"), "a + b");
        QCOMPARE(forwardOf(graph, "Relu6"), "clip(x, 0, 6)");
        QCOMPARE(forwardOf(graph, "norm/FusedBatchNorm"), forwardOf(m_model->graph, "norm"));
    }
};

QTEST_APPLESS_MAIN(ChannelsLastTest)
#include "ChannelsLastTest.moc"
