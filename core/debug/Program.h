#pragma once

#include "core/operators/Registry.h"

#include <algorithm>

namespace tensorscope {

class Replayer;
class WeightStore;

/// A model made ready for one backend: its operators looked up, and its weights loaded as they are first needed.
/// Runs share it, one thread at a time.
class Program {
public:
    /// Programs that are given one store share the weights that their models have in common.
    Program(std::shared_ptr<const Model> model, std::shared_ptr<const Registry> registry,
        std::shared_ptr<Backend> backend, std::shared_ptr<WeightStore> weights = {});

    /// Another model or backend, with this one's operators, weights and budget.
    std::shared_ptr<Program> like(std::shared_ptr<const Model> model, std::shared_ptr<Backend> backend) const;

    const Model& model() const { return *m_model; }
    const std::shared_ptr<const Model>& sharedModel() const { return m_model; }
    const Graph& graph() const { return *m_graph; }
    Backend& backend() const { return *m_backend; }

    /// Null for a layer that Tensorscope cannot compute.
    const Operator* operatorOf(LayerId layer) const { return m_operators[static_cast<std::size_t>(layer)]; }
    /// A value that has a constant, on the backend.
    const Tensor& constant(ValueId value);

    static constexpr std::size_t unlimited = SIZE_MAX;
    /// The bytes that a run's kept tensors may take on the backend and its host, weights apart. The inputs, the
    /// outputs and what later layers still need stay in any case. It is what was set, or less if the device's heap has
    /// not that much beside the weights.
    std::size_t memoryBudget() const { return std::min(m_memoryBudget, m_deviceRoom); }
    void setMemoryBudget(std::size_t bytes) { m_memoryBudget = bytes; }

    /// Has the plans of its runs.
    Replayer& replayer() const { return *m_replayer; }
    /// The bytes that plans may hold.
    std::size_t roomForPlans() const { return std::min(memoryBudget() / 8, std::size_t{4} << 30U); }

    /// The program of a layer's subgraph, which is kept. Fails if there is no such subgraph.
    const std::shared_ptr<Program>& body(const Layer& layer, std::string_view attribute);
    /// A subgraph's Graph::capturedValues().
    const std::vector<ValueId>& captures() const { return m_captures; }

private:
    Program(const Program& outer, const Graph& body);
    void prepare();

    std::shared_ptr<const Model> m_model;
    const Graph* m_graph;
    std::shared_ptr<const Registry> m_registry;
    std::shared_ptr<Backend> m_backend;
    std::shared_ptr<WeightStore> m_weights;
    std::shared_ptr<Replayer> m_replayer;
    std::vector<const Operator*> m_operators;
    std::vector<std::shared_ptr<const Tensor>> m_constants;
    std::vector<ValueId> m_captures;
    std::size_t m_memoryBudget = unlimited;
    std::size_t m_deviceRoom = unlimited;
    std::map<const Graph*, std::shared_ptr<Program>> m_bodies;
};

/// "Conv", or "com.microsoft.Attention" outside the standard vocabulary.
std::string operatorName(const Layer& layer);

/// "cpu" or "vulkan".
inline std::string familyOf(const DeviceInfo& device)
{
    return device.id.substr(0, device.id.find(':'));
}
/// Its id, such as "vulkan:0", followed by ", f16" if it computes in that precision.
inline std::string idAndPrecisionOf(const Backend& backend)
{
    return backend.info().id + (backend.precision() == Precision::Half ? ", f16" : "");
}

} // namespace tensorscope
