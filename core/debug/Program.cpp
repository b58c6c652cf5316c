#include "core/debug/Program.h"
#include "core/debug/WeightStore.h"
#include "core/plan/Replayer.h"

namespace tensorscope {
namespace {

/// A quarter of the heap is left to the display and other programs. Even huge weights leave a little, as drivers can
/// page them out.
std::size_t roomBesideWeights(const Graph& graph, std::size_t heap)
{
    if (heap == 0)
        return Program::unlimited;
    auto room = heap / 4 * 3;
    for (const auto& value : graph.values) {
        if (value.constant)
            room -= std::min(room, value.constant->storedBytes());
    }
    return std::max(room, heap / 16);
}

} // namespace

Program::Program(std::shared_ptr<const Model> model, std::shared_ptr<const Registry> registry,
    std::shared_ptr<Backend> backend, std::shared_ptr<WeightStore> weights)
    : m_model(std::move(model)), m_graph(&m_model->graph), m_registry(std::move(registry)),
      m_backend(std::move(backend)), m_weights(weights ? std::move(weights) : std::make_shared<WeightStore>()),
      m_deviceRoom(roomBesideWeights(*m_graph, m_backend->info().memoryBytes))
{
    m_weights->prune();
    prepare();
}

Program::Program(const Program& outer, const Graph& body)
    : m_model(outer.m_model), m_graph(&body), m_registry(outer.m_registry), m_backend(outer.m_backend),
      m_weights(outer.m_weights), m_captures(body.capturedValues())
{
    prepare();
}

std::shared_ptr<Program> Program::like(std::shared_ptr<const Model> model, std::shared_ptr<Backend> backend) const
{
    auto program = std::make_shared<Program>(std::move(model), m_registry, std::move(backend), m_weights);
    program->setMemoryBudget(m_memoryBudget);
    return program;
}

void Program::prepare()
{
    m_replayer = std::make_shared<Replayer>();
    // From now on they stay, even if the programs that loaded them go.
    for (const auto& value : graph().values)
        m_constants.push_back(value.constant ? m_weights->find(*value.constant, *m_backend) : nullptr);
    for (const auto& layer : graph().layers)
        m_operators.push_back(m_registry->find(layer));
}

const std::shared_ptr<Program>& Program::body(const Layer& layer, std::string_view attribute)
{
    const auto graph = layer.body(attribute);
    if (!graph)
        fail("the subgraph {} is missing", attribute);
    auto& program = m_bodies[graph.get()];
    if (!program)
        program = std::make_shared<Program>(Program(*this, *graph));
    return program;
}

const Tensor& Program::constant(ValueId value)
{
    auto& tensor = m_constants[value];
    if (!tensor)
        tensor = m_weights->load(*graph().value(value).constant, *m_backend);
    return *tensor;
}

std::string operatorName(const Layer& layer)
{
    return layer.vocabulary == "onnx" ? layer.op : layer.vocabulary + "." + layer.op;
}

} // namespace tensorscope
