#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// Which values of a graph say what a tensor's integers stand for: real = (integer - zero point) × scale.
struct Quantisation {
    ValueId scale = noValue;
    ValueId secondScale = noValue; ///< a bias's scale is the product of two
    ValueId zeroPoint = noValue; ///< 0 if there is none
    std::optional<std::int64_t> axis; ///< along which they may vary
    std::int64_t blockSize = 0;
    /// Where the integers saturate, if they have fewer bits than the type that holds them.
    std::optional<std::pair<double, double>> limits;
    /// The numbers themselves, in place of those values, where a layer's attributes have them.
    std::vector<double> statedScales;
    std::vector<std::int64_t> statedZeroPoints;
};

/// From the layer that makes or reads a value, through layers that only move or select, such as Reshape and MaxPool.
std::optional<Quantisation> findQuantisation(const Graph& graph, ValueId value);

/// A quantised tensor, with what its integers stand for.
struct QuantisedTensor {
    Tensor integers;
    Tensor scale; ///< broadcasts to the integers
    Tensor zeroPoint; ///< likewise
    Statistics scales;
    Statistics zeroPoints;
    /// How many are their type's least or greatest, other than the zero point: that stands for a ReLU's zeros.
    std::int64_t saturated = 0;

    /// Computes the real values.
    Tensor real() const;
};

/// Nothing if `tensorOf` gives an empty tensor for a parameter, or the parameters do not fit the integers.
std::optional<QuantisedTensor> readQuantised(
    const Tensor& integers, const Quantisation& quantisation, const std::function<Tensor(ValueId)>& tensorOf);

/// Counts the saturated values of a run's quantised results, before the run lets go of them.
class SaturationCounter {
public:
    /// For Hook::afterLayer.
    void count(Run& run, LayerId layer);
    /// Waits for the device.
    std::map<ValueId, std::int64_t> counts() const;

private:
    std::map<ValueId, Tensor> m_zeroPoints; ///< those that were computed, which a run may release early
    std::map<ValueId, Tensor> m_counts;
};

} // namespace tensorscope
