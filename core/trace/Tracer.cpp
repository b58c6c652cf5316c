#include "core/trace/Tracer.h"

#include "core/tensor/Apply.h"
#include "core/trace/TraceOperators.h"
#include "core/trace/TraceWriter.h"
#include "core/trace/Words.h"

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
    origin->born = ++m_clock;
    if (!origin->isLeaf())
        origin->since = m_clock;
    for (const auto& [tensor, given] : inputs) {
        auto& source = origin->inputs.emplace_back(given);
        if (!given.origin)
            continue;
        if (m_clock - given.origin->since > longestTrace) {
            source = {std::make_shared<Origin>(Origin::Kind::Variable)};
            source.origin->value = tensor.detached();
            source.origin->cutAt = given.origin->born;
            // What lay before it is lost, so nothing can be run again through it.
            source.origin->order = tensor.node() ? highestOrder : 0;
            if (const auto name = given.origin->names.find(given.output); name != given.origin->names.end())
                source.origin->names[0] = name->second;
        }
        origin->since = std::min(origin->since, source.origin->since);
        origin->differentiated = std::max(origin->differentiated, given.origin->differentiated);
        origin->order = std::max({origin->order, given.origin->order, source.origin->order});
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
    auto result = apply(ownLayer("Detach"), {x}, x.tensor.backend()).front();
    result.source.origin->differentiated = 0;
    return result;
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
        fail("{}: {}", wordFor(layer), error.what());
    }

    const auto origin = begin(Origin::Kind::Operation, inputs);
    std::vector<Traced> traced;
    for (int output = 0; output < std::ssize(layer.outputs); ++output) {
        if (output >= std::ssize(results) || !results[output])
            fail("{} has no output {}", layer.op, output + 1);
        // A view takes no memory, but whatever reads it takes as long as if it did.
        if (const auto& result = results[output]; result.byteCount() > result.buffer()->byteCount())
            result.backend().expectRoomFor(result.type());
        // An operator may hand an input back, and the two must not then share one gradient.
        auto& result = results[output];
        if (result.node() && std::ranges::count(tensors, result.node(), &Tensor::node) > 0)
            result = withOwnHistory(result);
        traced.push_back({result, {origin, output}});
    }
    origin->layer = std::move(layer);
    return traced;
}

/// Gradients carry no history, or a sum of them would keep every step of a loop alive. So where one lies between x
/// and y, the trace is run again with the histories that it takes.
Tensor Tracer::throughGradients(const Traced& y, const Traced& x) const
{
    if (!x.source.origin->isLeaf())
        fail("a gradient of a gradient can be taken only with respect to a tensor on which requiresGrad() was called");
    if (y.source.origin->order >= highestOrder)
        fail("gradients can nest {} deep, over the last {} operations; in a loop, call requiresGrad() on each updated "
             "tensor",
            highestOrder, longestTrace);
    TraceWriter writer(TraceWriter::Purpose::Show);
    writer.addInput(x.source, "x", {});
    writer.write({&y.source, 1});
    auto& backend = y.tensor.backend();
    const auto leaf = x.tensor.to(backend).requiringGradient();
    Feeds feeds{{writer.valueOf(x.source), leaf}};
    for (const auto& [id, data] : writer.variables())
        feeds[id] = Tensor::from(data, backend);
    const auto result = writer.valueOf(y.source);
    const auto model = std::make_shared<Model>(Model{.graph = std::move(writer).finish()});
    Run run(std::make_shared<Program>(model, m_registry, backend.shared_from_this()), feeds,
        {.keepAll = true, .histories = true});
    run.advance();
    if (const auto& failures = run.recordSoFar().failures; !failures.empty())
        throw Error(failures.front().message);
    return backward(run.tensor(result), {{leaf}}).wrt(leaf).to(x.tensor.backend());
}

Traced Tracer::gradient(const Gradients& gradients, const Traced& y, const Traced& x)
{
    const auto& of = *y.source.origin;
    auto result = gradients.wrt(x.tensor);
    if (of.differentiated >= x.source.origin->born)
        result = throughGradients(y, x);
    auto origin = begin(Origin::Kind::Operation, {&x, 1});
    if (m_clock - of.since > longestTrace || of.order >= highestOrder || origin->inputs.front() != x.source) {
        origin = leaf(result, Origin::Kind::Variable).source.origin;
        origin->order = highestOrder;
        origin->cutAt = origin->born;
    } else {
        origin->layer = ownLayer("Gradient");
        origin->passages = {{"function", {x.source}, {y.source}}};
        origin->since = std::min(origin->since, of.since);
        origin->order = std::max(origin->order, of.order + 1);
    }
    origin->differentiated = std::max(origin->differentiated, of.born);
    return {result, {origin}};
}

Traced Tracer::withOwnRule(const std::string& name, const std::vector<Traced>& inputs, const Traced& result,
    std::shared_ptr<const OwnRule> rule, const Passage& backward)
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
    origin->layer.attributes["name"] = name;
    origin->layer.attributes["arguments"] = static_cast<std::int64_t>(inputs.size());
    origin->passages = {std::move(forward), {"rule", backward.from, backward.to}};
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
