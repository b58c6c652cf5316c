// The part of Run that runs the subgraphs of If, Loop and their like.
#include "core/debug/Run.h"

#include "core/debug/Placement.h"
#include "core/tensor/MetaBackend.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// Shapes are worked out as a model opens, which must not take long.
constexpr std::int64_t mostInferredBodyRuns = 2000;

Feeds capturedFor(const Program& body, const Graph& outer, const Layer& layer, std::span<const Tensor> captures)
{
    Feeds feeds;
    for (const auto inner : body.captures()) {
        const auto found = std::ranges::find(layer.captures, body.graph().value(inner).name,
            [&](ValueId id) -> const std::string& { return outer.value(id).name; });
        if (found != layer.captures.end())
            feeds[inner] = captures[found - layer.captures.begin()];
    }
    return feeds;
}

} // namespace

std::vector<Tensor> Run::runBody(const Layer& layer, std::string_view name, std::span<const Tensor> inputs,
    std::span<const Tensor> captures, std::int64_t turn)
{
    auto& top = m_outer != nullptr ? *m_outer : *this;
    const bool infersShapes = m_program->backend().info().kind == DeviceKind::Meta;
    if (++top.m_bodyRuns > mostInferredBodyRuns && infersShapes)
        throw ValuesUnknown();
    if (top.m_bodyRuns > mostBodyRuns)
        fail("it has not ended after {} iterations, which is the limit", mostBodyRuns);
    if (top.m_isCancelled && top.m_isCancelled())
        fail("it was cancelled after {} iterations", turn);

    const auto program = m_program->body(layer, name);
    const auto& graph = program->graph();
    if (inputs.size() != graph.inputs.size())
        fail("its {} takes {} inputs, but there are {}", name, graph.inputs.size(), inputs.size());
    auto feeds = capturedFor(*program, m_graph, layer, captures);
    for (std::size_t i = 0; i < inputs.size(); ++i)
        feeds[graph.inputs[i]] = inputs[i];
    const auto stream = substream(substream(m_stream, layer.name), name, turn);
    if (m_visit != nullptr && m_visit->name == name && m_visit->iterations++ <= m_visit->iteration) {
        m_visit->feeds = feeds;
        m_visit->stream = stream;
    }

    const auto watches = [](const Hook& hook) { return bool(hook.afterBody); };
    Run inner(program, feeds, {.keepAll = std::ranges::any_of(top.m_hooks, watches)}, &top);
    inner.m_stream = stream;
    inner.advance();
    for (const auto& failure : inner.m_record.failures) {
        const auto message = fmt::format(
            "in {}, {}", name == "body" ? fmt::format("iteration {}", turn) : std::string(name), failure.message);
        if (failure.kind == Failure::Kind::Unsupported)
            throw Unsupported(message);
        if (failure.kind == Failure::Kind::Invalid)
            throw Error(message);
    }
    for (const auto& hook : top.m_hooks) {
        if (hook.afterBody)
            hook.afterBody(inner);
    }
    std::vector<Tensor> outputs;
    for (const auto id : graph.outputs) {
        outputs.push_back(inner.tensor(id));
        if (!outputs.back() && infersShapes)
            throw ValuesUnknown();
        if (!outputs.back())
            fail("nothing gives the output {} of its {}", graph.value(id).name, name);
    }
    return outputs;
}

BodyVisit Run::visit(LayerId id, std::string_view name, std::int64_t iteration)
{
    const auto& layer = m_graph.layer(id);
    const auto program = m_program->body(layer, name);
    const auto inputs = inputsOf(layer);
    BodyVisit visit{std::string(name), iteration, 0,
        capturedFor(*program, m_graph, layer, std::span(inputs).subspan(layer.inputs.size()))};

    m_visit = &visit;
    try {
        if (m_program->operatorOf(id) != nullptr)
            compute(id, inputs, false);
    } catch (const std::exception& error) {
        // The iteration that fails is the one most worth seeing.
        visit.failure = error.what();
    }
    m_visit = nullptr;

    visit.iteration = std::clamp<std::int64_t>(visit.iterations - 1, 0, iteration);
    return visit;
}

} // namespace tensorscope
