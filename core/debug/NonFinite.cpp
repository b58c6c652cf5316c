#include "core/debug/NonFinite.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace tensorscope {

namespace {

constexpr std::size_t mostTrails = 16;

class TrailFinder {
public:
    TrailFinder(const Graph& graph, const RunRecord& record)
        : m_graph(graph), m_record(record), m_isMask(graph.values.size())
    {
    }

    std::vector<NonFiniteTrail> trails()
    {
        std::vector<NonFiniteTrail> found;
        for (LayerId id = 0; id < std::ssize(m_graph.layers) && found.size() < mostTrails; ++id) {
            const auto& layer = m_graph.layer(id);
            const auto spoilt = std::ranges::find_if(layer.outputs, [&](ValueId output) { return isSpoilt(output); });
            if (m_record.layers[id].state != LayerState::Done || spoilt == layer.outputs.end())
                continue;
            const auto reads = layer.reads();
            const auto isContagious = [&](ValueId input) {
                return isSpoilt(input) && !m_isMask[input] && m_graph.value(input).producer != noLayer;
            };
            if (std::ranges::any_of(reads, isContagious))
                continue;
            const auto isMask = [&](ValueId input) { return m_isMask[input] || isStoredMask(input); };
            if (!hasNan(*spoilt) && (traitsOf(layer).placesValues || std::ranges::any_of(reads, isMask)))
                m_isMask[*spoilt] = true;
            else if (auto trail = follow(id, *spoilt))
                found.push_back(std::move(*trail));
        }
        return found;
    }

private:
    bool isSpoilt(ValueId value) const
    {
        return value != noValue && m_record.values[value].statistics && !m_record.values[value].statistics->allFinite();
    }

    bool hasNan(ValueId value) const { return m_record.values[value].statistics.value_or(Statistics()).nans > 0; }

    /// Whether a constant or an input holds minus infinity, and nothing else that is not finite.
    bool isStoredMask(ValueId id) const
    {
        const auto& value = m_graph.value(id);
        if (!value.constant)
            return value.producer == noLayer && isSpoilt(id) && !hasNan(id)
                && value.name.find("mask") != std::string::npos;
        if (!isFloating(value.constant->dtype))
            return false;
        std::vector<double> numbers;
        try {
            numbers = value.constant->load().toDoubles();
        } catch (const Error&) {
            return false; // Its file has changed since the run, which the next run reports.
        }
        return std::ranges::count(numbers, -HUGE_VAL) > 0
            && std::ranges::all_of(numbers, [](double number) { return number < HUGE_VAL; });
    }

    std::optional<NonFiniteTrail> follow(LayerId origin, ValueId first) const
    {
        NonFiniteTrail trail{origin, first};
        bool harms = false;
        std::set<LayerId> reached;
        for (std::vector<ValueId> left{first}; !left.empty();) {
            const auto value = left.back();
            left.pop_back();
            trail.reachesOutput = trail.reachesOutput || std::ranges::count(m_graph.outputs, value) > 0;
            harms = harms || m_graph.value(value).consumers.empty();
            for (const auto consumer : m_graph.value(value).consumers) {
                const auto& layer = m_graph.layer(consumer);
                const auto before = left.size();
                if (!reached.contains(consumer))
                    std::ranges::copy_if(
                        layer.outputs, std::back_inserter(left), [&](ValueId output) { return isSpoilt(output); });
                if (left.size() > before)
                    reached.insert(consumer);
                else if (!reached.contains(consumer))
                    harms = harms || !traitsOf(layer).absorbsInfinity;
            }
        }
        trail.path.assign(reached.begin(), reached.end());
        return harms || trail.reachesOutput ? std::optional(trail) : std::nullopt;
    }

    const Graph& m_graph;
    const RunRecord& m_record;
    std::vector<bool> m_isMask;
};

} // namespace

std::vector<NonFiniteTrail> nonFiniteTrailsIn(const Graph& graph, const RunRecord& record)
{
    return TrailFinder(graph, record).trails();
}

std::vector<bool> valuesOnNonFiniteTrails(const Graph& graph, const RunRecord& record)
{
    std::vector<bool> isIn(graph.values.size());
    const auto addOutputsOf = [&](LayerId layer) {
        for (const auto output : graph.layer(layer).writes())
            isIn[output] = true;
    };
    const auto trails = nonFiniteTrailsIn(graph, record);
    for (const auto& trail : trails) {
        for (const auto input : graph.layer(trail.origin).reads())
            isIn[input] = isIn[input] || graph.value(input).producer == noLayer;
        addOutputsOf(trail.origin);
        std::ranges::for_each(trail.path, addOutputsOf);
    }
    // Past the last that was looked for, nothing is known to be meant.
    if (trails.size() == mostTrails) {
        for (auto layer = trails.back().origin; layer < std::ssize(graph.layers); ++layer)
            addOutputsOf(layer);
    }
    return isIn;
}

} // namespace tensorscope
