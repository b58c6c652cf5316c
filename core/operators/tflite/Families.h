#pragma once

#include "core/operators/tensorflow/Families.h"
#include "core/operators/tflite/Encoding.h"
#include "core/operators/tflite/FixedPoint.h"

namespace tensorscope::tflite {

using onnx::alignedAt;
using onnx::allInputs;
using onnx::choice;
using onnx::countBetween;
using onnx::expectRank;
using onnx::expectShape;
using onnx::integerInput;
using onnx::Integers;
using onnx::sizesBetween;
using onnx::wantsOnlyShapes;

/// Enters operators under the vocabulary "tflite".
///
/// A layer's attributes are its options, its tensors' scales, `output_type` where that is not its first input's, and
/// `unsupported` with whatever else the reader found in it.
class Table : OperatorTable {
public:
    explicit Table(Registry& registry);

    /// A layer whose first input or output is quantised takes `onIntegers`, and is refused if there is none.
    void add(const std::string& name, const Compute& compute, Traits traits = {}, const Compute& onIntegers = {});
    /// The same with TensorFlow's operator for all else.
    void adopt(const std::string& name, const std::string& op, const Compute& onIntegers = {});
    /// For one that only moves or compares its cells, so that integers need nothing else.
    void adoptForAllTypes(const std::string& name, const std::string& op, bool keepsScale = true);

    const Operator& inTensorFlow(const std::string& op) const;
    onnx::OnnxRule borrow(const std::string& op) const { return {registry(), op}; }
};

DType outputType(const Call& call);
/// Applies `fused_activation_function` to floats.
Tensor withFusedActivation(const Call& call, const Tensor& x);
/// Computes as if the layer had these inputs, and these attributes too.
Results computedWith(const Compute& compute, const Call& call, std::span<const Tensor> inputs, Attributes added = {});

void addActivations(Table& table);
void addArithmetic(Table& table);
void addControlFlow(Table& table);
void addDetection(Table& table);
void addImages(Table& table);
void addMoves(Table& table);
void addProducts(Table& table);
void addQuantisers(Table& table);
void addRecurrences(Table& table);
void addReductions(Table& table);
void addSoftmax(Table& table);
void addSpectra(Table& table);

/// UNIDIRECTIONAL_SEQUENCE_LSTM on int8, with a cell of int16.
Tensor integerLstm(const Call& call);

} // namespace tensorscope::tflite
