#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Tensor.h"

namespace tensorscope {

struct Origin;

/// One result of an origin: a position among its outputs or, for a model, a ValueId.
struct TraceSource {
    std::shared_ptr<Origin> origin; ///< null for an input that is left out
    int output = 0;

    auto operator<=>(const TraceSource&) const = default;
};

/// A tensor that knows how it was made.
struct Traced {
    Tensor tensor;
    TraceSource source;
};

/// One call of a module, which makes a group of the layers inside it.
struct Scope {
    std::string name;
    std::shared_ptr<const Scope> outer;
};

/// The way from some tensors to others, which becomes a subgraph.
struct Passage {
    std::string attribute;
    std::vector<TraceSource> from;
    std::vector<TraceSource> to;
};

/// A step of a program that was run eagerly. Only leaves hold values, so a trace is light.
struct Origin {
    enum class Kind : std::uint8_t {
        Variable, ///< a leaf that becomes an input of the graph
        Weight, ///< a leaf that is stored in it, and learnt
        Constant, ///< a literal or a shape
        Operation,
        Model
    };

    explicit Origin(Kind what) : kind(what) {}
    ~Origin();
    Origin(const Origin&) = delete;
    Origin& operator=(const Origin&) = delete;

    bool isLeaf() const { return kind < Kind::Operation; }
    /// The inputs that are not left out, and with `throughPassages` the ends of the passages too.
    std::vector<TraceSource> sources(bool throughPassages) const;

    Kind kind;
    Tensor value; ///< a leaf's
    Layer layer; ///< an operation's operator, attributes and number of outputs
    std::vector<Passage> passages;
    std::shared_ptr<const Model> model;
    std::vector<ValueId> fed; ///< the model's value that each input stands for
    std::vector<TraceSource> inputs;

    std::map<int, std::string> names; ///< by output
    std::string label; ///< what to call it if no variable does
    /// The result's, if it is a cast that the program did not write. In a graph that is shown, its readers convert.
    std::optional<DType> impliedType;
    std::vector<int> lines; ///< of the program, innermost call first
    std::shared_ptr<const Scope> scope;
    // Times by the tracer's clock.
    std::int64_t born = 0;
    std::int64_t since = INT64_MAX; ///< of the earliest operation that it rests on
    std::int64_t differentiated = 0; ///< of the latest tensor whose gradient it is made of, unless through a Detach
    std::int64_t cutAt = 0; ///< for a leaf that stands for a result whose trace was too long, when that was made
    int order = 0; ///< how deeply the gradients that it is made of nest
};

/// The origins of some results, each after those that it reads. The walk does not go past `stops`.
std::vector<Origin*> ancestryOf(
    std::span<const TraceSource> results, std::span<const TraceSource> stops, bool throughPassages);

} // namespace tensorscope
