#pragma once

#include "core/tensor/Blocks.h"

#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <variant>

namespace tensorscope {

/// Positions in Graph::layers and Graph::values.
using LayerId = std::int32_t;
using ValueId = std::int32_t;
constexpr LayerId noLayer = -1;
constexpr ValueId noValue = -1;

struct Decoder;
struct Format;
struct Graph;
class TokenizerSource;

/// A stored array whose bytes are read only when they are needed.
struct Constant {
    /// Reads the array; safe on any thread. Fails with the file named if it is missing, short or changed.
    class Loader {
    public:
        Loader() = default;
        template <std::invocable Read>
        Loader(Read read) : m_read(std::make_shared<const std::function<Data()>>(std::move(read)))
        {
        }
        /// For a float32 matrix that is stored in blocks, and stays so on a backend. `readRows` gives those, as uint8.
        Loader(BlockType type, std::function<Data()> readRows)
            : m_read(std::make_shared<const std::function<Data()>>(std::move(readRows))), m_blockType(type)
        {
        }

        Data operator()() const { return m_blockType ? unpackBlocks(*m_blockType, stored()) : stored(); }
        std::optional<BlockType> blockType() const { return m_blockType; }
        /// The array, or its rows of blocks.
        Data stored() const { return (*m_read)(); }
        /// The same for all copies, which so are known to give the same array.
        const void* identity() const { return m_read.get(); }

    private:
        std::shared_ptr<const std::function<Data()>> m_read;
        std::optional<BlockType> m_blockType;
    };

    DType dtype = DType::Float32;
    Shape shape;
    Loader load;

    /// Whether it is stored as blocks of integers, which have no gradient.
    bool isQuantised() const { return load.blockType() && tensorscope::isQuantised(*load.blockType()); }
    /// What it takes in its file, and on a backend.
    std::size_t storedBytes() const;
};

/// One axis as a model declares it.
struct Dimension {
    std::int64_t size = -1; ///< -1 if dynamic
    std::string name; ///< a dynamic axis's name, if it has one
};

/// The sizes that a dynamic axis was made for.
struct SizeRange {
    std::int64_t least = 0;
    std::int64_t most = INT64_MAX;
    std::int64_t example = -1; ///< -1 if there is none
};

/// A named tensor: an input, a constant, or a layer's output.
struct Value {
    std::string name;
    std::optional<DType> dtype; ///< as declared
    std::string foreignType; ///< a declared type that is no DType, as "int4" is; `dtype` holds it, if one can
    std::optional<std::vector<Dimension>> shape; ///< as declared
    std::optional<Constant> constant;
    LayerId producer = noLayer;
    std::vector<LayerId> consumers; ///< ascending and distinct
    std::vector<SizeRange> ranges; ///< by axis, for an input whose file states them
};

using Attribute = std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>,
    std::vector<std::string>, Constant, std::shared_ptr<const Graph>>;

using Attributes = std::map<std::string, Attribute, std::less<>>;

/// An attribute, if it is there and of this kind.
template <typename T>
std::optional<T> attributeIn(const Attributes& attributes, std::string_view name)
{
    const auto found = attributes.find(name);
    const auto* value = found == attributes.end() ? nullptr : std::get_if<T>(&found->second);
    return value != nullptr ? std::optional(*value) : std::nullopt;
}

/// What is known of a file of the program that made a model.
struct SourceFile {
    std::string path; ///< as it was there
    std::map<int, std::string> lines; ///< by number, from 1
};

struct SourceLine {
    std::shared_ptr<const SourceFile> file; ///< null if it is not known
    int number = 0;

    /// "model.py:12", or nothing.
    std::string text() const;
    bool operator==(const SourceLine&) const = default;
};

/// A node as the model's author knows it.
struct Layer {
    std::string name; ///< unique in its graph, and never empty
    std::string vocabulary; ///< "onnx", another ONNX domain, "aten", "tensorflow", "keras" or "tensorscope"
    std::string op;
    int version = 0; ///< of the vocabulary
    std::vector<ValueId> inputs; ///< noValue for one that is left out
    std::vector<ValueId> outputs; ///< likewise
    std::vector<ValueId> captures; ///< the values of this graph that its subgraphs read
    Attributes attributes;
    /// The modules that hold it, outermost first: {"layer1", "0", "conv1"} for "/layer1/layer1.0/conv1/Conv".
    std::vector<std::string> scope;
    /// Whether it only hands on a stored array, which its output's `constant` then is. Views fold such layers away.
    bool isConstant = false;
    /// In a vocabulary whose arguments go by name, the one that each input is for. A list's inputs share theirs.
    std::vector<std::string> parameters;
    SourceLine source; ///< the line that made it

    /// The inputs that are not left out, then the captures.
    std::vector<ValueId> reads() const;
    /// The same with noValue for each that is left out.
    std::vector<ValueId> operands() const;
    /// A view of the outputs that are not left out.
    auto writes() const
    {
        return std::views::filter(outputs, [](ValueId id) { return id != noValue; });
    }
    /// The attributes that are subgraphs, and one of them by name; null if there is none.
    std::vector<std::string> bodyNames() const;
    std::shared_ptr<const Graph> body(std::string_view attribute) const;
};

/// Layers in an order in which they can run.
struct Graph {
    std::string name;
    std::vector<Layer> layers;
    std::vector<Value> values;
    std::vector<ValueId> inputs; ///< the ones that a run must be given
    std::vector<ValueId> outputs;
    ValueId loss = noValue; ///< what a backward pass starts from by default, if the model says

    const Layer& layer(LayerId id) const { return layers[static_cast<std::size_t>(id)]; }
    const Value& value(ValueId id) const { return values[static_cast<std::size_t>(id)]; }
    /// Searches by name; noLayer or noValue if there is none.
    LayerId findLayer(std::string_view name) const;
    ValueId findValue(std::string_view name) const;
    /// What a subgraph reads from the graph around it.
    std::vector<ValueId> capturedValues() const;
};

/// The keys in a model's metadata that name its learnt weights, and those of them that are frozen, one a line.
constexpr auto parametersKey = "tensorscope.parameters";
constexpr auto frozenKey = "tensorscope.frozen";
/// The key of a sentence that whoever opens the model should read.
constexpr auto caveatKey = "tensorscope.caveat";
/// The key of the conditions on the inputs' sizes under which the graph is the model, in Python, one a line.
constexpr auto guardsKey = "tensorscope.guards";
/// The key that names what the model does in PyTorch's train mode, and the graph lacks.
constexpr auto lostInTrainingKey = "tensorscope.lost_dropout";

/// A graph with what its file says about it.
struct Model {
    std::string name; ///< the file's name, for messages
    const Format* format = nullptr; ///< null for one that was made in memory
    std::string producer;
    std::string description;
    std::map<std::string, int> vocabularies; ///< with their versions
    std::map<std::string, std::string> metadata;
    Graph graph;
    std::shared_ptr<const Decoder> decoder; ///< null unless the graph was built for a language model
    std::shared_ptr<const TokenizerSource> tokenizer; ///< null if there is none in it or beside it
};

} // namespace tensorscope
