#include "core/debug/Run.h"
#include "tests/support/Backends.h"
#include "tests/support/Checks.h"
#include "tests/support/KerasJson.h"

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

using Numbers = std::vector<double>;

const auto masking = kerasLayer("Masking", "masking", "'batch_input_shape': [null, 3, 1]");

/// With summingWeights(), it adds up the steps that it heeds.
std::string summing(const std::string& name, const std::string& more = {}, const std::vector<std::string>& reads = {})
{
    return kerasLayer("SimpleRNN", name, "'activation': 'linear', 'use_bias': false" + more, reads);
}

/// Adds 1 to each step, so that one which is masked would show. It hands on no mask.
std::string addingOne(const std::vector<std::string>& reads = {})
{
    return kerasLayer("Conv1D", "plus", {}, reads);
}

std::map<std::string, Data> summingWeights(std::initializer_list<std::string> layers)
{
    std::map<std::string, Data> weights{{"plus/kernel", floats({1}, {1, 1, 1})}, {"plus/bias", floats({1}, {1})}};
    for (const auto& name : layers)
        weights[name + "/kernel"] = weights[name + "/recurrent_kernel"] = floats({1}, {1, 1});
    return weights;
}

} // namespace

/// One configuration, as Keras and as TensorFlow.js compute it. The answers are worked out from their sources.
class TfjsWritersTest : public OnEveryBackend {
    Q_OBJECT

    Numbers answerOf(const Model& model, const Data& x = floats({2, 0, 5}, {1, 3, 1})) const
    {
        const auto program = std::make_shared<Program>(std::make_shared<Model>(model), m_registry, m_backend);
        return Run(program, {{model.graph.inputs[0], Tensor::from(x, *m_backend)}}).outputs()[0].toDoubles();
    }

    std::shared_ptr<const Registry> m_registry = standardOperators();

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void onlyKerasDilatesADepthwiseFilter()
    {
        const auto answer = [&](const char* writer) {
            const auto layer = kerasLayer("DepthwiseConv2D", "d",
                "'dilation_rate': [1, 2], 'use_bias': false, 'batch_input_shape': [null, 1, 3, 1]");
            return answerOf(layersModel(writer, {layer}, {{"d/depthwise_kernel", floats({1, 10}, {1, 2, 1, 1})}}),
                floats({1, 2, 3}, {1, 1, 3, 1}));
        };
        QCOMPARE(answer(byKeras), Numbers{31});
        QCOMPARE(answer(byTensorFlowJs), (Numbers{21, 32}));
    }

    void onlyKerasLeavesMaskedStepsOutOfAnAverage()
    {
        const std::vector layers{masking, kerasLayer("GlobalAveragePooling1D", "mean")};
        const auto x = floats({2, 0, 4}, {1, 3, 1});
        QCOMPARE(answerOf(layersModel(byKeras, layers), x), Numbers{3});
        QCOMPARE(answerOf(layersModel(byTensorFlowJs, layers), x), Numbers{2});
    }

    void inTensorFlowJsAMaskOutlivesALayerThatDropsIt()
    {
        const std::vector layers{masking, addingOne(), summing("sum")};
        QCOMPARE(answerOf(layersModel(byKeras, layers, summingWeights({"sum"}))), Numbers{3 + 1 + 6});
        QCOMPARE(answerOf(layersModel(byTensorFlowJs, layers, summingWeights({"sum"}))), Numbers{3 + 6});

        const std::vector decoding{
            masking, summing("sum"), kerasLayer("RepeatVector", "twice", "'n': 2"), summing("again")};
        QCOMPARE(answerOf(layersModel(byKeras, decoding, summingWeights({"sum", "again"}))), Numbers{14});
        QCOMPARE(answerOf(layersModel(byTensorFlowJs, decoding, summingWeights({"sum", "again"}))), Numbers{7});
    }

    void inTensorFlowJsAMaskReachesTheBranchThatRunsLater()
    {
        const auto answer = [&](const std::vector<std::string>& joined) {
            const std::vector layers{kerasLayer("InputLayer", "x", "'batch_input_shape': [null, 3, 1]"),
                kerasLayer("Masking", "masking", {}, {"x"}), summing("masked", {}, {"masking"}), addingOne({"x"}),
                summing("plain", {}, {"plus"}), kerasLayer("Concatenate", "y", {}, joined)};
            return answerOf(layersModel(byTensorFlowJs, layers, summingWeights({"masked", "plain"}),
                "'input_layers': [['x', 0, 0]], 'output_layers': [['y', 0, 0]]"));
        };
        QCOMPARE(answer({"masked", "plain"}), (Numbers{7, 10}));
        QCOMPARE(answer({"plain", "masked"}), (Numbers{9, 7}));
    }

    void sequencesThatAreJoinedKeepTheirMasks()
    {
        const std::vector layers{kerasLayer("InputLayer", "x", "'batch_input_shape': [null, 3, 1]"),
            kerasLayer("Masking", "masking", {}, {"x"}),
            kerasLayer("Concatenate", "both", "'axis': 1", {"masking", "masking"}),
            kerasLayer("GlobalAveragePooling1D", "y", {}, {"both"})};
        QCOMPARE(
            answerOf(layersModel(byKeras, layers, {}, "'input_layers': [['x', 0, 0]], 'output_layers': [['y', 0, 0]]")),
            Numbers{3.5});
    }

    void onlyKerasZeroesTheMaskedStepsOfABidirectional()
    {
        const std::vector layers{masking,
            kerasLayer("Bidirectional", "both",
                "'merge_mode': 'concat', 'layer': " + summing("sum", ", 'return_sequences': true"))};
        const auto weights = summingWeights({"both/forward_sum", "both/backward_sum"});
        QCOMPARE(answerOf(layersModel(byKeras, layers, weights)), (Numbers{2, 7, 0, 0, 7, 5}));
        QCOMPARE(answerOf(layersModel(byTensorFlowJs, layers, weights)), (Numbers{2, 7, 2, 5, 7, 5}));
    }

    void picturesAreResizedAndCroppedOnEachWritersGrid()
    {
        const auto answer = [&](const char* writer, const char* kind, const std::string& config,
                                const std::vector<float>& row) {
            const auto layer = kerasLayer(kind, "y", config + ", 'batch_input_shape': [null, 1, null, 1]");
            return answerOf(layersModel(writer, {layer}), floats(row, {1, 1, std::ssize(row), 1}));
        };
        const std::string doubling = "'size': [1, 2], 'interpolation': 'bilinear'";
        QCOMPARE(answer(byKeras, "UpSampling2D", doubling, {0, 12}), (Numbers{0, 3, 9, 12}));
        QCOMPARE(answer(byTensorFlowJs, "UpSampling2D", doubling, {0, 12}), (Numbers{0, 6, 12, 12}));
        QCOMPARE(answer(byKeras, "Resizing", "'height': 1, 'width': 2", {0, 4, 8, 12}), (Numbers{2, 10}));
        QCOMPARE(answer(byTensorFlowJs, "Resizing", "'height': 1, 'width': 2", {0, 4, 8, 12}), (Numbers{0, 12}));
        // Its box runs from 3/8 to 5/8 of the way from the first pixel to the last, and from 1/4 to the end.
        const std::vector<float> eight{0, 1, 2, 3, 4, 5, 6, 7};
        QCOMPARE(answer(byTensorFlowJs, "CenterCrop", "'height': 1, 'width': 2", eight), (Numbers{3, 4}));
        QCOMPARE(answer(byKeras, "CenterCrop", "'height': 1, 'width': 3", {0, 1, 2, 3}), (Numbers{0, 1, 2}));
        QCOMPARE(answer(byTensorFlowJs, "CenterCrop", "'height': 1, 'width': 3", {0, 1, 2, 3}), (Numbers{1, 2, 3}));
    }
};

QTEST_APPLESS_MAIN(TfjsWritersTest)
#include "TfjsWritersTest.moc"
