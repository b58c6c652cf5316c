#pragma once

#include "app/python/TorchFile.h"
#include "core/graph/Graph.h"

namespace tensorscope {

struct OpenOptions {
    /// Called only for a file that can use them.
    std::function<std::vector<InputHint>()> hints;
    /// Leaves the size of the batch open, where the model allows it.
    bool anyBatch = false;
    /// If not, a model that has not been converted before throws ConsentNeeded.
    bool mayRunCode = true;
    /// If set, a set of weights is refused with whyItCannotRun() and then these words, before any Python starts.
    std::optional<std::string> refusesWeights;
    Watch watch;
};

/// A model as it was opened, with what it takes to save it in the same format.
struct ModelFile {
    /// As it was given; empty for a model that was made in memory.
    QString file;
    std::shared_ptr<const Model> model;
    FileKind kind = FileKind::Other;
    /// The file's bytes, if it is one file.
    std::shared_ptr<const Source> source;
    /// The ONNX that the model was read from: the source, or what a PyTorch file was converted to.
    std::shared_ptr<const Source> onnx;
};

/// The bytes of a file, an embedded sample or standard input.
std::shared_ptr<const Source> sourceOfModel(const QString& file);
FileKind kindOfSource(const Source& source);

/// Opens a model or a set of weights, in any format, from a path, an embedded sample (":/…") or standard input ("-").
ModelFile openModelFile(const QString& file, const OpenOptions& options = {});
/// The same from memory or a stream, for the formats that are one file.
ModelFile openModelFile(const std::shared_ptr<const Source>& source, const OpenOptions& options = {});

/// The hints in `--shape [NAME=]SHAPE`, and in the arrays of `--input [NAME=]FILE`.
std::vector<InputHint> hintsIn(const std::vector<std::string>& shapes, const std::vector<std::string>& inputs);

/// Whether it is a checkpoint, safetensors or a model-candle folder, as far as a glance tells. Never fails.
bool isSetOfWeights(const QString& file);

/// What a set of weights is and what can be done with it, as words that follow "it"; empty for a model.
std::string whyItCannotRun(const Model& model);

} // namespace tensorscope
