#pragma once

#include "core/formats/Destination.h"
#include "core/formats/Opening.h"

namespace tensorscope {

/// What some work reads, and so must not replace unasked.
struct FilesRead {
    /// Models and sets of weights, each with the files that go with it.
    std::vector<std::filesystem::path> models;
    /// Any others. A folder stands for the files in and below it.
    std::vector<std::filesystem::path> files;
};

/// Whether a model that is one file, and lies where a save is to go, is only an earlier result of that work. A PyTorch
/// file is not opened, so it comes without its `model`.
using IsEarlierSave = std::function<bool(const ModelFile& existing)>;

/// That for a save of this model: a file with the same weights' names and shapes, whatever their values.
IsEarlierSave earlierSavesOf(const ModelFile& original);

/// Refuses to replace a file that is read, under whatever name or link, and one that belongs to another model. The
/// remedy says how to allow it, as in "with --overwrite".
Destination::Guard guardOf(FilesRead read, std::string remedy, IsEarlierSave isEarlierSave = {});

} // namespace tensorscope
