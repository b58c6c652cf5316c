#include "core/formats/tfjs/TfjsWriter.h"

#include "core/formats/Files.h"
#include "core/formats/tfjs/ClassFile.h"
#include "core/formats/tfjs/Manifest.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/system/Signals.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <set>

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

    /// Unless something has that name already.
    void addIfAbsent(const fs::path& name, std::string_view contents)
    {
        const auto file = m_json.parent_path() / name;
        if (std::error_code problem; fs::exists(fs::symlink_status(file, problem)) || file == m_json)
            return;
        makeFolder(file.parent_path());
        writeFile(file, contents);
        m_made.push_back(file);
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

/// The files in its folder that a manifest lists.
std::set<fs::path> shardsListedIn(const Json& document, const fs::path& json)
{
    std::set<fs::path> files;
    std::error_code problem;
    const auto folder = fs::canonical(fs::absolute(json).parent_path(), problem);
    for (const auto& group : listAt(document, "weightsManifest")) {
        for (const auto& path : listAt(group, "paths")) {
            const auto file = fs::canonical(folder / (path.is_string() ? path.get<std::string>() : ""), problem);
            if (!folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end()
                && fs::is_regular_file(file, problem) && extensionOf(file) != ".json")
                files.insert(file);
        }
    }
    return files;
}

/// By file, the shards of the models in a folder. One that cannot be read has none.
std::map<fs::path, std::set<fs::path>> modelsIn(const fs::path& folder)
{
    std::map<fs::path, std::set<fs::path>> models;
    std::error_code problem;
    for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end; entry.increment(problem)) {
        if (extensionOf(entry->path()) != ".json" || !holdsTfjsModel(entry->path()))
            continue;
        try {
            models[entry->path()] = shardsListedIn(parseJson(documentText(readFile(entry->path()))), entry->path());
        } catch (const Error&) {
            models[entry->path()];
        }
    }
    return models;
}

/// Removes those of some shards that no model in the folder lists, and that are not among the kept.
void removeUnlisted(std::set<fs::path> shards, const fs::path& folder, const std::set<fs::path>& kept)
{
    for (const auto& [model, listed] : shards.empty() ? decltype(modelsIn(folder))() : modelsIn(folder))
        std::erase_if(
            shards, [&, &listed = listed](const fs::path& shard) { return listed.contains(shard) || listed.empty(); });
    std::error_code ignored;
    for (const auto& shard : shards) {
        if (!kept.contains(shard))
            fs::remove(shard, ignored);
    }
}

/// Those that reading a model gives.
Labels labelsIn(const Json& document, const std::optional<ClassFile>& beside)
{
    Model model;
    for (const auto& [key, value] : memberOf(document, "userDefinedMetadata").items())
        model.metadata[key] = value.is_string() ? value.get<std::string>() : value.dump();
    if (beside)
        model.metadata.try_emplace("labels", beside->names());
    return labelsOf(model);
}

} // namespace
} // namespace tfjs

std::filesystem::path tfjsTargetOf(const std::filesystem::path& target)
{
    return extensionOf(target) == ".json" ? target : target / "model.json";
}

std::filesystem::path writeTfjs(const std::filesystem::path& original, const std::map<std::string, Data>& weights,
    const Destination& target, const TfjsSaveOptions& options)
{
    return writeTfjs(Source(tfjsFileOf(original)), weights, target, options);
}

std::filesystem::path writeTfjs(const Source& original, const std::map<std::string, Data>& weights,
    const Destination& target, const TfjsSaveOptions& options)
{
    using namespace tfjs;
    const std::filesystem::path file = original.name();
    std::string text;
    Json parsed;
    Manifest manifest;
    naming(file, [&] {
        original.view([&](std::string_view bytes) { text = documentText(std::as_bytes(std::span(bytes))); });
        parsed = parseJson(text);
        manifest = readManifest(parsed, shardsBeside(file.string(), original.path()));
    });
    checkReplacements(file, manifest, weights);

    // TensorFlow.js takes the order of a signature's members as that of the outputs.
    auto document = nlohmann::ordered_json::parse(text);
    auto json = tfjsTargetOf(target.path());
    const auto place = std::filesystem::absolute(json).lexically_normal();
    auto neighbours = modelsIn(place.parent_path());
    const auto replaced = neighbours.extract(place);
    Draft draft(target.at(json));
    bool isChanged = false;
    for (std::size_t index = 0; index < manifest.size(); ++index) {
        auto& listed = document["weightsManifest"][index];
        const auto before = listed;
        writeGroup(*manifest[index], weights, listed, draft);
        isChanged = isChanged || listed != before;
    }

    const auto classes = original.path().empty() ? std::nullopt : ClassFile::beside(original.path());
    const auto labels = options.labels.value_or(labelsIn(parsed, classes));
    // The file names the classes of every model in its folder.
    if (classes && neighbours.empty())
        draft.addIfAbsent(classes->path().filename(), classes->contentsWith(labels));
    const auto found = ClassFile::beside(place);
    if (labelsIn(parsed, found) != labels) {
        if (!document["userDefinedMetadata"].is_object())
            document["userDefinedMetadata"] = nlohmann::ordered_json::object();
        document["userDefinedMetadata"]["labels"] = nlohmann::ordered_json::parse(labelsAsJson(labels));
        isChanged = true;
    }
    draft.complete(isChanged ? document.dump() : text);
    if (!replaced)
        return json;
    if (found && neighbours.empty() && !labels.empty() && found->labels() != labels)
        writeFile(found->path(), found->contentsWith(labels));
    removeUnlisted(replaced.mapped(), place.parent_path(),
        options.closesOriginal || original.path().empty() ? std::set<std::filesystem::path>()
                                                          : shardsListedIn(parsed, original.path()));
    return json;
}

} // namespace tensorscope
