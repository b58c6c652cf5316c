#pragma once

#include "core/formats/Format.h"

namespace tensorscope {

/// The bytes that opening a file, a folder, a built-in sample (":/…") or standard input ("-") begins with.
std::shared_ptr<const Source> sourceOfModel(
    const std::filesystem::path& path, const Platform& platform = Platform::bare());

/// Opens a model or a set of weights from any of those, whatever its format.
ModelFile openModelFile(const std::filesystem::path& path, const OpenOptions& options = {});
/// The same from memory or a stream, for the formats that are one file.
ModelFile openModelFile(const std::shared_ptr<const Source>& source, const OpenOptions& options = {});

/// The format that a file or a folder would be opened in; null if it cannot be read.
const Format* formatAt(const std::filesystem::path& path);

/// The file that opening a path begins with, and then those that go with it and are there: external weights, shards,
/// chunks and class names. It reads no weight, runs nothing and never fails, so of a damaged model it may give only the
/// first.
std::vector<std::filesystem::path> filesOfModel(const std::filesystem::path& model);

} // namespace tensorscope
