#pragma once

#include "core/formats/Format.h"

namespace tensorscope {

/// As Platform's functions of these names. A capture is cached by the file's contents, so only the first needs Python.
std::shared_ptr<const Source> captureTorchScript(const Source& source, const OpenOptions& options);
/// A folder's capture is cached by its files' places, sizes and times.
std::shared_ptr<const Source> captureFolder(
    const std::filesystem::path& folder, const std::vector<std::filesystem::path>& files, const OpenOptions& options);
void recordPython(
    const std::filesystem::path& script, const std::filesystem::path& recording, const OpenOptions& options);

} // namespace tensorscope
