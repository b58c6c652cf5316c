#pragma once

#include "core/formats/Format.h"

namespace tensorscope {

/// What the helper can make of a file that PyTorch saved. Conversions are cached by the file's contents, so only the
/// first needs Python. The first two are as Platform's functions of these names.
std::shared_ptr<const Source> convertPyTorch(const ModelFile& file, const OpenOptions& options);
void writePyTorch(const ModelFile& original, const Model& edited, const Destination& target, const Progress& progress);
void writeCandle(const ModelFile& file, const std::filesystem::path& folder, int chunkSize, const Progress& progress);

} // namespace tensorscope
