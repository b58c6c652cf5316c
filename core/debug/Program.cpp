#include "core/debug/Program.h"

#include "core/tensor/MetaBackend.h"

namespace tensorscope {
namespace {

constexpr std::int64_t largestShapeConstant = 64;

Tensor withoutWeights(const Constant& constant, Backend& meta)
{
    try {
        if (elementCount(constant.shape) <= largestShapeConstant)
            return Tensor::constant(constant.load(), meta);
    } catch (const Error&) {
        // Most shapes are known without the values, and a real run reports the cause.
        return placeholder({constant.dtype, constant.shape}, meta);
    }
    return placeholder({constant.dtype, constant.shape}, meta);
}

/// A quarter of the heap is left to the display and other programs. Even huge weights leave a little, as drivers can
/// page them out.
std::size_t roomBesideWeights(const Graph& graph, std::size_t heap)
{
    if (heap == 0)
        return Program::unlimited;
    auto room = heap / 4 * 3;
    for (const auto& value : graph.values) {
        if (value.constant)
            room -= std::min(room, TensorType{value.constant->dtype, value.constant->shape}.byteCount());
    }
    return std::max(room, heap / 16);
}

} // namespace

Program::Program(
    std::shared_ptr<const Model> model, std::shared_ptr<const Registry> registry, std::shared_ptr<Backend> backend)
    : m_model(std::move(model)), m_graph(&m_model->graph), m_registry(std::move(registry)),
      m_backend(std::move(backend)), m_deviceRoom(roomBesideWeights(*m_graph, m_backend->info().memoryBytes))
{
    findOperators();
}

Program::Program(const Program& outer, const Graph& body)
    : m_model(outer.m_model), m_graph(&body), m_registry(outer.m_registry), m_backend(outer.m_backend),
      m_captures(body.capturedValues())
{
    findOperators();
}

std::shared_ptr<Program> Program::like(std::shared_ptr<const Model> model, std::shared_ptr<Backend> backend) const
{
    auto program = std::make_shared<Program>(std::move(model), m_registry, std::move(backend));
    program->setMemoryBudget(m_memoryBudget);
    return program;
}

void Program::findOperators()
{
    m_constants.resize(graph().values.size());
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
    if (!tensor) {
        const auto& constant = *graph().value(value).constant;
        tensor = m_backend->info().kind == DeviceKind::Meta ? withoutWeights(constant, *m_backend)
                                                            : Tensor::constant(constant.load(), *m_backend);
    }
    return tensor;
}

std::string operatorName(const Layer& layer)
{
    return layer.vocabulary == "onnx" ? layer.op : layer.vocabulary + "." + layer.op;
}

} // namespace tensorscope
