#pragma once

#include "core/formats/Source.h"
#include "core/operators/tflite/Scales.h"

/// What a .tflite file lists, without its arrays. All its indices have been checked.
namespace tensorscope::tflite {

/// A type as the schema has it.
struct StoredType {
    std::string_view name;
    std::optional<DType> dtype; ///< that it is computed as
    int packedBits = 0; ///< for integers of less than a byte

    /// Its parts then lie along one more axis.
    bool isComplex() const { return name.starts_with("complex"); }
};

StoredType storedType(int code);

/// How a sparse array's values lie: by levels, each of which runs along an axis, or within a block along one.
struct Sparsity {
    struct Level {
        bool isDense = true;
        std::int64_t size = 0;
        std::vector<std::int32_t> segments;
        std::vector<std::int32_t> indices;
    };

    std::vector<std::int64_t> order;
    std::vector<std::int64_t> blockedAxes;
    std::vector<Level> levels;
};

struct TensorEntry {
    std::string name; ///< distinct in the whole file
    StoredType type;
    Shape shape;
    Shape signature; ///< the same with -1 for a free size
    bool hasRank = false;
    bool isVariable = false;
    std::uint64_t offset = 0; ///< of its bytes in the file
    std::uint64_t size = 0;
    std::optional<Scales> scales;
    std::shared_ptr<const Sparsity> sparsity;
    std::string unsupported; ///< what keeps it from being computed with, in words that follow "it has"
};

struct OperatorEntry {
    std::string op;
    std::vector<std::int64_t> inputs; ///< -1 for one that is left out
    std::vector<std::int64_t> outputs;
    std::vector<std::int64_t> intermediates;
    Attributes options;
    std::map<std::string, std::int64_t> subgraphs; ///< those that it runs, by attribute
};

struct Subgraph {
    std::string name;
    std::vector<TensorEntry> tensors;
    std::vector<std::int64_t> inputs;
    std::vector<std::int64_t> outputs;
    std::vector<OperatorEntry> operators;
};

struct Signature {
    std::string key;
    std::int64_t subgraph = 0;
    std::vector<std::pair<std::string, std::int64_t>> tensors; ///< its inputs and outputs, by its own names for them
};

struct Contents {
    std::string description;
    std::vector<Subgraph> subgraphs;
    std::vector<Signature> signatures;
    std::map<std::string, std::string> metadata;
};

Contents contentsOf(const Source& source);

} // namespace tensorscope::tflite
