#include "core/formats/tfjs/TfjsWriter.h"

#include "core/formats/Files.h"
#include "core/formats/tfjs/Manifest.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/system/DeferredSignals.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope {
namespace tfjs {
namespace {

namespace fs = std::filesystem;

/// The files and folders that a save makes, which go again unless it is completed.
class Draft {
public:
    explicit Draft(const Destination& json) : m_destination(json), m_json(fs::absolute(json.path()).lexically_normal())
    {
        json.expectReplaceable();
    }
    ~Draft()
    {
        std::error_code ignored;
        for (auto each = m_made.rbegin(); each != m_made.rend(); ++each)
            fs::remove(*each, ignored);
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    /// Gives the path that the manifest must have: another one if a different file has this one.
    std::string addShard(const std::string& path, std::span<const std::byte> bytes)
    {
        auto portable = path;
        std::ranges::replace(portable, '\\', '/');
        const fs::path wanted(portable);
        for (int attempt = 1;; ++attempt) {
            auto name = wanted;
            if (attempt > 1)
                name.replace_filename(
                    fmt::format("{}-{}{}", wanted.stem().string(), attempt, wanted.extension().string()));
            const auto file = (m_json.parent_path() / name).lexically_normal();
            std::error_code problem;
            if (!fs::exists(fs::symlink_status(file, problem)) && file != m_json) {
                makeFolder(file.parent_path());
                writeFile(file, bytes);
                m_made.push_back(file);
            } else if (fs::is_symlink(file, problem) || fs::file_size(file, problem) != bytes.size()
                || !std::ranges::equal(readFile(file), bytes)) {
                continue;
            }
            return attempt > 1 ? name.string() : path;
        }
    }

    void complete(std::string_view json)
    {
        makeFolder(m_json.parent_path());
        writeFile(m_destination, json);
        m_made.clear();
    }

private:
    void makeFolder(const fs::path& folder)
    {
        fs::path reached;
        for (const auto& part : folder) {
            std::error_code problem;
            reached /= part;
            if (fs::is_directory(reached, problem))
                continue;
            if (!fs::create_directory(reached, problem))
                fail("{}: cannot make this folder: {}", reached.string(), problem.message());
            m_made.push_back(reached);
        }
    }

    host_system::DeferredSignals m_signals;
    Destination m_destination;
    fs::path m_json;
    std::vector<fs::path> m_made;
};

void checkReplacements(const fs::path& file, const Manifest& manifest, const std::map<std::string, Data>& weights)
{
    std::map<std::string, const WeightEntry*> entries;
    for (const auto& group : manifest) {
        for (const auto& entry : group->entries())
            entries[entry.name] = &entry;
    }
    for (const auto& [name, data] : weights) {
        const auto found = entries.find(name);
        if (found == entries.end() || !found->second->dtype)
            fail("{}: its manifest has no weight of numbers called {}", file.string(), name);
        if (found->second->shape != data.shape())
            fail("{}: the weight {} is {}, not {}", file.string(), name, shapeText(found->second->shape),
                shapeText(data.shape()));
    }
}

/// Each shard but the last keeps its size. `listed` is the group in the manifest, which is brought up to date.
void writeGroup(
    const WeightGroup& group, const std::map<std::string, Data>& weights, nlohmann::ordered_json& listed, Draft& draft)
{
    std::vector<std::byte> bytes;
    for (std::size_t index = 0; index < group.entries().size(); ++index) {
        const auto& entry = group.entries()[index];
        if (const auto replaced = weights.find(entry.name); replaced != weights.end()) {
            const auto data = replaced->second.converted(*entry.dtype);
            bytes.insert(bytes.end(), data.bytes().begin(), data.bytes().end());
            listed["weights"][index].erase("quantization");
        } else {
            const auto stored = group.storedBytes(index);
            bytes.insert(bytes.end(), stored.begin(), stored.end());
        }
    }
    std::span<const std::byte> rest = bytes;
    for (std::size_t shard = 0; shard < group.paths().size(); ++shard) {
        const auto usual = group.shardSize(shard);
        const auto size = shard + 1 < group.paths().size() ? std::min<std::size_t>(usual, rest.size()) : rest.size();
        listed["paths"][shard] = draft.addShard(group.paths()[shard], rest.first(size));
        rest = rest.subspan(size);
    }
}

} // namespace
} // namespace tfjs

std::filesystem::path tfjsTargetOf(const std::filesystem::path& target)
{
    return extensionOf(target) == ".json" ? target : target / "model.json";
}

std::filesystem::path writeTfjs(
    const std::filesystem::path& original, const std::map<std::string, Data>& weights, const Destination& target)
{
    return writeTfjs(onnx::Source(tfjsFileOf(original)), weights, target);
}

std::filesystem::path writeTfjs(
    const onnx::Source& original, const std::map<std::string, Data>& weights, const Destination& target)
{
    using namespace tfjs;
    const std::filesystem::path file = original.name();
    std::string text;
    Manifest manifest;
    try {
        original.view([&](std::string_view bytes) { text = documentText(std::as_bytes(std::span(bytes))); });
        manifest = readManifest(parseDocument(text), shardsBeside(file.string(), original.path()));
    } catch (const Error& error) {
        fail("{}: {}", file.string(), error.what());
    }
    checkReplacements(file, manifest, weights);

    // TensorFlow.js takes the order of a signature's members as that of the outputs.
    auto document = nlohmann::ordered_json::parse(text);
    auto json = tfjsTargetOf(target.path());
    Draft draft(target.at(json));
    bool isChanged = false;
    for (std::size_t index = 0; index < manifest.size(); ++index) {
        auto& listed = document["weightsManifest"][index];
        const auto before = listed;
        writeGroup(*manifest[index], weights, listed, draft);
        isChanged = isChanged || listed != before;
    }
    draft.complete(isChanged ? document.dump() : text);
    return json;
}

} // namespace tensorscope
