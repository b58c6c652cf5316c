#include "core/formats/keras/WeightNames.h"

#include "core/formats/Text.h"

#include <algorithm>

namespace tensorscope::keras {
namespace {

using tfjs::classOf;
using tfjs::configOf;
using tfjs::Json;

/// "PReLU" as "p_re_lu", and "Conv2DTranspose" as "conv2d_transpose".
std::string snakeCase(const std::string& name)
{
    const auto isLower = [&](std::size_t at) { return at < name.size() && name[at] >= 'a' && name[at] <= 'z'; };
    std::string result;
    for (std::size_t at = 0; at < name.size(); ++at) {
        const bool isUpper = name[at] >= 'A' && name[at] <= 'Z';
        if (isUpper && at > 0 && (isLower(at - 1) || isLower(at + 1)))
            result += '_';
        result += isUpper ? static_cast<char>(name[at] - 'A' + 'a') : name[at];
    }
    return result;
}

class PositionalNames {
public:
    /// A layer's group in the file, and what its weights' names begin with.
    struct Place {
        std::string path;
        std::string name;
        std::string direction;
    };

    explicit PositionalNames(const Hdf5Contents& file) : m_datasets(file.datasets) {}

    void addModel(const Json& model, const Place& place)
    {
        // The first releases of the format had another name for the list.
        const auto list = hasGroup(place.path + "layers/") ? "layers/" : "_layer_checkpoint_dependencies/";
        addList(tfjs::layersOf(model), {place.path + list, place.name, place.direction});
    }

    WeightNames names;

private:
    bool hasGroup(const std::string& path) const
    {
        const auto next = m_datasets.lower_bound(path);
        return next != m_datasets.end() && next->first.starts_with(path);
    }

    void addList(std::span<const Json> layers, const Place& place)
    {
        std::map<std::string, int> counts;
        for (const auto& layer : layers) {
            const auto kind = snakeCase(classOf(layer));
            const auto count = counts[kind]++;
            addLayer(layer,
                {place.path + (count == 0 ? kind : fmt::format("{}_{}", kind, count)) + '/',
                    place.name + tfjs::layerNameOf(layer) + '/', place.direction});
        }
    }

    void addLayer(const Json& layer, const Place& place)
    {
        const auto kind = classOf(layer);
        const auto& config = configOf(layer);
        const auto inner = [&](const std::string& path, const std::string& name = {}) {
            return Place{place.path + path, place.name + name, place.direction};
        };
        if (tfjs::isModel(layer)) {
            addModel(layer, place);
        } else if (kind == "Bidirectional") {
            const auto& [forward, backward] = std::tie(memberOf(config, "layer"), memberOf(config, "backward_layer"));
            addLayer(forward, {place.path + "forward_layer/", place.name + "forward/", "forward"});
            addLayer(backward.is_null() ? forward : backward,
                {place.path + "backward_layer/", place.name + "backward/", "backward"});
        } else if (kind == "TimeDistributed" || kind == "RNN") {
            addLayer(memberOf(config, kind == "RNN" ? "cell" : "layer"), inner(kind == "RNN" ? "cell/" : "layer/"));
        } else if (kind == "StackedRNNCells") {
            addList(tfjs::listAt(config, "cells"), inner("cells/"));
        } else {
            addWeights(layer, hasGroup(place.path + "cell/") ? inner("cell/") : place);
        }
    }

    /// Attention keeps each of its projections in a layer of its own.
    std::string groupFor(const std::string& role, const std::string& path) const
    {
        const auto slash = role.find('/');
        if (slash == std::string::npos)
            return path;
        const auto part = (role.starts_with("attention_output") ? "output" : role.substr(0, slash)) + "_dense/";
        return hasGroup(path + part) ? path + part : path + '_' + part;
    }

    void addWeights(const Json& layer, const Place& place)
    {
        const auto kind = classOf(layer);
        const auto isCell = kind == "LSTMCell" || kind == "GRUCell" || kind == "SimpleRNNCell";
        const auto own = tfjs::layerNameOf(layer);
        std::map<std::string, int> counts;
        for (const auto& role : tfjs::weightRolesOf(isCell ? "RNN" : kind, tfjs::settingsOf(configOf(layer)))) {
            if (role.empty())
                continue;
            const auto group = groupFor(role, place.path);
            const auto path = fmt::format("{}vars/{}", group, counts[group]++);
            auto& name = names.owners[{&layer, place.direction, role}];
            // A layer that two models share is stored with the first.
            auto& first = m_firstUses[{own, role}];
            if (!m_datasets.contains(path) && first.empty())
                fail("its weights lack the {} of the layer {}, or have it in a type that is not supported", role, own);
            name = m_datasets.contains(path) ? place.name + role.substr(0, role.find('|')) : first;
            first = name;
            if (m_datasets.contains(path) && !names.paths.emplace(name, path).second)
                fail("two of its layers are called {}", own);
        }
    }

    const std::map<std::string, Dataset>& m_datasets;
    std::map<std::pair<std::string, std::string>, std::string> m_firstUses;
};

} // namespace

WeightNames namesByPosition(const Json& model, const Hdf5Contents& file)
{
    PositionalNames finder(file);
    finder.addModel(model, {});
    return std::move(finder.names);
}

WeightNames namesByLayer(const Hdf5Contents& file)
{
    constexpr std::string_view root = "model_weights/";
    WeightNames names;
    for (const auto& path : file.datasets | std::views::keys) {
        if (!path.starts_with(root))
            continue;
        const auto whole = path.substr(root.size(), path.size() - root.size() - (path.ends_with(":0") ? 2 : 0));
        // The name within a layer's group mostly has the layer's again.
        const auto group = whole.substr(0, whole.find('/') + 1);
        const auto own = whole.substr(group.size());
        if (('/' + own).find('/' + group) == std::string::npos || !names.paths.emplace(own, path).second)
            names.paths.emplace(whole, path);
    }
    return names;
}

} // namespace tensorscope::keras
