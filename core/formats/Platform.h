#pragma once

#include "core/system/Progress.h"
#include "core/tensor/Data.h"
#include "core/tensor/Error.h"

#include <filesystem>

namespace tensorscope {

class Source;
struct NamedArray;
struct OpenOptions;

/// Reading a file would run its code, and that was not allowed.
class ConsentNeeded : public Error {
public:
    using Error::Error;
};

/// A file does not say what shapes its inputs have, or does not run on the ones that were given.
class ShapesNeeded : public Error {
public:
    struct Input {
        std::string name;
        std::string shape; ///< as it was given, or a guess
    };

    ShapesNeeded(const std::string& message, std::vector<Input> inputs) : Error(message), m_inputs(std::move(inputs)) {}
    const std::vector<Input>& inputs() const { return m_inputs; }

private:
    std::vector<Input> m_inputs;
};

/// The size to which a picture is brought, and how: "crop", "stretch" or "pad". With no size, it keeps its own.
struct PictureFit {
    int width = 0;
    int height = 0;
    std::string resize;
    bool keepsAlpha = false;
};

/// What the library leaves to the program around it: decoding pictures, starting Python, and its own samples. Whatever
/// is not overridden is refused by name. Any thread may use it.
class Platform {
public:
    /// One that offers nothing.
    static const Platform& bare();
    virtual ~Platform() = default;

    virtual std::shared_ptr<const Source> builtIn(const std::filesystem::path& name) const;

    /// Whether the name is that of a picture that can be decoded.
    virtual bool isPicture(const std::filesystem::path& /*file*/) const { return false; }
    /// Upright, as uint16 height×width×RGBA. Fails with the file named.
    virtual Data readPicture(const std::filesystem::path& file, const PictureFit& fit) const;
    /// Such pixels as a PNG file with nothing else in it.
    virtual std::string toPng(const Data& pixels) const;

    /// A TorchScript model as a .pt2. Throws ShapesNeeded or ConsentNeeded.
    virtual std::shared_ptr<const Source> captureTorchScript(const Source& source, const OpenOptions& options) const;
    /// A Hugging Face folder as a .pt2, which lasts while its settings and weights, the `files`, stay as they are.
    virtual std::shared_ptr<const Source> captureFolder(const std::filesystem::path& folder,
        const std::vector<std::filesystem::path>& files, const OpenOptions& options) const;
    /// Runs a Python file, and writes what it passes to tensorscope.show() as a recording. Throws ConsentNeeded.
    virtual void recordPython(
        const std::filesystem::path& script, const std::filesystem::path& recording, const OpenOptions& options) const;
    /// Runs an ONNX file in ONNX Runtime, and gives its outputs and these inner tensors.
    virtual std::vector<NamedArray> runOnnxRuntime(const std::filesystem::path& file,
        const std::vector<NamedArray>& inputs, const std::vector<std::string>& inner, const Progress& progress) const;
    /// Runs a TensorFlow Lite file on LiteRT's reference kernels, and gives the tensors of its signatures. All are
    /// named by their numbers in the file, as "SUBGRAPH:TENSOR".
    virtual std::vector<NamedArray> runLiteRt(
        const std::filesystem::path& file, const std::vector<NamedArray>& inputs, const Progress& progress) const;
};

} // namespace tensorscope
