#pragma once

#include "core/operators/Call.h"

/// The ways in which ONNX's operators take what is not their data.
namespace tensorscope::onnx {

using Integers = std::vector<std::int64_t>;
using Numbers = std::vector<double>;

/// A list that early versions have as an attribute, and later ones as a host input; empty if it is left out.
Integers listArgument(const Call& call, std::string_view attribute, std::size_t input);
/// The inputs from `first` up to `end`, none of which may be left out.
std::vector<Tensor> inputsBetween(const Call& call, std::size_t first, std::size_t end);
std::vector<Tensor> allInputs(const Call& call);
/// Fails unless an input holds one value.
void expectOneValue(const Call& call, std::size_t input);
/// A host input that holds one value.
std::int64_t integerInput(const Call& call, std::size_t input);
double numberInput(const Call& call, std::size_t input);
/// A text attribute that must be one of these. The first is the default.
std::string choice(const Call& call, std::string_view attribute, std::initializer_list<std::string_view> choices);
/// An attribute that names an element type.
DType typeAttribute(const Call& call, std::string_view attribute);
DType typeAttribute(const Call& call, std::string_view attribute, DType usual);
/// Fail, with the input's shape named, unless it has this rank or shape. One that is left out has any shape.
void expectRank(const Call& call, std::size_t input, std::size_t rank);
void expectShape(const Call& call, std::size_t input, const Shape& shape);
/// Whether the run only works out shapes, so that there are no values to read and none worth making.
bool wantsOnlyShapes(const Call& call);
/// For an operator that works through an axis or a window in turns. Fails past a million. Shapes come from a file, so
/// shape inference gives up far sooner.
void expectFewTurns(Backend& backend, std::int64_t turns);
/// The same for one that keeps a table of so many numbers on the host.
void expectRoomForTable(Backend& backend, const Shape& shape);
/// Axes in 0…rank-1, each at most once.
Axes resolveAxes(const Axes& axes, std::size_t rank);

/// Some of a shape's sizes, and their product.
Shape sizesBetween(const Shape& shape, std::size_t first, std::size_t end);
std::int64_t countBetween(const Shape& shape, std::size_t first, std::size_t end);
/// A tensor as a matrix whose columns begin at an axis.
Tensor flattened(const Tensor& x, std::size_t axis);
/// Appends axes of size 1, so that a tensor broadcasts from an axis of one of this rank on.
Tensor alignedAt(const Tensor& x, std::size_t axis, std::size_t rank);
/// The halves as float32, for a layer of several steps that must round only once; any other type as it is.
Tensor widened(const Tensor& x);
/// The same, with integers as float32 too.
Tensor asFloating(const Tensor& x);
/// Integers as int64. One outside 0…count-1 fails the layer, without the device being waited for.
Tensor checkedIndices(const Tensor& indices, std::int64_t count);
/// Each slice along the first axis, without that axis.
std::vector<Tensor> unstacked(const Tensor& x);
/// The inverse. `like` has a slice's type and shape, in case there are none.
Tensor stacked(std::vector<Tensor> slices, const Tensor& like);

} // namespace tensorscope::onnx
