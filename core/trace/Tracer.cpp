#include "core/trace/Tracer.h"

#include "core/tensor/Apply.h"
#include "core/trace/TraceOperators.h"

#include <algorithm>

namespace tensorscope {

namespace {

/// A leaf's values stay as long as any trace reaches it, so it ages the traces as an operation does for so many bytes.
constexpr std::size_t bytesPerTick = 8192;

Layer ownLayer(std::string_view op)
{
    return {.vocabulary = std::string(traceVocabulary), .op = std::string(op), .version = 1, .outputs = {0}};
}

} // namespace

std::shared_ptr<Origin> Tracer::begin(Origin::Kind kind, std::span<const Traced> inputs)
{
    auto origin = std::make_shared<Origin>(kind);
    origin->lines = m_lines;
    origin->scope = m_scope;
    if (!origin->isLeaf())
        origin->since = ++m_clock;
    for (const auto& [tensor, given] : inputs) {
        auto& source = origin->inputs.emplace_back(given);
        if (!given.origin)
            continue;
        if (m_clock - given.origin->since > longestTrace) {
            source = {std::make_shared<Origin>(Origin::Kind::Variable)};
            source.origin->value = tensor.detached();
            if (const auto name = given.origin->names.find(given.output); name != given.origin->names.end())
                source.origin->names[0] = name->second;
        }
        origin->since = std::min(origin->since, source.origin->since);
        origin->followsGradient = origin->followsGradient || given.origin->followsGradient;
    }
    return origin;
}

Traced Tracer::leaf(Tensor tensor, Origin::Kind kind)
{
    auto origin = begin(kind, {});
    origin->value = tensor.detached();
    m_clock += static_cast<std::int64_t>(tensor.buffer()->byteCount() / bytesPerTick);
    return {std::move(tensor), {std::move(origin)}};
}

Traced Tracer::requiringGradient(const Traced& x)
{
    if (x.source.origin->isLeaf())
        return {x.tensor.node() ? x.tensor : x.tensor.requiringGradient(), x.source};
    return leaf(x.tensor.requiringGradient(), Origin::Kind::Variable);
}

Traced Tracer::detached(const Traced& x)
{
    return apply(ownLayer("Detach"), {x}, x.tensor.backend()).front();
}

std::vector<Traced> Tracer::apply(Layer layer, std::vector<Traced> inputs, Backend& backend)
{
    const auto* entry = m_registry->find(layer);
    if (entry == nullptr)
        fail("there is no operator {}; `tensorscope-cli operators` lists them", operatorName(layer));

    std::vector<Tensor> tensors;
    Backend* place = nullptr;
    for (const auto& input : inputs) {
        auto& tensor = tensors.emplace_back(input.tensor);
        if (tensor && std::ranges::count(entry->hostInputs, tensors.size() - 1) > 0)
            tensor = tensor.to(tensor.backend().host());
        else if (tensor)
            place = place != nullptr ? &meetingPlace(*place, tensor.backend()) : &tensor.backend();
    }
    layer.inputs.assign(inputs.size(), 0);
    Results results;
    try {
        results = entry->compute(Call(layer, tensors, place != nullptr ? *place : backend));
    } catch (const OverLimit&) {
        throw;
    } catch (const Error& error) {
        fail("{}: {}", layer.op, error.what());
    }

    const auto origin = begin(Origin::Kind::Operation, inputs);
    std::vector<Traced> traced;
    for (int output = 0; output < std::ssize(layer.outputs); ++output) {
        if (output >= std::ssize(results) || !results[output])
            fail("{} has no output {}", layer.op, output + 1);
        // A view takes no memory, but whatever reads it takes as long as if it did.
        if (const auto& result = results[output]; result.byteCount() > result.buffer()->byteCount())
            result.backend().expectRoomFor(result.type());
        traced.push_back({results[output], {origin, output}});
    }
    origin->layer = std::move(layer);
    return traced;
}

Traced Tracer::gradient(const Gradients& gradients, const Source& y, const Traced& x)
{
    const auto origin = begin(Origin::Kind::Operation, {&x, 1});
    origin->layer = ownLayer("Gradient");
    origin->followsGradient = true;
    const auto result = gradients.wrt(x.tensor);
    if (m_clock - y.origin->since > longestTrace || origin->inputs.front() != x.source) {
        auto cut = leaf(result, Origin::Kind::Variable);
        cut.source.origin->followsGradient = true;
        return cut;
    }
    origin->passages = {{"function", {x.source}, {y}}};
    origin->since = std::min(origin->since, y.origin->since);
    return {result, {origin}};
}

Traced Tracer::withOwnRule(const std::string& name, const std::vector<Traced>& inputs, const Traced& result,
    std::shared_ptr<const OwnRule> rule, const std::optional<Passage>& backward)
{
    const auto origin = begin(Origin::Kind::Operation, inputs);
    origin->layer = ownLayer("Function");
    origin->label = name;
    Passage forward{"forward", {}, {result.source}};
    std::vector<Tensor> tensors;
    for (const auto& input : inputs) {
        tensors.push_back(input.tensor);
        forward.from.push_back(input.source);
    }
    const auto value = tensorscope::withOwnRule(result.tensor, tensors, std::move(rule));
    if (origin->inputs != forward.from)
        return leaf(value, Origin::Kind::Variable);
    origin->since = std::min(origin->since, result.source.origin->since);
    origin->layer.attributes["arguments"] = static_cast<std::int64_t>(inputs.size());
    origin->passages = {std::move(forward)};
    if (backward)
        origin->passages.push_back({"rule", backward->from, backward->to});
    return {value, {origin}};
}

ModelCall Tracer::call(std::shared_ptr<Program> program, const std::map<ValueId, Traced>& feeds)
{
    Feeds tensors;
    std::vector<Traced> inputs;
    std::vector<ValueId> fed;
    for (const auto& [id, input] : feeds) {
        tensors[id] = input.tensor;
        inputs.push_back(input);
        fed.push_back(id);
    }
    const auto origin = begin(Origin::Kind::Model, inputs);
    origin->model = program->sharedModel();
    origin->fed = std::move(fed);
    return {origin, std::make_shared<Run>(std::move(program), tensors, RunOptions{.keepAll = true, .histories = true})};
}

Traced Tracer::tensorOf(const ModelCall& call, ValueId value)
{
    auto& run = *call.run;
    while (!run.tensor(value) && !run.finished())
        run.step();
    if (const auto tensor = run.tensor(value))
        return {tensor, {call.origin, value}};
    if (const auto& failures = run.recordSoFar().failures; !failures.empty())
        fail("{}: {}", call.origin->model->name, failures.front().message);
    fail("{}: nothing gives {}", call.origin->model->name, run.program().graph().value(value).name);
}

void Tracer::enter(std::string scope)
{
    m_scope = std::make_shared<Scope>(Scope{std::move(scope), m_scope});
}

void Tracer::leave()
{
    if (m_scope)
        m_scope = m_scope->outer;
}

} // namespace tensorscope
