#pragma once

#include "core/graph/Graph.h"

namespace tensorscope::pytorch {

/// Makes a program that writes in place into a graph that does not.
///
/// Tensors that share memory form a tree, with the owner of the memory at its root. A write gives one of them a new
/// value. Only when another is then read does the value go up to the root, by scatters, and down again by views.
class Aliases {
public:
    using Id = std::size_t;
    /// Adds a layer with only one of its outputs, which is named after a value, and gives that.
    using AddLayer = std::function<ValueId(Layer layer, std::size_t output, ValueId like)>;

    explicit Aliases(AddLayer add) : m_add(std::move(add)) {}

    Id addOwner(ValueId value);
    /// Whether a view is its parent itself, or has the same cells in the same order.
    enum class Relation : std::uint8_t { Same, Reshape, Other };
    /// An output of a layer whose first input is the parent, as that was just read.
    Id addView(Id parent, const Layer& layer, std::size_t output, Relation relation);

    ValueId read(Id id);
    /// The layer has read it, and its result takes its place. With `hides`, autograd does not see that.
    void write(Id id, const Layer& layer, bool hides);
    /// What the memory held first.
    ValueId originOf(Id id) const { return m_tensors[m_tensors[id].owner].first; }

private:
    struct Entry {
        ValueId value = noValue;
        ValueId first = noValue;
        Id owner = 0;
        Id parent = 0;
        std::shared_ptr<const Layer> view;
        std::size_t output = 0;
        Relation relation = Relation::Same;
        std::uint64_t version = 0; ///< of the memory, as `value` shows it
        // These are an owner's.
        std::uint64_t latest = 0;
        Id written = 0; ///< the one that has the latest write, if the owner does not yet
        std::shared_ptr<const Layer> writer;
    };

    void bringUp(Id owner);
    ValueId scattered(const Entry& view, const Layer& writer);
    ValueId addPair(
        std::string op, ValueId self, const char* parameter, ValueId other, const Layer& place, ValueId like);

    AddLayer m_add;
    std::vector<Entry> m_tensors;
};

} // namespace tensorscope::pytorch
