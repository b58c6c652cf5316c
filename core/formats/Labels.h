#pragma once

#include "core/formats/Destination.h"
#include "core/graph/Graph.h"

#include <filesystem>

namespace tensorscope {

/// Class names by index. A class without a name has an empty one.
using Labels = std::vector<std::string>;

/// Reads any of: one name a line, with or without an index or a WordNet id before it; a table of indices and names;
/// a JSON list; a JSON or Python dictionary between indices and names; a Hugging Face config.json. Fails, naming the
/// line, where it would have to guess.
Labels parseLabels(std::string_view text);
/// The same from a UTF-8, UTF-16 or Windows-1252 file. Fails if it holds no names.
Labels readLabels(const std::filesystem::path& path);
/// The class with this number or name. Fails unless there is exactly one.
std::int64_t classNamed(const Labels& labels, std::string_view name);
/// The names in a model's metadata, if there are any.
Labels labelsOf(const Model& model);
/// Puts other names in their place.
void setLabels(Model& model, const Labels& labels);
/// As a JSON list.
std::string labelsAsJson(const Labels& labels);

/// Where a model whose format has no place for them keeps its names: "model.h5.labels.json".
std::filesystem::path labelsFileOf(const std::filesystem::path& model);
/// Gives a model the names in that file, if there is one.
void readLabelsBeside(const std::filesystem::path& file, Model& model);
/// Saves a model, and then its names in that file; without any, an earlier one is removed.
void saveWithLabelsBeside(const Destination& target, const Labels& labels, const std::function<void()>& save);

} // namespace tensorscope
