#pragma once

#include "core/operators/tensorflow/Families.h"
#include "core/operators/tensorflow/Spatial.h"

namespace tensorscope::keras {

using onnx::alignedAt;
using onnx::asFloating;
using onnx::choice;
using onnx::countBetween;
using onnx::expectRank;
using onnx::expectShape;
using onnx::Integers;
using onnx::Numbers;
using onnx::sizesBetween;
using tensorflow::allInputs;

/// Enters operators under the vocabulary "keras".
class Table : public OperatorTable {
public:
    explicit Table(Registry& registry);

    /// For NAME1D, NAME2D and so on. The function is told the number of spatial axes, which its input has.
    void addSpatial(const std::string& name, std::size_t mostAxes, Tensor (*compute)(const Call&, std::size_t),
        const Traits& traits, std::string_view suffix = {});
    tensorflow::OnnxRule borrow(const std::string& op) const { return {registry(), op}; }
};

/// An attribute that is one integer or a list of them.
Integers integerList(const Call& call, std::string_view attribute, const Integers& usual);
/// The same with one entry for each of so many axes; a single one serves all.
Shape forEachAxis(const Call& call, std::string_view attribute, std::size_t axes, std::int64_t usual);
/// An attribute that is one number or a list of them, as a tensor like x.
Tensor numberTensor(const Call& call, std::string_view attribute, double usual, const Tensor& x);
bool isChannelsLast(const Call& call);
tensorflow::Sliding slidingOf(const Call& call, std::size_t axes);
/// Applies the activation that an attribute names.
Tensor withActivation(
    const Call& call, const Tensor& x, std::string_view attribute = "activation", const char* usual = "linear");
/// The first input, which a layer that computes takes as floating.
Tensor floatingInput(const Call& call);

/// Sets the attribute `training`. As in Keras, a layer that its model calls with training=False stays at rest.
std::vector<StatisticUpdate> setTraining(Graph& graph, Layer& layer, Mode mode);
/// In training, the factors by which dropout at the rate in an attribute multiplies a tensor like x; else empty.
Tensor dropoutFactors(const Call& call, std::string_view rate, const Tensor& x);

void addActivations(Table& table);
void addAttention(Table& table);
void addMerges(Table& table);
void addNoise(Table& table);
void addNormalizations(Table& table);
void addPooling(Table& table);
void addPreprocessing(Table& table);
void addProducts(Table& table);
void addRecurrences(Table& table);
void addReshaping(Table& table);
void addWrappers(Table& table);

} // namespace tensorscope::keras
