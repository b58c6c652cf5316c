#pragma once

namespace tensorscope {

class GraphItem;

/// Gives each box in view of a GraphItem to screen readers, as a child with its name and figures that can be pressed.
void makeGraphsAccessible();
/// Moves a screen reader's focus to the selected box, if the graph has the keys.
void announceSelection(GraphItem& graph);

} // namespace tensorscope
