#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/formats/Text.h"
#include "core/formats/Weights.h"
#include "core/formats/pytorch/Checkpoint.h"
#include "core/formats/pytorch/ExportedProgram.h"
#include "core/formats/pytorch/ProgramFiles.h"

#include <algorithm>

namespace tensorscope::pytorch {
namespace {

using ChangesByArchive = std::map<const Archive*, Archive::Changes>;

/// The storages of the weights that differ, with their new values in them.
ChangesByArchive changedStorages(
    const ModelFile& original, const Model& edited, const std::vector<const std::vector<StoredTensor>*>& lists)
{
    std::map<std::string, const StoredTensor*> stored;
    for (const auto* list : lists) {
        for (const auto& tensor : *list)
            stored[tensor.name] = &tensor;
    }
    ChangesByArchive changes;
    for (const auto& [name, values] :
        &edited == original.model.get() ? std::vector<NamedArray>() : changedWeights(*original.model, edited)) {
        const auto* tensor = stored[name];
        if (tensor == nullptr || !tensor->storage || !tensor->storage->archive)
            fail("{}: it has no parameter or buffer called {}, as if it were frozen; save as ONNX",
                original.source->name(), name);
        const auto& storage = *tensor->storage;
        auto& bytes = changes[storage.archive.get()][storage.member];
        if (!bytes)
            bytes = storage.archive->whole(storage.member);
        tensor->writeInto(*bytes, values);
    }
    return changes;
}

void addLabels(Archive::Changes& changes, const Model& edited)
{
    if (const auto labels = labelsOf(edited); !labels.empty()) {
        const auto text = labelsAsJson(labels);
        const auto bytes = std::as_bytes(std::span(text));
        changes[labelsMember].emplace(bytes.begin(), bytes.end());
    }
}

void copyProgram(const ModelFile& original, const Model& edited, const Destination& target, bool isForRun)
{
    const ProgramFiles files(original.program);
    auto changed = changedStorages(original, edited, {&files.weights(), &files.constants()});
    const bool areAnswersStale = !changed.empty();
    auto& changes = changed[&files.archive()];
    for (const auto& [member, inner] : files.innerArchives()) {
        if (!changed.contains(inner.get()))
            continue;
        const WorkFolder folder(target.path().string());
        inner->writeCopy(folder / "inner.pt", changed.at(inner.get()));
        changes[member] = readFile(folder / "inner.pt");
    }
    for (const auto& [member, size] : files.archive().members()) {
        const bool isAnswer = member == answersMember || member.starts_with("data/answers/");
        const bool isUnused = mentions(member, {"sample_inputs", "example_inputs"})
            || (member.starts_with("extra") && !member.starts_with("extra/tensorscope/"));
        if (isAnswer ? areAnswersStale : isUnused && isForRun)
            changes[member].reset();
    }
    addLabels(changes, edited);
    files.archive().writeCopy(target, changes);
}

} // namespace

void saveWithWeights(const ModelFile& original, const Model& edited, const Destination& target)
{
    if (original.program == original.source)
        return copyProgram(original, edited, target, false);
    const auto checkpoint = naming(original.source->name(), [&] { return readCheckpoint(original.source); });
    auto changes = changedStorages(original, edited, {&checkpoint.state})[checkpoint.archive.get()];
    addLabels(changes, edited);
    checkpoint.archive->writeCopy(target, changes);
}

void packProgram(const ModelFile& original, const Model& edited, const Destination& target)
{
    copyProgram(original, edited, target, true);
}

} // namespace tensorscope::pytorch
