#pragma once

#include "core/graph/Graph.h"

namespace tensorscope {

/// An attribute in full, as parseAttribute() reads it; nothing for a tensor or a subgraph.
std::optional<std::string> editableText(const Attribute& attribute);

/// A value of the kind of `like`. Without that, "2" is an integer, "2.0" a real number, "2, 2" and "[2]" are lists, and
/// anything else is text.
Attribute parseAttribute(std::string_view text, const Attribute* like);

} // namespace tensorscope
