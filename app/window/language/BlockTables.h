#pragma once

#include "app/window/language/BlockMaps.h"
#include "core/language/Heads.h"
#include "core/language/Patching.h"

/// Each is for the engine's lane, and a snapshot of a finished run.
namespace tensorscope {

BlockTable lensTable(Session& session, const Snapshot& snapshot, const Progress& progress);
BlockTable sharesTable(const Snapshot& snapshot, TokenId token);
BlockTable headsTable(const Snapshot& snapshot, const HeadQuery& query, const Progress& progress);
BlockTable patchTable(
    Session& session, const Snapshot& snapshot, PatchRequest request, const QString& source, const Progress& progress);

} // namespace tensorscope
