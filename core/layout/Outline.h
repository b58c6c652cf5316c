#pragma once

#include "core/layout/Edges.h"

namespace tensorscope {

/// A position in Outline::entries().
using EntryId = std::int32_t;
constexpr EntryId noEntry = -1;

/// A graph as a tree: its inputs, its layers in the groups that their scopes make, and its outputs.
/// Constant layers are left out. Siblings are in an order in which they can run, so collapsing any groups leaves no
/// cycle; a scope for which that cannot hold becomes several groups.
class Outline {
public:
    enum class Kind : std::uint8_t { Group, Input, Layer, Output };

    struct Entry {
        Kind kind = Kind::Group;
        std::string label;
        EntryId parent = noEntry;
        int depth = 0;
        std::vector<EntryId> children;
        /// Entries are numbered parents first, so the ones inside this one are those after it and before `end`.
        EntryId end = 0;
        LayerId layer = noLayer; ///< a group's is its last
        ValueId value = noValue; ///< what it gives: a group's is that of its last layer
        int layerCount = 0;
        bool holdsPlumbing = false; ///< whether it is a group of shapes and masks, which is no part of their paths
        bool repeats = false; ///< whether it is a numbered block that is built as the one before it
    };

    /// The group that holds everything.
    static constexpr EntryId root = 0;

    explicit Outline(const Graph& graph);

    const std::vector<Entry>& entries() const { return m_entries; }
    const Entry& operator[](EntryId id) const { return m_entries[static_cast<std::size_t>(id)]; }
    EntryId size() const { return static_cast<EntryId>(m_entries.size()); }
    /// noEntry for a constant layer.
    EntryId entryOf(LayerId layer) const { return m_ofLayer[static_cast<std::size_t>(layer)]; }
    /// The layer or input that gives a value; noEntry for a constant.
    EntryId sourceOf(ValueId value) const { return m_ofValue[static_cast<std::size_t>(value)]; }
    bool contains(EntryId outer, EntryId inner) const { return inner >= outer && inner < (*this)[outer].end; }
    /// "layer1 / 0 / conv1".
    std::string path(EntryId id) const;

    /// Only a large graph has plumbing, auxiliary edges and blocks that repeat.
    bool isPlumbing(LayerId layer) const { return m_plumbing[static_cast<std::size_t>(layer)]; }
    EdgeRole roleOf(ValueId value) const { return m_roles[static_cast<std::size_t>(value)]; }

private:
    void findBlocksAlike(const Graph& graph);

    std::vector<bool> m_plumbing;
    std::vector<EdgeRole> m_roles;
    std::vector<Entry> m_entries;
    std::vector<EntryId> m_ofLayer;
    std::vector<EntryId> m_ofValue;
};

/// For each entry of an outline, whether it is a group that shows its contents.
using Expansion = std::vector<bool>;

/// About as many boxes as a person cares to scroll through on first seeing a model.
constexpr std::size_t comfortableBoxCount = 64;

/// Opens groups, level by level, while about this many boxes or fewer are shown.
Expansion expandUpTo(const Outline& outline, std::size_t boxes);
/// For each entry, the first of the collapsed blocks alike that it can share a box with, or else itself.
std::vector<EntryId> firstsOfFolds(const Outline& outline, const Expansion& expansion);
/// The entry itself, or the outermost collapsed group around it.
EntryId visibleEntry(const Outline& outline, const Expansion& expansion, EntryId id);

} // namespace tensorscope
