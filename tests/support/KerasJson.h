#pragma once

#include "core/formats/Files.h"
#include "core/formats/tfjs/TfjsReader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

/// Writes small layers models. Single quotes stand for double ones.
namespace tensorscope::test {

constexpr auto byTensorFlowJs = "tfjs-layers 4.22.0";
constexpr auto byKeras = "2.15.0";

/// `reads` names the layers that it is called on, in a functional model.
inline std::string kerasLayer(const std::string& kind, const std::string& name, const std::string& config = {},
    const std::vector<std::string>& reads = {})
{
    const auto calls = reads.empty() ? "" : fmt::format("[['{}', 0, 0, {{}}]]", fmt::join(reads, "', 0, 0, {}], ['"));
    return fmt::format("{{'class_name': '{}', 'name': '{}', 'config': {{'name': '{}'{}{}}}, 'inbound_nodes': [{}]}}",
        kind, name, name, config.empty() ? "" : ", ", config, calls);
}

/// A Sequential, unless `ends` has a functional model's input_layers and output_layers. The weights are float32.
inline Model layersModel(const std::string& writer, const std::vector<std::string>& layers,
    const std::map<std::string, Data>& weights = {}, const std::string& ends = {})
{
    std::vector<std::string> entries;
    std::vector<std::byte> shard;
    for (const auto& [name, data] : weights) {
        entries.push_back(fmt::format("{{'name': '{}', 'shape': {}, 'dtype': 'float32'}}", name, data.shape()));
        shard.insert(shard.end(), data.bytes().begin(), data.bytes().end());
    }
    auto json =
        fmt::format("{{'modelTopology': {{'keras_version': '{}', 'class_name': '{}', 'config': {{'name': 'net', "
                    "'layers': [{}]{}}}}}, 'weightsManifest': [{{'paths': ['w'], 'weights': [{}]}}]}}",
            writer, ends.empty() ? "Sequential" : "Model", fmt::join(layers, ", "), ends.empty() ? "" : ", " + ends,
            fmt::join(entries, ", "));
    std::ranges::replace(json, '\'', '"');
    return readTfjs(std::as_bytes(std::span(json)), "made.json", TfjsShards{{"w", shard}});
}

} // namespace tensorscope::test
