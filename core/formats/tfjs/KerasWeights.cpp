#include "core/formats/tfjs/KerasWeights.h"

#include "core/formats/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tensorscope::tfjs {

bool hasHeads(const std::string& op)
{
    return op == "MultiHeadAttention" || op == "GroupedQueryAttention";
}

std::vector<std::string> weightRolesOf(const std::string& op, const Attributes& settings)
{
    const auto unlessOff = [&](std::string_view setting, const std::string& role) {
        return attributeIn<std::int64_t>(settings, setting) == 0 ? std::string() : role;
    };
    const auto bias = unlessOff("use_bias", "bias");
    if (op == "LSTM" || op == "GRU" || op == "SimpleRNN" || op == "RNN" || op == "ConvLSTM2D")
        return {"kernel", "recurrent_kernel", bias};
    if (op == "Dense" || (op.starts_with("Conv") && (op.ends_with('D') || op.ends_with("Transpose"))))
        return {"kernel", bias};
    if (op == "EinsumDense")
        return {"kernel", settings.contains("bias_axes") ? "bias" : ""};
    if (op.starts_with("DepthwiseConv"))
        return {"depthwise_kernel|kernel", bias};
    if (op.starts_with("SeparableConv"))
        return {"depthwise_kernel", "pointwise_kernel", bias};
    if (op == "BatchNormalization")
        return {unlessOff("scale", "gamma"), unlessOff("center", "beta"), "moving_mean", "moving_variance"};
    if (op == "LayerNormalization" && settings.contains("rms_scaling") && !unlessOff("rms_scaling", "on").empty())
        return {"gamma"};
    if (op == "LayerNormalization" || op == "GroupNormalization")
        return {unlessOff("scale", "gamma"), unlessOff("center", "beta")};
    if (op == "Normalization" && !settings.contains("mean"))
        return {"mean", "variance"};
    if (op == "RMSNormalization")
        return {"scale"};
    if (op == "Attention" || op == "AdditiveAttention") {
        return {unlessOff("use_scale", "scale"),
            attributeIn<std::string>(settings, "score_mode") == "concat" ? "concat_score_weight" : ""};
    }
    if (op == "Embedding" || op == "PReLU")
        return {op == "PReLU" ? "alpha" : "embeddings"};
    std::vector<std::string> roles;
    for (const std::string projection : {"query", "key", "value", "attention_output"}) {
        if (hasHeads(op))
            roles.insert(roles.end(), {projection + "/kernel", unlessOff("use_bias", projection + "/bias")});
    }
    return roles;
}

KerasWeights::KerasWeights(
    const std::vector<Value>& weights, const std::unordered_set<std::string>& layerNames, Owners owners)
    : m_found(std::move(owners))
{
    for (const auto& weight : weights) {
        const auto last = weight.name.rfind('/') + 1;
        const auto bare = weight.name.substr(0, weight.name.find_first_of(":#", last));
        for (const auto& part : fieldsOf(bare, "/")) {
            m_byPart[part].push_back(m_candidates.size());
            const auto cut = part.find_last_not_of("0123456789");
            if (cut != std::string::npos && cut + 1 < part.size() && part[cut] == '_' && !layerNames.contains(part))
                m_byStem[part.substr(0, cut)].push_back(m_candidates.size());
        }
        m_candidates.push_back({weight.name, '/' + bare + '/'});
    }
}

const std::string& KerasWeights::find(const Json& layer, const KerasPlace& place, const std::string& role)
{
    const auto [entry, isNew] = m_found.try_emplace({&layer, place.direction, role});
    if (isNew)
        entry->second = search(layerNameOf(layer), place, role);
    return entry->second;
}

std::string KerasWeights::search(const std::string& layer, const KerasPlace& place, const std::string& role)
{
    const auto roles = fieldsOf(role, "|");
    Candidate* best = nullptr;
    std::tuple<bool, int, std::int64_t> bestRank;
    const auto consider = [&](const auto& index, const std::string& owner, bool mustSpellOwner) {
        const auto found = index.find(owner.substr(owner.rfind('/') + 1));
        for (const auto position : found == index.end() ? std::span<const std::size_t>() : found->second) {
            auto& each = m_candidates[position];
            const auto has = [&](const std::string& name) {
                return each.path.find('/' + name + '/') != std::string::npos;
            };
            if ((mustSpellOwner && !has(owner)) || each.path.find('/' + place.direction) == std::string::npos
                || std::ranges::none_of(roles, [&](const auto& name) { return each.path.ends_with('/' + name + '/'); }))
                continue;
            // Layers of one name in several models take weights of one name in the manifest's order.
            const std::tuple rank{!each.isTaken,
                static_cast<int>(std::ranges::count_if(place.models, has)) + (has(place.wrapper) ? 1 : 0),
                -std::ranges::count(each.path, '/')};
            if (best == nullptr || rank > bestRank)
                std::tie(best, bestRank) = std::pair(&each, rank);
        }
    };
    consider(m_byPart, layer, true);
    if (!place.wrapper.empty() && (best == nullptr || best->isTaken))
        consider(m_byPart, place.wrapper, true);
    for (const auto& owner : {layer, place.wrapper}) {
        if (best == nullptr)
            consider(m_byStem, owner, false);
    }
    if (best == nullptr)
        return fmt::format("{}/{}", place.wrapper.empty() ? layer : place.wrapper + '/' + layer, roles.front());
    best->isTaken = true;
    return best->name;
}

} // namespace tensorscope::tfjs
