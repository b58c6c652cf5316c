#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/onnx/Lowering.h"
#include "core/formats/onnx/OnnxPatch.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/onnx/OnnxWriter.h"

namespace tensorscope {
namespace {

void saveAsOnnx(const ModelFile& original, const Model& edited, const Destination& target, const SaveOptions& options)
{
    if (!original.onnx)
        return writeOnnx(target,
            naming(target.path().string() + ": cannot write it", [&] { return inOnnxLayers(edited, options.shapes); }));
    const bool isBeside = isSameFile(original.onnx->path().parent_path(), absolute(target.path()).parent_path());
    writeFile(target, naming(target.path().string() + ": cannot write it", [&] {
        return patchOnnx(original.onnx, edited, isBeside);
    }));
}

} // namespace

const Format& onnxFormat()
{
    static const Format format{.name = "onnx",
        .extensions = {".onnx"},
        .probe = [](const Source&) { return true; },
        .read = [](ModelFile& file, const OpenOptions&) { return readOnnx(file.onnx = file.source); },
        .write = saveAsOnnx,
        .companions = externalLocationsOf};
    return format;
}

} // namespace tensorscope
