#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tensorscope {

/// Sizes, outermost axis first. Empty for a scalar.
using Shape = std::vector<std::int64_t>;
/// Distances between neighbours along each axis, in elements. Zero repeats an element; negative runs backwards.
using Strides = std::vector<std::int64_t>;
/// Axis numbers. The public functions count negative ones from the end.
using Axes = std::vector<std::int64_t>;

/// The most axes that a tensor may have.
constexpr std::size_t maximumRank = 16;
/// The most elements that a tensor may have.
constexpr std::int64_t maximumElements = std::int64_t{1} << 48;

/// The product of the sizes. Fails for a negative size, or more than maximumElements.
std::int64_t elementCount(std::span<const std::int64_t> shape);
/// Row-major strides.
Strides contiguousStrides(const Shape& shape);
/// A row-major position as an index along each axis.
Shape indexOf(std::int64_t position, const Shape& shape);
/// The shape to which both broadcast, by NumPy's rules. Fails with both shapes named.
Shape broadcastShapes(const Shape& a, const Shape& b);
/// An axis in 0…rank-1, counting negative ones from the end. Fails if there is no such axis.
std::size_t resolveAxis(std::int64_t axis, std::size_t rank);
/// Without its axes of size 1.
Shape withoutOnes(Shape shape);
/// "1×3×224×224", or "scalar".
std::string shapeText(const Shape& shape);

} // namespace tensorscope
