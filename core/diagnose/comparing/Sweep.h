#pragma once

#include "core/diagnose/comparing/Counterparts.h"

#include <set>

namespace tensorscope::comparing {

/// A result held against one of the reference's.
struct Pairing {
    Match match;
    Discrepancy own;
    double noise = 0; ///< the length of the error that rounding is expected to make
    double allowed = 0; ///< the length that it can still explain
    bool agrees = false;
};

/// A run of the model in which each result that is found in the reference is replaced by that. So the next one that is
/// found has only the error of the layers between the two, and vouches for those.
class Sweep {
public:
    /// What a value is in the run.
    struct Cell {
        Rounded own; ///< as it was computed, while there is room for it
        std::optional<Pairing> pairing; ///< whose tensor later layers get in its place
        TensorType type;
        bool exists = false;
        bool isTelling = false;
        /// How far the reference had come with the latest of the paired tensors that go into it.
        std::int64_t position = 0;
    };

    /// What would become of the run with one change, as far as that has been followed.
    struct Trial {
        std::map<ValueId, Cell> cells;
        bool gains = false; ///< whether something is found in the reference that was not before
        bool loses = false; ///< whether something is no longer found
    };

    /// Changes to one layer, for rerun().
    struct Edit {
        LayerId id = noLayer;
        std::optional<Layer> layer;
        std::map<ValueId, Tensor> constants;
    };

    /// `given` pairs the feeds that have a counterpart.
    Sweep(Program& program, const Feeds& feeds, const std::map<ValueId, ValueId>& given, const Counterparts& theirs,
        const ComparisonOptions& options);

    const Graph& graph() const { return m_graph; }
    Program& program() const { return m_program; }
    const Counterparts& theirs() const { return m_theirs; }
    /// Whether the reference is a run of the very same graph, so that every tensor has its counterpart.
    bool isSameModel() const { return &m_theirs.reference().graph() == &m_graph; }
    bool isCancelled() const { return m_options.isCancelled && m_options.isCancelled(); }
    const Cell& operator[](ValueId id) const { return m_cells[id]; }
    bool varies(ValueId id) const { return m_rounding.varies(id); }
    bool isFed(ValueId id) const { return m_feeds.contains(id); }
    /// Whether a tensor of the reference, or a copy of it, is paired.
    bool isUsed(ValueId theirs) const { return m_uses[m_theirs[theirs].original] > 0; }
    /// What a value's name and place suggest.
    std::vector<std::pair<ValueId, Match::Basis>> hintsFor(ValueId value, const Trial& trial) const;

    /// A value as its layer computed it, and as later layers get it.
    Rounded own(ValueId value);
    Rounded handedOn(ValueId value) { return handedOn(value, {}); }
    /// Holds a result against a tensor of the reference, whatever their shapes.
    Pairing pair(ValueId value, const Rounded& result, ValueId theirs, Match::Basis basis = Match::Basis::Values) const;

    /// Follows a pairing a few layers on, until it is clear whether the model's later layers bear it out.
    Trial tryOut(const Pairing& pairing);
    /// The same for the run with these values as they were computed.
    Trial tryWithout(const std::vector<ValueId>& pairings);
    /// Makes either change for good.
    void force(const Pairing& pairing);
    void release(const std::vector<ValueId>& pairings);
    /// Computes some layers again, in order, and gives a result of theirs. `given` takes the place of what they read.
    Rounded rerun(
        std::span<const LayerId> layers, ValueId wanted, const Edit& edit, std::map<ValueId, Rounded> given = {});

private:
    const Cell& cellIn(const Trial& trial, ValueId id) const;
    Rounded handedOn(ValueId value, const Trial& trial);
    std::vector<LayerId> droppedBefore(ValueId value) const;
    void step(LayerId id, Trial& trial);
    std::optional<Pairing> search(ValueId value, const Rounded& result, const Trial& trial, bool& isTelling) const;
    void follow(Trial& trial, bool toTheEnd);
    void weigh(Trial& trial, ValueId value) const;
    void commit(Trial& trial);

    Program& m_program;
    const Graph& m_graph;
    Feeds m_feeds;
    const Counterparts& m_theirs;
    const ComparisonOptions& m_options;
    double m_leastStep;
    RoundingModel m_rounding;
    bool m_isQuantised;
    std::vector<Cell> m_cells;
    std::vector<int> m_uses; ///< by the reference's originals
    std::map<ValueId, Pairing> m_forced;
    std::set<ValueId> m_released;
    std::size_t m_room;
};

} // namespace tensorscope::comparing
