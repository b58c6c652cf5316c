#pragma once

#include "core/formats/Source.h"
#include "core/graph/Graph.h"
#include "core/text/Json.h"

namespace tensorscope::language {

struct Gguf {
    nlohmann::json metadata;
    /// Each is read when it is loaded. One of a type that cannot be computed with has no constant.
    std::vector<Value> tensors;
};

bool isGguf(const Source& source);
/// One file, of version 2 or 3. Failures do not name it.
Gguf readGguf(const std::shared_ptr<const Source>& source);
/// The names of all the parts of a split file, from that of any one; none for any other name.
std::vector<std::string> partsOfGguf(const std::string& name);

} // namespace tensorscope::language
