#pragma once

#include "core/formats/Destination.h"
#include "core/formats/Platform.h"
#include "core/formats/Source.h"
#include "core/graph/Graph.h"

#include <set>

namespace tensorscope {

/// What is known of an input before its model is open.
struct InputHint {
    enum class Origin : std::uint8_t {
        Shape, ///< someone asked for this shape
        Array, ///< the model is to run on an array of it
        Examples ///< the same, but the first axis counts all the examples of a data set
    };

    std::string name; ///< may be empty for the only input
    Shape shape;
    std::optional<DType> dtype;
    Origin origin = Origin::Shape;
};

struct OpenOptions {
    const Platform* platform = &Platform::bare();
    /// Called only for a file that does not state its inputs.
    std::function<std::vector<InputHint>()> hints;
    /// Leaves the size of the batch open, where the model allows it.
    bool anyBatch = false;
    /// If not, a file whose code would have to run throws ConsentNeeded.
    bool mayRunCode = false;
    /// If set, a set of weights is refused unread, with Format::whyItCannotRun and then these words.
    std::optional<std::string> refusesWeights;
    Progress progress;
    /// In place of the one in the model or beside it; see openTokenizer().
    std::filesystem::path tokenizer;
};

struct SaveOptions {
    const Platform* platform = &Platform::bare();
    Progress progress;
    /// Whether the original is not used after this, so that its shards can go if it is replaced.
    bool closesOriginal = false;
    /// By input, for the axes that cannot stay dynamic in another format.
    std::map<ValueId, Shape> shapes;
};

/// What a model's own framework computed when the model was captured, by the names of the tensors.
struct Answers {
    std::string framework; ///< "PyTorch 2.13.0"
    std::map<std::string, Constant> inputs;
    std::map<std::string, Constant> values;
    std::map<std::string, Constant> gradients; ///< of the model's loss
    bool roundsProducts = false; ///< whether it multiplied float32 with ten bits, as TensorFloat-32 does
};

/// A model as it was opened, with what it takes to save it in the same format.
struct ModelFile {
    /// As it was given; empty for a model that was made in memory.
    std::filesystem::path file;
    std::shared_ptr<const Model> model;
    const Format* format = nullptr;
    /// The bytes of the file that it begins with.
    std::shared_ptr<const Source> source;
    /// The same, if the model was read from ONNX.
    std::shared_ptr<const Source> onnx;
    /// The .pt2 that the model was read from, if it was: the source, or what that was captured as.
    std::shared_ptr<const Source> program;
    std::shared_ptr<const Answers> answers;
    /// OpenOptions::tokenizer.
    std::filesystem::path tokenizer;
};

/// All that is known of a kind of file. Only the name, `probe` and `read` are needed.
struct Format {
    /// What a file of it has, and so what a save can change.
    enum class Holds : std::uint8_t { Weights, FixedGraph, Graph };

    std::string_view name; ///< as `info` prints it
    std::vector<std::string_view> extensions; ///< in lower case; a save suggests the first
    Holds holds = Holds::Graph;

    /// Tells a file by its contents, whatever it is called, and runs nothing. It may fail for a damaged file of its
    /// own.
    bool (*probe)(const Source&) = nullptr;
    /// Reads the file's `source`. Weights should wait until they are loaded. For a file of which only the weights can
    /// be shown, it changes the `format`, and says why in the model's caveat.
    Model (*read)(ModelFile& file, const OpenOptions&) = nullptr;
    /// Saves an edited copy of a model, whole or not at all.
    void (*write)(const ModelFile& original, const Model& edited, const Destination&, const SaveOptions&) = nullptr;
    /// The other files that go with one, relative to it.
    std::set<std::string> (*companions)(const std::shared_ptr<const Source>&) = nullptr;

    /// For a format whose models are folders: the file in a folder that opening begins with, or nothing; and the one
    /// that a save to a path writes last.
    std::filesystem::path (*fileIn)(const std::filesystem::path& folder) = nullptr;
    std::filesystem::path (*fileToWrite)(const std::filesystem::path& target) = nullptr;
    /// For a format that only Python reads: something that tells two networks apart without it.
    std::vector<std::uint64_t> (*fingerprint)(const Source&) = nullptr;
    /// For PyTorch's formats: the model's state_dict, which takes neither Python nor shapes to read.
    std::vector<Value> (*stateDict)(const std::shared_ptr<const Source>&) = nullptr;

    /// For a set of weights: what it is and what can be done with it, as words that follow "it".
    std::string_view whyItCannotRun =
        "holds weights but no graph, so it cannot run; open the model and load these weights into it";
    /// If not, reading it takes OpenOptions::hints.
    bool statesInputs = true;
    /// Whether its detectors give a point's row before its column.
    bool givesRowsFirst = false;
};

/// Every format, in the order in which they are probed.
std::span<const Format* const> formats();
const Format& formatOf(const Source& source);

// Each is defined beside its reader.
const Format& candleFormat();
const Format& checkpointFormat();
const Format& exportedProgramFormat();
const Format& ggufFormat();
const Format& huggingFaceFormat();
const Format& kerasFormat();
const Format& kerasHdf5Format();
const Format& npzFormat();
const Format& onnxFormat();
const Format& safetensorsFormat();
const Format& tfjsFormat();
const Format& tfliteFormat();
const Format& torchScriptFormat();

} // namespace tensorscope
