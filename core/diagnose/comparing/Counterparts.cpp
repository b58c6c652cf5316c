#include "core/diagnose/comparing/Counterparts.h"

#include "core/graph/Spelling.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace tensorscope::comparing {
namespace {

/// How many tensors one is held against at most, so that matching grows with the model and not with its square.
constexpr std::size_t mostNeighbours = 64;
constexpr std::size_t mostHints = 8;
constexpr std::int64_t anySize = -1;

/// A name without the endings that quantisers and TensorFlow give it.
std::string stemOf(std::string name)
{
    for (const std::string_view ending : {":0", "_QuantizeLinear_Input", "_DequantizeLinear_Output", "_quantized"}) {
        if (name.ends_with(ending))
            name.resize(name.size() - ending.size());
    }
    return name;
}

/// Each module's last result, by its path.
std::map<std::string, ValueId> resultsOfModules(const Graph& graph)
{
    std::map<std::string, ValueId> results;
    for (const auto& layer : graph.layers) {
        if (layer.outputs.empty() || layer.outputs.front() == noValue || layer.isConstant)
            continue;
        std::string path;
        for (const auto& part : layer.scope)
            results[path += (path.empty() ? "" : ".") + part] = layer.outputs.front();
    }
    return results;
}

bool doAlike(const Layer& layer, const Layer& other)
{
    if (layer.vocabulary == other.vocabulary)
        return layer.op == other.op;
    const auto [ours, theirs] = std::pair(traitsOf(layer), traitsOf(other));
    return ours.kind == theirs.kind && ours.arithmetic == theirs.arithmetic;
}

} // namespace

std::vector<std::int64_t> samplePositions(std::int64_t size)
{
    constexpr std::int64_t count = 24;
    constexpr double golden = 0.6180339887498949;
    std::vector<std::int64_t> positions;
    for (std::int64_t i = 0; i < std::min(size, count); ++i)
        positions.push_back(size <= count
                ? i
                : static_cast<std::int64_t>(std::fmod(static_cast<double>(i) * golden, 1) * static_cast<double>(size)));
    return positions;
}

bool isTelling(const Data& real, double floor)
{
    constexpr std::size_t enough = 3;
    std::set<double> seen;
    for (std::int64_t cell = 0; cell < real.size() && seen.size() < enough; ++cell) {
        if (const auto value = real.at(cell); std::isfinite(value) && value >= floor && value != std::round(value))
            seen.insert(value);
    }
    return seen.size() >= std::clamp<std::size_t>(real.size() / 2, 1, enough);
}

Counterparts::Counterparts(const Graph& graph, const Reference& reference, const std::function<bool()>& isCancelled)
    : m_graph(graph), m_reference(reference), m_entries(reference.tensors.size())
{
    const auto& other = reference.graph();
    std::vector<ValueId> order;
    for (ValueId id = 0; id < std::ssize(m_entries); ++id) {
        if (const auto& tensor = reference.tensors[id]; tensor && !tensor.container())
            order.push_back(id);
    }
    std::ranges::stable_sort(order, {}, [&](ValueId id) { return other.value(id).producer; });
    for (std::int64_t position = 0; const auto id : order) {
        m_entries[id].position = position++;
        if (!isCancelled || !isCancelled())
            describe(id, reference.tensors[id]);
    }
    m_coarsestStep = std::max(m_coarsestStep, reference.precision == Precision::Half ? stepOf(DType::Float16) : 0);
    findModules();
    if (reference.program && &other != &graph && isQuantised(other))
        measureNoise(isCancelled);
}

void Counterparts::describe(ValueId id, const Tensor& tensor)
{
    auto& entry = m_entries[id];
    entry.real = realValuesOf(tensor, encodingOf(m_reference.graph(), id, tensor));
    const auto data = entry.real.toData();
    entry.floor = maskFloorOf(data);
    entry.length = discrepancyOf(data, data, entry.floor).length;
    entry.isTelling = isTelling(data, entry.floor);
    for (const auto position : samplePositions(data.size()))
        entry.sample.push_back(data.at(position));
    m_coarsestStep =
        std::max(m_coarsestStep, entry.isTelling && tensor.dtype() != DType::Float32 ? stepOf(tensor.dtype()) : 0);
    m_byName.emplace(stemOf(m_reference.graph().value(id).name), id);

    // A sum in another order differs by this much. Negating keeps the length too, but changes the greatest value.
    constexpr double alike = 1e-11;
    const auto topOf = [](const Tensor& x) { return x.backend().statistics({&x, 1}).front().maximum; };
    const auto neighbours = nearInLength(data.size(), entry.length, entry.length * alike);
    const auto copied = std::ranges::find_if(neighbours, [&](ValueId other) {
        return m_entries[other].sample == entry.sample
            || (entry.isTelling && topOf(m_entries[other].real) == topOf(entry.real));
    });
    entry.original = copied != neighbours.end() ? m_entries[*copied].original : id;
    m_copies.emplace(entry.original, id);
    if (copied == neighbours.end()
        || std::ranges::none_of(neighbours, [&](ValueId other) { return m_entries[other].sample == entry.sample; }))
        m_byLength.emplace(std::pair(data.size(), entry.length), id);
    for (const auto size : {data.size(), anySize}) {
        if (entry.isTelling)
            m_byPosition.emplace(std::pair(size, entry.position), id);
    }
}

void Counterparts::findModules()
{
    for (const auto& [path, id] : resultsOfModules(m_reference.graph())) {
        if (has(id))
            m_byName.emplace(path, id);
    }
    for (const auto& [path, id] : resultsOfModules(m_graph))
        m_modules.emplace(id, path);
}

void Counterparts::measureNoise(const std::function<bool()>& isCancelled)
{
    auto& program = *m_reference.program;
    const auto& graph = program.graph();
    RoundingModel model(program, findVarying(graph, m_reference.feeds), {.isCancelled = isCancelled});
    std::map<ValueId, Rounded> live;
    for (LayerId id = 0; id < std::ssize(graph.layers) && !(isCancelled && isCancelled()); ++id) {
        const auto& layer = graph.layer(id);
        if (layer.isConstant
            || std::ranges::none_of(layer.writes(), [&](ValueId value) { return bool(m_reference.tensors[value]); }))
            continue;
        std::vector<Rounded> inputs;
        for (const auto value : layer.operands()) {
            inputs.push_back(value == noValue     ? Rounded()
                    : live.contains(value)        ? live.at(value)
                    : m_reference.tensors[value]  ? Rounded{m_reference.tensors[value].to(program.backend())}
                    : graph.value(value).constant ? Rounded{program.constant(value)}
                                                  : Rounded());
        }
        const auto results = model.resultsOf(id, inputs);
        for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
            if (const auto value = layer.outputs[i]; has(value)) {
                auto& entry = m_entries[value];
                live[value] = results[i];
                entry.noise =
                    noiseOf(results[i], encodingOf(graph, value, results[i].tensor), entry.real.toData(), entry.floor)
                        .length;
                m_entries[entry.original].noise = std::max(m_entries[entry.original].noise, entry.noise);
                m_noisiest = std::max(m_noisiest, entry.isTelling ? entry.noise / entry.length : 0);
            }
        }
        for (const auto value : layer.reads()) {
            if (graph.value(value).consumers.back() == id)
                live.erase(value);
        }
    }
}

std::vector<ValueId> Counterparts::namedAs(ValueId value) const
{
    const auto& own = m_graph.value(value);
    std::vector names{stemOf(own.name)};
    if (own.producer != noLayer && m_reference.graph().layers.empty())
        names.push_back(m_graph.layer(own.producer).name);
    for (auto [module, end] = m_modules.equal_range(value); module != end; ++module)
        names.push_back(module->second);
    std::vector<ValueId> found;
    for (const auto& name : names) {
        for (auto [each, end] = m_byName.equal_range(name); each != end && found.size() < mostHints; ++each) {
            if (std::ranges::count(found, each->second) == 0)
                found.push_back(each->second);
        }
    }
    return found;
}

std::vector<ValueId> Counterparts::madeAlike(ValueId theirs, const Layer& layer, std::size_t output) const
{
    const auto& other = m_reference.graph();
    std::vector<ValueId> found;
    std::size_t tried = 0;
    for (auto [copy, end] = m_copies.equal_range(m_entries[theirs].original); copy != end && ++tried < mostNeighbours;
        ++copy) {
        for (const auto id : other.value(copy->second).consumers) {
            if (++tried >= mostNeighbours || found.size() >= mostHints)
                break;
            if (const auto& twin = other.layer(id);
                output < twin.outputs.size() && has(twin.outputs[output]) && doAlike(layer, twin))
                found.push_back(twin.outputs[output]);
        }
    }
    return found;
}

std::vector<ValueId> Counterparts::nearInLength(std::int64_t size, double length, double within) const
{
    std::vector<ValueId> found;
    if (!std::isfinite(length))
        return found;
    const auto isNear = [&](const auto& key) { return key.first == size && std::abs(key.second - length) <= within; };
    const auto middle = m_byLength.lower_bound({size, length});
    for (auto above = middle; above != m_byLength.end() && found.size() < mostNeighbours && isNear(above->first);
        ++above)
        found.push_back(above->second);
    for (auto below = middle;
        below != m_byLength.begin() && found.size() < 2 * mostNeighbours && isNear((--below)->first);)
        found.push_back(below->second);
    return found;
}

std::vector<ValueId> Counterparts::around(
    std::int64_t position, std::int64_t size, const std::function<bool(ValueId)>& test) const
{
    constexpr std::size_t before = 4;
    constexpr std::size_t inAll = 16;
    std::vector<ValueId> found;
    const auto middle = m_byPosition.lower_bound({size, position});
    std::size_t tried = 0;
    for (auto each = middle; each != m_byPosition.end() && each->first.first == size && found.size() < inAll - before
        && ++tried < 4 * mostNeighbours;
        ++each) {
        if (test(each->second))
            found.push_back(each->second);
    }
    const auto most = found.size() + before;
    tried = 0;
    for (auto each = middle; each != m_byPosition.begin() && (--each)->first.first == size && found.size() < most
        && ++tried < mostNeighbours;) {
        if (test(each->second))
            found.push_back(each->second);
    }
    return found;
}

} // namespace tensorscope::comparing
