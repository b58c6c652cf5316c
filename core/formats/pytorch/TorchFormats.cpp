#include "core/formats/Archive.h"
#include "core/formats/Format.h"
#include "core/formats/Safetensors.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/OnnxReader.h"

namespace tensorscope {
namespace {

bool isExportedProgram(const Source& source)
{
    const ArchiveListing archive(source);
    return archive.has("archive_format") || archive.has("serialized_exported_program.json");
}

bool isCheckpoint(const Source& source)
{
    const ArchiveListing archive(source);
    if (archive.isCutShortWith("/data") || archive.isCutShortWith("serialized_"))
        fail("{}: this PyTorch file is cut short; download or save it again", source.name());
    // Before version 1.6, torch.save began with this number, pickled.
    const auto start = source.start(32);
    return archive.has("/data.pkl")
        || (start.starts_with('\x80') && start.find("\x8A\x0A\x6C\xFC\x9C\x46") != std::string::npos);
}

Model readThroughOnnx(ModelFile& file, const OpenOptions& options)
{
    file.onnx = options.platform->convertPyTorch(file, options);
    auto model = readOnnx(file.onnx);
    model.name = file.source->fileName();
    return model;
}

void writeThroughPython(
    const ModelFile& original, const Model& edited, const Destination& target, const SaveOptions& options)
{
    options.platform->writePyTorch(original, edited, target, options.progress);
}

std::vector<std::uint64_t> tensorSizesIn(const Source& source)
{
    std::vector<std::uint64_t> sizes;
    for (const ArchiveListing archive(source); const auto& [name, size] : archive.members) {
        // Tensors are numbered, and the other members have names.
        if (name.find("/data/") != std::string::npos && name.back() >= '0' && name.back() <= '9')
            sizes.push_back(size);
    }
    std::ranges::sort(sizes);
    return sizes;
}

} // namespace

const Format& exportedProgramFormat()
{
    static const Format format{.name = "pt2",
        .extensions = {".pt2", ".pth"},
        .holds = Format::Holds::FixedGraph,
        .probe = isExportedProgram,
        .read = readThroughOnnx,
        .write = writeThroughPython,
        .fingerprint = tensorSizesIn};
    return format;
}

const Format& torchScriptFormat()
{
    static const Format format{.name = "torchscript",
        .extensions = {".pt", ".pth"},
        .holds = Format::Holds::FixedGraph,
        .probe = [](const Source& source) { return ArchiveListing(source).has("/constants.pkl"); },
        .read = readThroughOnnx,
        .write = writeThroughPython,
        .fingerprint = tensorSizesIn,
        .statesInputs = false};
    return format;
}

const Format& checkpointFormat()
{
    constexpr auto read = [](ModelFile& file, const OpenOptions& options) {
        return modelOfWeights(
            openSafetensors(options.platform->convertPyTorch(file, options)), file.source->fileName(), *file.format);
    };
    static const Format format{.name = "state_dict",
        .extensions = {".pt", ".pth", ".ckpt"},
        .holds = Format::Holds::Weights,
        .probe = isCheckpoint,
        .read = read,
        .fingerprint = tensorSizesIn,
        .whyItCannotRun =
            "is a state_dict or another checkpoint: weights without the code that uses them, so it cannot run; "
            "save the model with torch.export.save or as TorchScript, or open one and load these weights into it"};
    return format;
}

} // namespace tensorscope
