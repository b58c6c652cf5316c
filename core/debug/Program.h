#pragma once

#include "core/operators/Registry.h"

#include <algorithm>

namespace tensorscope {

/// A model made ready for one backend: its operators looked up, and its weights loaded as they are first needed.
/// Runs share it, one thread at a time.
class Program {
public:
    Program(
        std::shared_ptr<const Model> model, std::shared_ptr<const Registry> registry, std::shared_ptr<Backend> backend);

    /// Another model or backend, with this one's operators and budget.
    std::shared_ptr<Program> like(std::shared_ptr<const Model> model, std::shared_ptr<Backend> backend) const;

    const Model& model() const { return *m_model; }
    const std::shared_ptr<const Model>& sharedModel() const { return m_model; }
    const Graph& graph() const { return *m_graph; }
    Backend& backend() const { return *m_backend; }

    /// Null for a layer that Tensorscope cannot compute.
    const Operator* operatorOf(LayerId layer) const { return m_operators[static_cast<std::size_t>(layer)]; }
    /// A value that has a constant, on the backend. The meta backend reads only those small enough to be shapes.
    const Tensor& constant(ValueId value);

    /// Takes a constant as another program on the same backend has it, loaded or not.
    void shareConstant(ValueId value, const Program& other) { m_constants[value] = other.m_constants[value]; }

    static constexpr std::size_t unlimited = SIZE_MAX;
    /// The bytes that a run's kept tensors may take on the backend and its host, weights apart. The inputs, the
    /// outputs and what later layers still need stay in any case. It is what was set, or less if the device's heap has
    /// not that much beside the weights.
    std::size_t memoryBudget() const { return std::min(m_memoryBudget, m_deviceRoom); }
    void setMemoryBudget(std::size_t bytes) { m_memoryBudget = bytes; }

    /// The program of a layer's subgraph, which is kept. Fails if there is no such subgraph.
    const std::shared_ptr<Program>& body(const Layer& layer, std::string_view attribute);
    /// A subgraph's Graph::capturedValues().
    const std::vector<ValueId>& captures() const { return m_captures; }

private:
    Program(const Program& outer, const Graph& body);
    void findOperators();

    std::shared_ptr<const Model> m_model;
    const Graph* m_graph;
    std::shared_ptr<const Registry> m_registry;
    std::shared_ptr<Backend> m_backend;
    std::vector<const Operator*> m_operators;
    std::vector<Tensor> m_constants;
    std::vector<ValueId> m_captures;
    std::size_t m_memoryBudget = unlimited;
    std::size_t m_deviceRoom = unlimited;
    std::map<const Graph*, std::shared_ptr<Program>> m_bodies;
};

/// "Conv", or "com.microsoft.Attention" outside the standard vocabulary.
std::string operatorName(const Layer& layer);

} // namespace tensorscope
