#pragma once

#include "core/diagnose/comparing/Rounding.h"

#include <unordered_map>

namespace tensorscope::comparing {

/// A reference's tensors, as they can be looked up: by name, by length and by place. Names and places are only hints.
class Counterparts {
public:
    /// What is known of one without looking at it.
    struct Entry {
        Tensor real; ///< empty if it has no values
        double length = 0;
        double floor = maskedBelow;
        /// Whether its values are so particular that finding them again is no coincidence.
        bool isTelling = false;
        /// The first of those that have the same values, in whatever order.
        ValueId original = noValue;
        std::int64_t position = 0; ///< in the order in which they were made
        double noise = 0; ///< the length that its own quantisation has added up to
        std::vector<double> sample; ///< a few of its cells, at samplePositions()
    };

    Counterparts(const Graph& graph, const Reference& reference, const std::function<bool()>& isCancelled);

    const Reference& reference() const { return m_reference; }
    const Entry& operator[](ValueId id) const { return m_entries[id]; }
    bool has(ValueId id) const { return id != noValue && m_entries[id].real; }
    /// The step of the coarsest floats that it was computed with.
    double coarsestStep() const { return m_coarsestStep; }
    /// The greatest share of a tensor that is its quantisation's noise.
    double noisiest() const { return m_noisiest; }

    /// Those that have a value's name, or that of a module which ends with it.
    std::vector<ValueId> namedAs(ValueId value) const;
    /// The results of layers that do to this one what a layer of the model does.
    std::vector<ValueId> madeAlike(ValueId theirs, const Layer& layer, std::size_t output) const;
    /// Of this size, the nearest in length.
    std::vector<ValueId> nearInLength(std::int64_t size, double length, double within) const;
    /// A few that pass the test, from just before a position on: of this size or, with -1, of any.
    std::vector<ValueId> around(
        std::int64_t position, std::int64_t size, const std::function<bool(ValueId)>& test) const;

private:
    void describe(ValueId id, const Tensor& tensor);
    void measureNoise(const std::function<bool()>& isCancelled);
    void findModules();

    const Graph& m_graph;
    const Reference& m_reference;
    std::vector<Entry> m_entries;
    double m_coarsestStep = 0;
    double m_noisiest = 0;
    std::unordered_multimap<std::string, ValueId> m_byName;
    std::unordered_multimap<ValueId, std::string> m_modules; ///< by the model's values
    /// The originals: by size and length, and by size and position.
    std::multimap<std::pair<std::int64_t, double>, ValueId> m_byLength;
    std::multimap<std::pair<std::int64_t, std::int64_t>, ValueId> m_byPosition;
    std::multimap<ValueId, ValueId> m_copies; ///< by their originals
};

/// Row-major positions, spread over a tensor of this size.
std::vector<std::int64_t> samplePositions(std::int64_t size);
/// Whether it has enough different values to be known by them.
bool isTelling(const Data& real, double floor);

} // namespace tensorscope::comparing
