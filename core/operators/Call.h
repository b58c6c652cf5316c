#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Backend.h"

namespace tensorscope {

/// One use of an operator: a layer and the tensors that reach it. Errors need not name the layer; a run adds that.
class Call {
public:
    /// Runs the subgraph in an attribute on its inputs, and gives its outputs.
    using BodyRunner = std::function<std::vector<Tensor>(std::string_view, std::span<const Tensor>)>;

    Call(const Layer& layer, std::span<const Tensor> inputs, Backend& backend, BodyRunner bodies = {},
        std::uint64_t stream = 0)
        : m_layer(layer), m_inputs(inputs), m_backend(backend), m_bodies(std::move(bodies)), m_stream(stream)
    {
    }

    const Layer& layer() const { return m_layer; }
    /// The version of the layer's vocabulary that the model uses.
    int version() const { return m_layer.version; }
    /// Where the layer runs. Tensors that the operator makes up belong here, and shapes on its host().
    Backend& backend() const { return m_backend; }

    /// Tells apart the uses of one layer that must draw different random numbers, such as a loop's iterations.
    std::uint64_t stream() const { return m_stream; }

    /// All inputs; those left out are empty.
    std::span<const Tensor> inputs() const { return m_inputs; }
    bool hasInput(std::size_t index) const { return index < m_inputs.size() && m_inputs[index]; }
    /// Fails if the input is left out.
    const Tensor& input(std::size_t index) const;
    /// Empty if the input is left out.
    Tensor optionalInput(std::size_t index) const { return hasInput(index) ? m_inputs[index] : Tensor(); }
    /// The values of an input that the operator registered as needed on the host.
    std::vector<std::int64_t> integers(std::size_t index) const { return input(index).toData().toIntegers(); }
    std::vector<double> numbers(std::size_t index) const { return input(index).toData().toDoubles(); }

    std::size_t outputCount() const { return m_layer.outputs.size(); }
    /// Whether the layer names this output, so that it is worth computing.
    bool wantsOutput(std::size_t index) const { return index < outputCount() && m_layer.outputs[index] != noValue; }

    bool hasAttribute(std::string_view name) const { return m_layer.attributes.contains(name); }
    /// An attribute as one of Attribute's alternatives. Fails if it is missing or of another kind, except that
    /// integers serve as numbers.
    template <typename T>
    T required(std::string_view name) const;
    /// The same with a default, whose type chooses the kind: any integer or bool, double, text, or a vector.
    template <typename T>
    auto attribute(std::string_view name, const T& fallback) const
    {
        if constexpr (std::is_same_v<T, bool>)
            return hasAttribute(name) ? required<std::int64_t>(name) != 0 : fallback;
        else if constexpr (std::is_integral_v<T>)
            return hasAttribute(name) ? required<std::int64_t>(name) : std::int64_t{fallback};
        else if constexpr (std::is_convertible_v<T, std::string>)
            return hasAttribute(name) ? required<std::string>(name) : std::string(fallback);
        else
            return hasAttribute(name) ? required<T>(name) : fallback;
    }

    std::vector<Tensor> runBody(std::string_view attribute, std::span<const Tensor> inputs) const;

private:
    const Layer& m_layer;
    std::span<const Tensor> m_inputs;
    Backend& m_backend;
    BodyRunner m_bodies;
    std::uint64_t m_stream;
};

/// One of the streams of random numbers that branch off another. The same arguments always give the same one.
std::uint64_t substream(std::uint64_t stream, std::string_view name, std::uint64_t number = 0);

} // namespace tensorscope
