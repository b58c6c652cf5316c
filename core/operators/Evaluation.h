#pragma once

#include "core/operators/Call.h"

namespace tensorscope {

/// Computes a graph with the standard operators, where there is no Run to step, time or keep it.
class Evaluation {
public:
    explicit Evaluation(Backend& backend) : m_backend(backend) {}
    virtual ~Evaluation() = default;
    Evaluation(const Evaluation&) = delete;
    Evaluation& operator=(const Evaluation&) = delete;

    /// Computes only what the outputs need. Fails with the layer named.
    std::vector<Tensor> outputsOf(
        const Graph& graph, std::span<const Tensor> inputs, const std::map<std::string, Tensor>& captured = {});

protected:
    virtual Tensor load(const Value& value) { return Tensor::from(value.constant->load(), m_backend); }
    /// `inputs` are in the order of Layer::operands().
    virtual std::vector<Tensor> compute(const Graph& graph, const Layer& layer, std::vector<Tensor> inputs);

private:
    Backend& m_backend;
};

} // namespace tensorscope
