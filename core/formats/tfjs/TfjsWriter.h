#pragma once

#include "core/formats/Destination.h"
#include "core/formats/Labels.h"
#include "core/formats/Source.h"
#include "core/tensor/Data.h"

#include <filesystem>
#include <map>
#include <optional>

namespace tensorscope {

/// A .json file as it is, and the model.json in any other path.
std::filesystem::path tfjsTargetOf(const std::filesystem::path& target);

struct TfjsSaveOptions {
    /// The model's class names, if they may be others than the original's.
    std::optional<Labels> labels;
    /// Whether nothing reads the original's weights any more, so that its shards can go if it is replaced.
    bool closesOriginal = false;
};

/// Copies the TensorFlow.js model at `original`, its model.json or its folder, with some weights replaced by name.
/// `target` is a .json file, or else a folder to put model.json in; it is made if need be. Gives the JSON file's path.
///
/// All else stays as it was, except that a quantised weight that is replaced is stored in its full type. The shards are
/// written first and never over a file with other contents, and the JSON replaces its file in one step: so a failure
/// leaves whatever model was there, and no new file. Then the shards go that only the replaced model had. A file of
/// class names beside the original is copied too.
std::filesystem::path writeTfjs(const std::filesystem::path& original, const std::map<std::string, Data>& weights,
    const Destination& target, const TfjsSaveOptions& options = {});
/// The same for the model.json that readTfjs() was given.
std::filesystem::path writeTfjs(const Source& original, const std::map<std::string, Data>& weights,
    const Destination& target, const TfjsSaveOptions& options = {});

} // namespace tensorscope
