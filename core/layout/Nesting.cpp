#include "core/layout/Nesting.h"

#include "core/graph/Spelling.h"

#include <algorithm>
#include <set>

namespace tensorscope {
namespace {

/// Plumbing that needs nothing from any module moves out to where all its readers can reach it.
std::vector<std::size_t> depthsOf(const Graph& graph, const std::vector<bool>& plumbing)
{
    std::vector<std::size_t> depths;
    std::vector<bool> isFree;
    for (const auto& layer : graph.layers) {
        isFree.push_back(plumbing[depths.size()] && std::ranges::all_of(layer.reads(), [&](ValueId id) {
            const auto& value = graph.value(id);
            return value.constant || value.producer == noLayer || isFree[value.producer];
        }));
        depths.push_back(layer.scope.size());
    }
    for (auto id = depths.size(); id-- > 0;) {
        const auto& scope = graph.layers[id].scope;
        for (const auto value : graph.layers[id].writes()) {
            for (const auto reader :
                isFree[id] ? std::span(graph.value(value).consumers) : std::span<const LayerId>()) {
                const auto shared = std::ranges::mismatch(scope, graph.layer(reader).scope).in1 - scope.begin();
                depths[id] = std::min({depths[id], depths[reader], static_cast<std::size_t>(shared)});
            }
        }
        // A list of blocks holds nothing else.
        if (depths[id] > 0 && depths[id] < scope.size() && spelledNumber<int>(scope[depths[id]]))
            --depths[id];
    }
    return depths;
}

/// Orders the layers of one module. Its members are its own layers and the modules inside it.
class Scheduler {
public:
    Scheduler(const Graph& graph, Nesting& nesting)
        : m_graph(graph), m_nesting(nesting), m_memberOf(graph.layers.size(), none), m_waitsFor(graph.layers.size())
    {
    }

    /// The layers are ascending, and all that they read from outside has been scheduled.
    void schedule(const std::vector<LayerId>& layers, std::size_t depth)
    {
        if (std::ranges::all_of(layers, [&](LayerId id) { return m_nesting.depths[id] <= depth; })) {
            std::ranges::copy(layers, std::back_inserter(m_nesting.order));
            return;
        }
        for (const auto& run : runsOf(layers, depth))
            schedule(run, depth + 1);
    }

private:
    static constexpr int none = -1;

    struct Member {
        std::set<LayerId> ready;
        int waitsFor = 0; ///< edges from other members
    };

    template <typename Visit>
    void forEachReader(LayerId id, const Visit& visit) const
    {
        for (const auto value : m_graph.layer(id).writes()) {
            for (const auto reader : m_graph.value(value).consumers) {
                if (m_memberOf[reader] != none)
                    visit(reader);
            }
        }
    }

    /// Whole members while there are such, and else what can run of the one that has the earliest layer.
    std::vector<std::vector<LayerId>> runsOf(const std::vector<LayerId>& layers, std::size_t depth)
    {
        std::map<std::string_view, int> modules;
        int count = 0;
        for (const auto id : layers) {
            const bool isInner = m_nesting.depths[id] > depth;
            m_memberOf[id] = isInner ? modules.try_emplace(m_graph.layer(id).scope[depth], count).first->second : count;
            count = std::max(count, m_memberOf[id] + 1);
        }
        std::vector<Member> members(count);
        for (const auto id : layers) {
            forEachReader(id, [&](LayerId reader) {
                ++m_waitsFor[reader];
                members[m_memberOf[reader]].waitsFor += m_memberOf[reader] != m_memberOf[id] ? 1 : 0;
            });
        }
        std::set<int> whole;
        for (const auto id : layers) {
            if (m_waitsFor[id] == 0)
                members[m_memberOf[id]].ready.insert(id);
            if (members[m_memberOf[id]].waitsFor == 0)
                whole.insert(m_memberOf[id]);
        }
        std::vector<std::vector<LayerId>> runs;
        for (auto earliest = layers.begin(); earliest != layers.end();) {
            const auto next = whole.empty() ? m_memberOf[*earliest] : whole.extract(whole.begin()).value();
            auto& run = runs.emplace_back();
            for (auto& ready = members[next].ready; !ready.empty();) {
                const auto id = run.emplace_back(ready.extract(ready.begin()).value());
                m_memberOf[id] = none;
                forEachReader(id, [&](LayerId reader) {
                    auto& member = members[m_memberOf[reader]];
                    if (--m_waitsFor[reader] == 0)
                        member.ready.insert(reader);
                    if (m_memberOf[reader] != next && --member.waitsFor == 0)
                        whole.insert(m_memberOf[reader]);
                });
            }
            std::ranges::sort(run);
            earliest = std::find_if(earliest, layers.end(), [&](LayerId id) { return m_memberOf[id] != none; });
        }
        return runs;
    }

    const Graph& m_graph;
    Nesting& m_nesting;
    std::vector<int> m_memberOf; ///< by layer, while it is being ordered
    std::vector<int> m_waitsFor;
};

} // namespace

Nesting nestingOf(const Graph& graph, const std::vector<bool>& plumbing)
{
    Nesting nesting{depthsOf(graph, plumbing)};
    std::vector<LayerId> layers;
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        if (!graph.layer(id).isConstant)
            layers.push_back(id);
    }
    Scheduler(graph, nesting).schedule(layers, 0);
    return nesting;
}

} // namespace tensorscope
