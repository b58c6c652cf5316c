#pragma once

#include "core/formats/Npz.h"
#include "core/graph/Graph.h"

namespace tensorscope {

/// Examples, along the first axis of every array but a scalar.
struct Batch {
    std::map<ValueId, Data> inputs;
    Data target;

    std::int64_t size() const { return target.shape().front(); }
    /// The examples at these positions.
    Batch take(std::span<const std::int64_t> positions) const;
};

/// Examples for one model, with what it should answer.
struct Dataset {
    std::string name; ///< for messages
    std::int64_t size = 0;
    /// The examples at these positions, in the types that the model wants. Safe on any one thread at a time.
    std::function<Batch(std::span<const std::int64_t>)> take;
    Data targets; ///< of all the examples
    /// What the classes are called from now on, by number; empty if the model's own names stay.
    std::vector<std::string> classNames;
};

/// The array of an archive that holds the answers: "target", or failing that one such as "y" or "labels". Null if none.
const NamedArray* targetAmong(std::span<const NamedArray> arrays);

/// From arrays named after the inputs, and the target. A model's only input takes the only other array, whatever its
/// name. Fails, naming the array, if one is missing or does not fit.
Dataset datasetOf(const Graph& graph, std::span<const NamedArray> arrays, const std::string& name);

/// The order of the examples: each once an epoch, in batches of which the last may be smaller.
class Sampler {
public:
    /// With a seed, each epoch is shuffled anew.
    Sampler(std::int64_t examples, std::int64_t batch, std::optional<std::uint64_t> seed);

    std::int64_t stepsPerEpoch() const { return (m_examples + m_batch - 1) / m_batch; }
    /// The examples of a step, counting from 0.
    std::vector<std::int64_t> positions(std::int64_t step);

private:
    std::int64_t m_examples;
    std::int64_t m_batch;
    std::optional<std::uint64_t> m_seed;
    std::int64_t m_epoch = -1;
    std::vector<std::int64_t> m_order;
};

} // namespace tensorscope
