#pragma once

#include "core/tensor/Data.h"

#include <cmath>
#include <numbers>
#include <random>

namespace tensorscope {

/// The same numbers for the same seed on every machine: the standard fixes this engine's output, but not that of its
/// distributions.
class Random {
public:
    explicit Random(std::uint64_t seed) : m_engine(seed) {}

    /// Strictly between 0 and 1.
    double uniform() { return (static_cast<double>(m_engine() >> 11U) + 0.5) * 0x1p-53; }
    double normal()
    {
        const auto radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }
    Data normals(const Shape& shape, DType dtype)
    {
        Data data(DType::Float64, shape);
        for (auto& value : data.writableValues<double>())
            value = normal();
        return data.converted(dtype);
    }

private:
    std::mt19937_64 m_engine;
};

} // namespace tensorscope
