#pragma once

#include "core/graph/Graph.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>

/// What the files beside a model say of its inputs and its answers. Each is kept in the model's metadata, so that it
/// goes wherever the model does, and is understood only once it is needed: a damaged one stops nothing else.
namespace tensorscope {

using Metadata = std::map<std::string, std::string>;

struct DescriptionFile {
    const char* key; ///< in the metadata
    const char* name; ///< for messages
};

/// transformers' settings for pictures and for sound.
constexpr DescriptionFile preprocessorConfig{"tensorscope.preprocessor", "preprocessor_config.json"};
/// Its `pretrained_cfg`.
constexpr DescriptionFile timmConfig{"tensorscope.timm", "timm's config.json"};
/// Only that of a model that transcribes.
constexpr DescriptionFile generationConfig{"tensorscope.generation", "generation_config.json"};

/// The entries for those in a model's folder, or in the one above if it is called "onnx".
Metadata descriptionsBeside(const std::filesystem::path& file);
/// The same, with the names of its classes if it has none of its own, and a voice's sample rate.
Metadata metadataBeside(const std::filesystem::path& file, const Model& model);
/// The entries that a copy of the model's own file may leave behind.
Metadata descriptionsOf(const Model& model);

/// Null if there is none. Fails, naming the file, for one that could not be read.
nlohmann::json descriptionIn(const Metadata& metadata, const DescriptionFile& file);

} // namespace tensorscope
