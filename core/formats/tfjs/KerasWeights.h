#pragma once

#include "core/formats/tfjs/KerasConfig.h"

#include <unordered_set>

namespace tensorscope::tfjs {

/// Where a layer lies, as far as the names of its weights may tell.
struct KerasPlace {
    std::vector<std::string> models; ///< those around it, outermost first
    std::string wrapper; ///< the TimeDistributed, Bidirectional or RNN around it, if any
    std::string direction; ///< "forward" or "backward" within a Bidirectional
};

/// Whether it is a layer of attention that projects its inputs into heads.
bool hasHeads(const std::string& op);
/// What a layer's weights are called after its own name, in the order of its operator's inputs. An empty one is left
/// out, and "a|b" goes by either name.
std::vector<std::string> weightRolesOf(const std::string& op, const Attributes& settings);

/// Finds each layer's weights in the manifest, where writers put the names of models before a layer's, those of cells
/// after it, and sometimes a number on it.
class KerasWeights {
public:
    /// The names of weights, by layer, direction and role.
    using Owners = std::map<std::tuple<const Json*, std::string, std::string>, std::string>;

    /// Those whose owners are known need no search.
    KerasWeights(
        const std::vector<Value>& weights, const std::unordered_set<std::string>& layerNames, Owners owners = {});

    /// The same for the same layer, place and role. If there is none, it gives the name that the weight should have.
    const std::string& find(const Json& layer, const KerasPlace& place, const std::string& role);

private:
    struct Candidate {
        std::string name;
        std::string path; ///< between slashes, and without a suffix such as ":0"
        bool isTaken = false;
    };

    std::string search(const std::string& layer, const KerasPlace& place, const std::string& role);

    std::vector<Candidate> m_candidates;
    /// By each part of their paths; and by those that name no layer, without their numbers.
    std::unordered_map<std::string, std::vector<std::size_t>> m_byPart;
    std::unordered_map<std::string, std::vector<std::size_t>> m_byStem;
    Owners m_found;
};

} // namespace tensorscope::tfjs
