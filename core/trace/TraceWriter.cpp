#include "core/trace/TraceWriter.h"

#include "core/graph/Edits.h"
#include "core/tensor/Error.h"
#include "core/trace/TraceOperators.h"
#include "core/trace/Tracer.h"
#include "core/trace/Words.h"

#include <algorithm>
#include <ranges>

namespace tensorscope {

namespace {

std::string nameOr(const Origin& origin, int output, const std::string& otherwise)
{
    const auto found = origin.names.find(output);
    return found != origin.names.end() ? found->second : origin.label.empty() ? otherwise : origin.label;
}

void declare(Value& value, const std::optional<TensorType>& type)
{
    if (type)
        declareType(value, type->dtype, type->shape);
}

/// A layer's subgraphs read the graph around them by name, and so follow its values' new names.
void renameCaptures(Layer& layer, const std::map<std::string, std::string>& names)
{
    for (const auto& attribute : layer.bodyNames()) {
        auto body = *layer.body(attribute);
        std::map<std::string, std::string> inner;
        for (const auto id : body.capturedValues()) {
            if (auto& name = body.values[id].name; names.contains(name)) {
                const auto renamed = inner[name] = names.at(name);
                name = renamed;
            }
        }
        for (auto& each : body.layers)
            renameCaptures(each, inner);
        layer.attributes[attribute] = std::make_shared<const Graph>(std::move(body));
    }
}

} // namespace

TraceSource TraceWriter::operandFor(const Origin& reader, const TraceSource& input) const
{
    const bool converts = !isPlain() && reader.kind == Origin::Kind::Operation && !reader.impliedType
        && reader.layer.vocabulary != traceVocabulary;
    return converts && input.origin && input.origin->impliedType ? input.origin->inputs.front() : input;
}

std::string TraceWriter::freshName(const std::string& wanted)
{
    auto name = wanted;
    for (auto& uses = m_uses[wanted]; uses++ > 0 || m_reserved.contains(name);) {
        name = fmt::format("{}_{}", wanted, std::max(uses, 2));
        if (!m_reserved.contains(name) && m_uses.try_emplace(name, 1).second)
            break;
    }
    return name;
}

ValueId TraceWriter::addValue(const std::string& wanted, const std::vector<int>& lines)
{
    const auto id = m_builder.valueNamed(freshName(wanted.empty() ? "value" : wanted));
    m_lines.resize(static_cast<std::size_t>(id) + 1);
    m_lines[id] = lines;
    return id;
}

void TraceWriter::addInput(const TraceSource& source, const std::string& name, const std::optional<TensorType>& type)
{
    const auto id = addValue(name, {});
    declare(m_builder.value(id), type);
    m_builder.addInput(id);
    m_values.try_emplace(source, id);
    m_stops.push_back(source);
}

void TraceWriter::addOutput(const TraceSource& source, const std::string& name, const std::optional<TensorType>& type)
{
    auto id = valueOf(source);
    if (isPlain()) {
        const auto result = std::exchange(id, m_builder.valueNamed(name));
        m_builder.addLayer({name, "onnx", "Identity", tracedOnnxVersion, {result}, {id}});
        declare(m_builder.value(id), type);
    }
    m_builder.addOutput(id);
}

void TraceWriter::write(std::span<const TraceSource> results)
{
    const auto order = ancestryOf(results, m_stops, true);
    // What is read, and by which pointer. A passage's inside is left to its subgraph, unless it is to be inlined.
    std::map<const Origin*, std::pair<std::shared_ptr<Origin>, std::set<int>>> needed;
    const auto need = [&](const TraceSource& source) {
        if (!m_values.contains(source)) {
            needed[source.origin.get()].first = source.origin;
            needed[source.origin.get()].second.insert(source.output);
        }
    };
    std::ranges::for_each(results, need);
    for (const auto* origin : order | std::views::reverse) {
        if (!needed.contains(origin))
            continue;
        for (const auto& input : origin->sources(false))
            need(operandFor(*origin, input));
        m_scopeSizes[origin->scope.get()] += origin->isLeaf() ? 0 : 1;
        if (isPlain() && !origin->passages.empty())
            need(origin->passages.front().to.front());
    }
    for (const auto* each : order) {
        if (!needed.contains(each))
            continue;
        const auto& [origin, outputs] = needed[each];
        if (origin->isLeaf())
            writeLeaf(origin);
        else if (origin->kind == Origin::Kind::Model)
            writeModel(origin, outputs);
        else
            writeOperation(origin);
    }
}

std::vector<std::string> TraceWriter::scopeOf(const Origin& origin)
{
    std::vector<std::string> path;
    for (const auto* scope = origin.scope.get(); scope != nullptr; scope = scope->outer.get()) {
        auto& name = m_scopeNames[scope];
        if (name.empty()) {
            // Two calls of one module are two groups.
            const auto key = fmt::format("{} in {}", scope->name, static_cast<const void*>(scope->outer.get()));
            name = ++m_uses[key] > 1 ? fmt::format("{}_{}", scope->name, m_uses[key]) : scope->name;
        }
        path.insert(path.begin(), name);
    }
    // A group of one layer would show its own name in place of the variable's.
    if (!path.empty() && !origin.names.empty() && m_scopeSizes[origin.scope.get()] == 1)
        path.pop_back();
    return path;
}

void TraceWriter::writeLeaf(const std::shared_ptr<Origin>& origin)
{
    if (m_values.contains({origin}))
        return;
    const auto data = origin->value.toData();
    const bool isInput = origin->kind == Origin::Kind::Variable && m_purpose != Purpose::Store;
    const auto id = addValue(nameOr(*origin, 0, isInput ? "input" : "constant"), origin->lines);
    m_values[{origin}] = id;
    declare(m_builder.value(id), origin->value.type());
    if (isInput) {
        m_builder.addInput(id);
        m_variables[id] = data;
    } else {
        m_builder.value(id).constant = constantOf(data);
    }
}

void TraceWriter::writeOperation(const std::shared_ptr<Origin>& origin)
{
    auto layer = origin->layer;
    if (isPlain() && layer.vocabulary == traceVocabulary) {
        if (layer.op == "Gradient")
            fail("an output depends on a gradient, which ONNX has no operator for");
        m_values.try_emplace(
            {origin}, valueOf(origin->passages.empty() ? origin->inputs.front() : origin->passages.front().to.front()));
        return;
    }
    layer.inputs.clear();
    std::vector<std::string> conversions;
    for (const auto& input : origin->inputs) {
        const auto operand = operandFor(*origin, input);
        if (operand != input) {
            conversions.resize(layer.inputs.size());
            conversions.emplace_back(nameOf(*input.origin->impliedType));
            layer.attributes[conversionsKey] = conversions;
        }
        layer.inputs.push_back(valueOf(operand));
    }
    writePassages(*origin, layer);
    for (int output = 0; output < std::ssize(layer.outputs); ++output) {
        if (layer.outputs[output] == noValue)
            continue;
        layer.outputs[output] = addValue(nameOr(*origin, output, isPlain() ? layer.op : wordFor(layer)), origin->lines);
        m_values.try_emplace({origin, output}, layer.outputs[output]);
    }
    layer.name = m_builder.value(layer.outputs.front()).name;
    layer.scope = scopeOf(*origin);
    m_builder.addLayer(std::move(layer));
}

/// The variables that a passage reads besides its own inputs become further inputs of the layer, so that they can be
/// moved, and get their gradients.
void TraceWriter::writePassages(const Origin& origin, Layer& layer)
{
    std::vector<TraceSource> others;
    for (const auto& passage : origin.passages) {
        auto reads = passage.to;
        for (const auto* inner : ancestryOf(passage.to, passage.from, true))
            std::ranges::copy(inner->sources(false), std::back_inserter(reads));
        for (const auto& read : reads) {
            if (read.origin->kind <= Origin::Kind::Weight && std::ranges::count(passage.from, read) == 0
                && std::ranges::count(others, read) == 0)
                others.push_back(read);
        }
    }
    for (const auto& other : others) {
        writeLeaf(other.origin);
        layer.inputs.push_back(valueOf(other));
    }
    for (const auto& passage : origin.passages) {
        TraceWriter body(Purpose::Body);
        for (const auto* list : {&passage.from, &std::as_const(others)}) {
            for (const auto& source : *list)
                body.addInput(source, nameOr(*source.origin, source.output, "input"), {});
        }
        body.write(passage.to);
        for (const auto& source : passage.to)
            body.addOutput(source, {}, {});
        layer.attributes[passage.attribute] = std::make_shared<const Graph>(std::move(body).finish());
    }
}

void TraceWriter::writeModel(const std::shared_ptr<Origin>& origin, const std::set<int>& wanted)
{
    const auto& graph = origin->model->graph;
    std::map<ValueId, ValueId> ids{{noValue, noValue}};
    for (std::size_t i = 0; i < origin->fed.size(); ++i)
        ids[origin->fed[i]] = valueOf(origin->inputs[i]);

    std::set<LayerId> layers;
    for (std::vector<ValueId> left(wanted.begin(), wanted.end()); !left.empty();) {
        const auto id = left.back();
        left.pop_back();
        const auto& value = graph.value(id);
        if (!ids.contains(id) && !value.constant && value.producer != noLayer && layers.insert(value.producer).second)
            std::ranges::copy(graph.layer(value.producer).reads(), std::back_inserter(left));
    }

    const auto copyOf = [&](ValueId id) {
        if (!ids.contains(id)) {
            const auto name = origin->names.find(id);
            ids[id] = addValue(name != origin->names.end() ? name->second : graph.value(id).name, origin->lines);
            m_builder.value(ids[id]).constant = graph.value(id).constant;
        }
        return ids[id];
    };
    auto scope = scopeOf(*origin);
    scope.push_back(freshName(origin->label.empty() ? "model" : origin->label));
    // A scope that all its layers share would only lengthen that name.
    auto shared = layers.empty() ? std::vector<std::string>() : graph.layer(*layers.begin()).scope;
    for (const auto id : layers)
        shared.erase(std::ranges::mismatch(shared, graph.layer(id).scope).in1, shared.end());
    for (const auto id : layers) {
        auto layer = graph.layer(id);
        layer.scope.erase(layer.scope.begin(), layer.scope.begin() + std::ssize(shared));
        std::map<std::string, std::string> names;
        for (const auto captured : layer.captures)
            names[graph.value(captured).name] = m_builder.value(copyOf(captured)).name;
        renameCaptures(layer, names);
        for (auto* list : {&layer.inputs, &layer.captures, &layer.outputs})
            std::ranges::transform(*list, list->begin(), copyOf);
        layer.scope.insert(layer.scope.begin(), scope.begin(), scope.end());
        m_builder.addLayer(std::move(layer));
    }
    for (const auto id : wanted)
        m_values.try_emplace({origin, id}, copyOf(id));
}

Graph TraceWriter::finish() &&
{
    return std::move(m_builder).finish();
}

} // namespace tensorscope
