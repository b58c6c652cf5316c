#pragma once

#include "tests/kernels/Array.h"

#include <array>

namespace tensorscope::test {

using Tensors = std::vector<Tensor>;
using Arrays = std::vector<Array>;

/// One row of the table, which is run on every backend with its inputs in every layout.
struct Case {
    std::string name;
    Arrays inputs;
    std::function<Tensor(const Tensors&)> compute;
    /// The definition, in double precision.
    std::function<Array(const Arrays&)> expect;
    /// A floating result may be off by the type's precision times (its size + this), the size of what it is made of.
    double magnitude = 0;
};
using Cases = std::vector<Case>;

inline constexpr std::array floatingTypes{DType::Float32, DType::Float64, DType::Float16, DType::BFloat16};
inline constexpr std::array integerTypes{
    DType::Int32, DType::Int64, DType::UInt8, DType::Int8, DType::UInt16, DType::Int16, DType::UInt32, DType::UInt64};
std::vector<DType> numericTypes();
std::vector<DType> allTypes();

/// "what type shape".
std::string caseName(std::string_view what, DType dtype, const Shape& shape);
/// What an integer type keeps of a whole number.
double wrapped(double value, DType dtype);
/// NaN wins.
double largerOf(double a, double b);
double smallerOf(double a, double b);

void addElementwiseCases(Cases& cases);
void addMoveCases(Cases& cases);
void addAxisCases(Cases& cases);
void addProductCases(Cases& cases);

} // namespace tensorscope::test
