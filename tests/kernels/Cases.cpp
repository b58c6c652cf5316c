#include "tests/kernels/Cases.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::test {

std::vector<DType> numericTypes()
{
    std::vector types(floatingTypes.begin(), floatingTypes.end());
    for (const auto dtype : integerTypes)
        types.push_back(dtype);
    return types;
}

std::vector<DType> allTypes()
{
    auto types = numericTypes();
    types.push_back(DType::Bool);
    return types;
}

std::string caseName(std::string_view what, DType dtype, const Shape& shape)
{
    auto name = fmt::format("{} {} ", what, nameOf(dtype));
    for (const auto size : shape)
        name += fmt::format("{}x", size);
    name.pop_back();
    return name;
}

double wrapped(double value, DType dtype)
{
    if (!isInteger(dtype))
        return value;
    const double range = std::ldexp(1, static_cast<int>(8 * sizeOf(dtype)));
    if (value >= (isSigned(dtype) ? -range / 2 : 0) && value < (isSigned(dtype) ? range / 2 : range))
        return value;
    return value - range * std::floor(value / range + (isSigned(dtype) ? 0.5 : 0));
}

double largerOf(double a, double b)
{
    return std::isnan(a) || std::isnan(b) ? notANumber : std::max(a, b);
}

double smallerOf(double a, double b)
{
    return -largerOf(-a, -b);
}

} // namespace tensorscope::test
