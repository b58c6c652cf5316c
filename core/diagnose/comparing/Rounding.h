#pragma once

#include "core/diagnose/Comparison.h"
#include "core/operators/Evaluation.h"

#include <array>

/// How a comparison finds its pairs and its faults. docs/comparing.md has the method.
namespace tensorscope::comparing {

/// A result, beside what it came to when everything that went into it was moved by a step of its type at random.
struct Rounded {
    Tensor tensor;
    std::array<Tensor, 2> shadows; ///< empty while nothing has moved

    explicit operator bool() const { return bool(tensor); }
};

/// How far rounding moves a tensor: in length, and in one cell.
struct Noise {
    double length = 0;
    double largest = 0;
};

/// Of real values, with cells below the floor left out.
Noise noiseOf(const Rounded& result, const std::optional<Encoding>& encoding, const Data& real, double floor);

/// The relative step between neighbouring numbers. That of float32 has room for other algorithms and orders of sums.
double stepOf(DType dtype);

bool isQuantised(const Graph& graph);
/// Nothing unless the value is integers with one stored scale.
std::optional<Encoding> encodingOf(const Graph& graph, ValueId value, const Tensor& tensor);
/// For each value, whether the values of the inputs go into it, and not just their shapes.
std::vector<bool> findVarying(const Graph& graph, const Feeds& feeds);

/// Computes layers with their shadows. That measures what a layer's types, sizes and condition make of rounding,
/// whatever its operator.
class RoundingModel : Evaluation {
public:
    struct Options {
        /// The least relative step, where the other side computes more coarsely than this one's types say.
        double leastStep = 0;
        /// If so, its integers and its weights are the other side's exactly.
        bool isSameModel = false;
        std::function<bool()> isCancelled;
    };

    RoundingModel(Program& program, std::vector<bool> varying, Options options);

    /// The inputs are in the order of Layer::operands(). `changed` takes the place of the layer.
    std::vector<Rounded> resultsOf(LayerId id, const std::vector<Rounded>& inputs, const Layer* changed = nullptr);
    bool varies(ValueId value) const { return m_varying[value]; }

private:
    Tensor load(const Value& value) override;
    std::vector<Tensor> compute(const Graph& graph, const Layer& layer, std::vector<Tensor> inputs) override;

    /// Also gives how many terms a cell of the result sums.
    std::pair<std::vector<Tensor>, double> computed(
        LayerId id, const std::vector<Tensor>& inputs, const Layer* changed);
    /// Integers by a step, and likewise floats that the layer itself rounds to integers; any other tensor as it is.
    Tensor movedByQuantising(const Layer& layer, const Traits& traits, std::size_t slot, const Tensor& x);
    Tensor moved(const Layer& layer, const Traits& traits, std::size_t slot, const Tensor& x, double terms);
    /// Random, of ±amount around a centre.
    Tensor signsLike(const Tensor& x, double centre, double amount);

    Program& m_program;
    std::vector<bool> m_varying;
    Options m_options;
    std::map<const void*, Tensor> m_bodyConstants;
    std::int64_t m_bodyLayers = 0;
    std::uint64_t m_draws = 0;
    bool m_makesShadow = false;
};

} // namespace tensorscope::comparing
