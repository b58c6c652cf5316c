#pragma once

#include "app/python/Helper.h"
#include "core/formats/FileKind.h"
#include "core/formats/Labels.h"
#include "core/formats/Npz.h"
#include "core/formats/Source.h"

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

/// Reading a file would run its code, and that was not allowed.
class ConsentNeeded : public Error {
public:
    using Error::Error;
};

/// A file that PyTorch saved, and what the helper can make of it. Conversions are cached by the file's contents, so
/// only the first needs Python.
class TorchFile {
public:
    TorchFile(std::shared_ptr<const Source> source, FileKind kind, Watch watch);

    /// The model as ONNX, in eval mode. With `anyBatch`, the first axis is dynamic where the model allows it.
    /// Throws ShapesNeeded or ConsentNeeded.
    std::shared_ptr<const Source> asOnnx(std::span<const InputHint> hints, bool anyBatch, bool mayRunCode) const;
    /// Every tensor, as safetensors.
    std::shared_ptr<const Source> asSafetensors() const;

    /// Writes a copy that has other values in some parameters and buffers, and any class names as an extra file.
    void writeWith(std::span<const NamedArray> changed, const Labels& labels, const Destination& target) const;
    void writeCandle(const QString& folder, int chunkSize) const;

private:
    std::shared_ptr<const Source> converted(const QStringList& request, bool mayRunCode) const;
    void run(const QStringList& request, const QString& result) const;

    std::shared_ptr<const Source> m_source;
    FileKind m_kind;
    Watch m_watch;
};

} // namespace tensorscope
