#include "core/formats/Files.h"
#include "core/formats/Weights.h"
#include "core/formats/pytorch/Checkpoint.h"
#include "core/formats/pytorch/ExportedProgram.h"
#include "core/formats/pytorch/ProgramFiles.h"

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

void writeWithWeights(
    const ModelFile& original, const Model& edited, const Destination& target, const SaveOptions& /*options*/)
{
    pytorch::saveWithWeights(original, edited, target);
}

std::vector<Value> valuesOfStored(const std::vector<pytorch::StoredTensor>& tensors)
{
    std::vector<Value> values;
    for (const auto& tensor : tensors)
        values.push_back(tensor.asValue());
    return values;
}

std::vector<Value> pickledState(const std::shared_ptr<const Source>& source)
{
    return naming(source->name(), [&] { return valuesOfStored(pytorch::readCheckpoint(source).state); });
}

std::vector<Value> exportedState(const std::shared_ptr<const Source>& source)
{
    ModelFile file{.source = source, .program = source};
    // This says what is wrong with a damaged file.
    pytorch::readProgram(file);
    return naming(source->name(), [&] { return valuesOfStored(pytorch::ProgramFiles(source).weights()); });
}

Model readAsWeights(ModelFile& file, const OpenOptions& /*options*/)
{
    auto weights = naming(file.source->name(), [&] {
        auto checkpoint = pytorch::readCheckpoint(file.source);
        std::ranges::move(checkpoint.others, std::back_inserter(checkpoint.state));
        return valuesOfStored(checkpoint.state);
    });
    return modelOfWeights(std::move(weights), file.source->fileName(), *file.format);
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
        .read =
            [](ModelFile& file, const OpenOptions&) {
                file.program = file.source;
                return pytorch::readProgram(file);
            },
        .write = writeWithWeights,
        .stateDict = exportedState};
    return format;
}

const Format& torchScriptFormat()
{
    static const Format format{.name = "torchscript",
        .extensions = {".pt", ".pth"},
        .holds = Format::Holds::FixedGraph,
        .probe = [](const Source& source) { return ArchiveListing(source).has("/constants.pkl"); },
        .read =
            [](ModelFile& file, const OpenOptions& options) {
                file.program = options.platform->captureTorchScript(*file.source, options);
                return pytorch::readProgram(file);
            },
        .write = writeWithWeights,
        .fingerprint = tensorSizesIn,
        .stateDict = pickledState,
        .statesInputs = false};
    return format;
}

const Format& checkpointFormat()
{
    static const Format format{.name = "state_dict",
        .extensions = {".pt", ".pth", ".ckpt"},
        .holds = Format::Holds::Weights,
        .probe = isCheckpoint,
        .read = readAsWeights,
        .stateDict = pickledState,
        .whyItCannotRun =
            "is a state_dict or another checkpoint: weights without the code that uses them, so it cannot run; "
            "save the model with torch.export.save or as TorchScript, or open one and load these weights into it"};
    return format;
}

} // namespace tensorscope
