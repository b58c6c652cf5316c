#pragma once

#include "core/formats/Opening.h"
#include "core/session/Workspace.h"

namespace tensorscope {

/// Where a run came from.
struct RunOrigin {
    const ModelFile& file;

    const PreparedInputs& inputs;
    std::filesystem::path labels;
    const Platform& platform;
    const EditedModel* edits = nullptr;
};

/// Puts into a folder what it takes to repeat a run, and gives the workspace of that. Of an input's file it takes only
/// what the model was given: one array of an archive, or a picture's pixels after cropping and scaling. Of a file of
/// labels it takes only the names. Some of the folder's files may be links.
Workspace packRun(const RunOrigin& origin, const Program& program, const std::filesystem::path& folder);

} // namespace tensorscope
