#pragma once

#include "core/formats/Profile.h"
#include "core/layout/Layout.h"
#include "core/layout/SpatialIndex.h"
#include "core/session/Facts.h"
#include "core/session/Snapshot.h"

#include <QImage>

#include <set>

namespace tensorscope {

inline QRectF toQt(const Rect& rect)
{
    return {rect.x, rect.y, rect.width, rect.height};
}

/// A layout that can be searched by area.
struct IndexedLayout {
    IndexedLayout(const Analysis& analysis, Expansion shown, bool foldsAlike = false, bool hidesAuxiliary = false);

    /// The box at a point, or else the frame whose title bar is there; noEntry if neither.
    EntryId entryAt(QPointF point) const;

    std::shared_ptr<const Outline> outline;
    Expansion expansion;
    Layout layout;
    SpatialIndex boxes;
    SpatialIndex frames;
    SpatialIndex links;
};

/// How far a layer's result, or a group's last, lies from a reference's.
struct EntryError {
    std::optional<double> relative;
    bool differs = false; ///< whether it, or a layer in it, differs by its own error
};

/// Everything that a picture of the graph shows. Only the analysis, the layout and the facts are needed.
struct GraphScene {
    std::shared_ptr<const Analysis> analysis;
    std::shared_ptr<const IndexedLayout> layout;
    std::shared_ptr<const FactList> facts;
    std::shared_ptr<const RunRecord> run;
    std::shared_ptr<const BackwardSnapshot> backprop; ///< null unless a backward pass is under way
    std::shared_ptr<const SharedVector<Image>> thumbnails; ///< by value

    std::shared_ptr<const std::map<ValueId, Written>> written;
    std::shared_ptr<const std::vector<EntryError>> errors; ///< by entry; they stand in for the metric
    std::shared_ptr<const ForeignProfile> profile; ///< whose times stand beside these
    std::map<EntryId, std::string> predictions; ///< by the lens, after a language model's blocks
    Metric metric = Metric::Time;
    double greatestCost = 0; ///< among the boxes
    EntryId selected = noEntry;
    EntryId next = noEntry; ///< where a run is paused
    std::set<EntryId> breakpoints;
    std::set<EntryId> marked; ///< such as the nodes of one line of a script
    std::optional<std::set<EntryId>> matches; ///< of a search; the rest fades

    /// Sets the metric, and greatestCost to suit.
    void colourBy(Metric chosen);
    /// An entry's metric as a share of the greatest.
    double costShare(EntryId entry) const;
    // What follows is of an entry's box, which may stand for several blocks alike.
    /// The entry, and the blocks after it that are folded into its box.
    std::vector<EntryId> entriesAt(EntryId entry) const;
    Facts factsAt(EntryId entry) const;
    EntryError errorAt(EntryId entry) const;
    /// "layers 0 … 22".
    std::string labelAt(EntryId entry) const;
    /// The other runtime's.
    double theirMillisecondsAt(EntryId entry) const;
    /// Whether a set has the entry or anything inside it.
    bool anyWithin(const std::set<EntryId>& entries, EntryId entry) const;
};

} // namespace tensorscope
