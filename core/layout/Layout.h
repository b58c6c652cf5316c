#pragma once

#include "core/layout/Geometry.h"
#include "core/layout/Outline.h"

namespace tensorscope {

/// A layer, a collapsed group, an input or an output; or the frame of an expanded group.
struct Box {
    EntryId entry = noEntry;
    Rect rect;
};

/// A stretch of a value's way down the graph. It leaves and arrives upright, and curves between.
/// A value with several consumers is a tree of links.
struct Link {
    ValueId value = noValue;
    Point from;
    Point to;
    LayerId lastConsumer = noLayer; ///< the latest layer that it leads to; past the last for a graph's output
    bool labelled = false; ///< whether the value's shape belongs beside its start
    bool broken = false; ///< a stub: the rest of the way is too long to draw

    Rect bounds() const;
};

/// Where everything goes. Data flows downwards from (0, 0).
struct Layout {
    /// The height of a frame's title bar.
    static constexpr double headerHeight = 32;

    double width = 0;
    double height = 0;
    std::vector<Box> boxes;
    std::vector<Box> frames; ///< outer ones first
    std::vector<Link> links;
    std::vector<Rect> places; ///< of each entry; empty if it is hidden
    /// By entry: the one whose box shows it, if it shares one with siblings, and for that one the last of them.
    std::vector<EntryId> firstInBox;
    std::vector<EntryId> lastInBox;

    /// All that an entry's box stands for: blocks alike, or a module's groups of shapes and masks.
    std::vector<EntryId> entriesAt(const Outline& outline, EntryId entry) const;
};

constexpr double usualBoxWidth = 248;

struct LayoutOptions {
    double boxWidth = usualBoxWidth;
    bool foldsAlike = false;
    bool hidesAuxiliary = false;
};

/// Lays out the visible part of an outline, in time about linear in its size.
Layout layOut(
    const Graph& graph, const Outline& outline, const Expansion& expansion, const LayoutOptions& options = {});

} // namespace tensorscope
