#pragma once

#include "core/formats/Npz.h"
#include "core/system/Progress.h"

namespace tensorscope {

/// As Platform::runOnnxRuntime(), in the user's Python.
std::vector<NamedArray> runOnnxRuntime(const std::filesystem::path& file, const std::vector<NamedArray>& inputs,
    const std::vector<std::string>& inner, const Progress& progress);
/// As Platform::runLiteRt(), likewise.
std::vector<NamedArray> runLiteRt(
    const std::filesystem::path& file, const std::vector<NamedArray>& inputs, const Progress& progress);

} // namespace tensorscope
