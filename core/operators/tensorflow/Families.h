#pragma once

#include "core/operators/Table.h"
#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/OnnxRule.h"
#include "core/tensor/Operations.h"

namespace tensorscope::tensorflow {

using onnx::alignedAt;
using onnx::allInputs;
using onnx::asFloating;
using onnx::checkedIndices;
using onnx::choice;
using onnx::countBetween;
using onnx::expectRank;
using onnx::expectShape;
using onnx::inputsBetween;
using onnx::integerInput;
using onnx::Integers;
using onnx::numberInput;
using onnx::OnnxRule;
using onnx::sizesBetween;
using onnx::widened;

using tensorscope::Attributes;

/// Enters operators under the vocabulary "tensorflow".
///
/// A Switch gives an empty optional on the side that it does not take. Every operator but Merge hands that on without
/// computing. A layer's attribute `control_inputs` counts its last inputs that it has for that purpose alone.
class Table : OperatorTable {
public:
    explicit Table(Registry& registry);

    void add(const std::string& name, const Compute& compute, Traits traits = {});
    OnnxRule borrow(const std::string& op) const { return {registry(), op}; }
};

/// An attribute that holds a type by NumPy's name.
DType namedType(const Call& call, std::string_view attribute, DType usual);
/// Integers as a tensor on the host.
Tensor onHost(const Call& call, const Integers& values, Shape shape, DType dtype = DType::Int32);

void addActivations(Table& table);
void addArithmetic(Table& table);
void addControlFlow(Table& table);
void addDetection(Table& table);
void addGenerators(Table& table);
void addImages(Table& table);
void addIndexing(Table& table);
void addLists(Table& table);
void addNormalizations(Table& table);
void addPooling(Table& table);
void addProducts(Table& table);
void addReductions(Table& table);
void addSegments(Table& table);
void addShapes(Table& table);
void addSlicing(Table& table);

} // namespace tensorscope::tensorflow
