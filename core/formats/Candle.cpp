#include "core/formats/Candle.h"

#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Text.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/ExternalFiles.h"
#include "core/tensor/Error.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

constexpr int deepestCandleModule = 64;

/// Where a weight lies in the joined chunks, in floats.
struct CandleEntry {
    std::string name;
    Shape shape;
    std::int64_t start = 0;
    std::int64_t end = 0;
};

fs::path candleManifestOf(const fs::path& path)
{
    return isFolder(path) ? path / "model.json" : path;
}

nlohmann::json parseCandleManifest(const fs::path& path)
{
    return nlohmann::json::parse(decodeText(readFile(path)), nullptr, false, true);
}

std::int64_t candleCount(const nlohmann::json& json, std::string_view what)
{
    const auto number = json.is_number() ? json.get<double>() : -1;
    if (number < 0 || number > static_cast<double>(maximumElements) || number != std::floor(number))
        fail("{} is not a count", what);
    return static_cast<std::int64_t>(number);
}

CandleEntry candleEntry(const nlohmann::json& json, const std::string& name)
{
    if (!json.contains("start") || !json.contains("end"))
        fail("{} has no start or no end", name);
    CandleEntry entry{.name = name,
        .start = candleCount(json["start"], "the start of " + name),
        .end = candleCount(json["end"], "the end of " + name)};
    if (json["size"].size() > maximumRank)
        fail("{} has more than {} axes", name, maximumRank);
    for (const auto& size : json["size"])
        entry.shape.push_back(candleCount(size, "a size of " + name));
    if (const auto count = elementCount(entry.shape); count != entry.end - entry.start) {
        fail("{} is {}, which is {} values, but runs from {} to {}", name, shapeText(entry.shape), count, entry.start,
            entry.end);
    }
    return entry;
}

void collectCandleEntries(
    const nlohmann::json& module, const std::string& prefix, int depth, std::vector<CandleEntry>& entries)
{
    if (depth > deepestCandleModule)
        fail("its modules lie more than {} deep in each other", deepestCandleModule);
    for (const auto& [key, json] : module.items()) {
        const auto name = prefix + key;
        if (!json.is_object())
            fail("{} is neither a module nor a weight with a size, a start and an end", name);
        if (json.contains("size") && json["size"].is_array())
            entries.push_back(candleEntry(json, name));
        else
            collectCandleEntries(json, key.empty() ? prefix : name + '.', depth + 1, entries);
    }
}

/// Every chunk but the last is `size` bytes long, where the manifest states that.
std::vector<std::byte> joinCandleChunks(
    const fs::path& manifest, std::int64_t count, std::optional<std::int64_t> size, std::size_t needed)
{
    onnx::ExternalFiles files(manifest.string(), absolute(manifest));
    std::vector<std::byte> joined;
    for (std::int64_t index = 0; index < count; ++index) {
        const auto path = manifest.parent_path() / fmt::format("{}.bin", index);
        if (std::error_code problem; !fs::exists(path, problem))
            fail("{}: this chunk is missing; model.json lists {}, so copy the whole folder", path.string(), count);
        const auto bytes = readFile(files.open(path.filename())->path());
        const bool isLast = index + 1 == count;
        const auto wanted = isLast ? needed - std::min(needed, joined.size()) : size.value_or(bytes.size());
        if (bytes.size() < wanted || (!isLast && bytes.size() > wanted)) {
            fail("{}: this chunk is too {}: it has {} bytes, not {}; copy or convert it again", path.string(),
                bytes.size() < wanted ? "short" : "long", bytes.size(), wanted);
        }
        joined.insert(joined.end(), bytes.begin(), bytes.end());
    }
    return joined;
}

} // namespace

bool isCandle(const fs::path& folderOrModelJson)
{
    const auto path = candleManifestOf(folderOrModelJson);
    if (std::error_code problem; extensionOf(path) != ".json" || !fs::is_regular_file(path, problem))
        return false;
    try {
        const auto json = parseCandleManifest(path);
        return json.contains("chunks") && json.contains("layers");
    } catch (const Error&) {
        return false;
    }
}

std::vector<NamedArray> readCandle(const fs::path& folderOrModelJson)
{
    const auto path = candleManifestOf(folderOrModelJson);
    const auto json = parseCandleManifest(path);
    std::vector<CandleEntry> entries;
    std::int64_t chunks = 0;
    std::optional<std::int64_t> chunkSize;
    std::int64_t floats = 0;
    naming(path, [&] {
        if (json.is_discarded())
            fail("it is not valid JSON, so it may be cut short; copy or convert it again");
        if (!json.contains("chunks") || !json.contains("layers") || !json["layers"].is_object())
            fail("it has no “chunks” or no “layers”, so it is not a Candle.js model");
        chunks = candleCount(json["chunks"], "“chunks”");
        if (json.contains("chunksize"))
            chunkSize = candleCount(json["chunksize"], "“chunksize”");
        collectCandleEntries(json["layers"], "", 0, entries);
        std::set<std::string_view> names;
        for (const auto& entry : entries) {
            if (!names.insert(entry.name).second)
                fail("it lists {} twice", entry.name);
            floats = std::max(floats, entry.end);
        }
        if (floats > 0 && chunks == 0)
            fail("it lists weights but no chunks");
    });

    // The arrays share these, as any number of entries may name the same stretch.
    const auto bytes =
        std::make_shared<std::vector<std::byte>>(joinCandleChunks(path, chunks, chunkSize, floats * sizeof(float)));
    std::ranges::stable_sort(entries, {}, &CandleEntry::start);
    std::vector<NamedArray> arrays;
    for (const auto& entry : entries)
        arrays.push_back(
            {entry.name, Data(DType::Float32, entry.shape, {bytes, bytes->data() + entry.start * sizeof(float)})});
    return arrays;
}

const Format& candleFormat()
{
    constexpr auto read = [](ModelFile& file, const OpenOptions&) {
        const auto folder = canonical(file.source->path()).parent_path();
        return modelOfWeights(asValues(readCandle(file.source->name())), folder.filename(), *file.format);
    };
    constexpr auto chunks = [](const std::shared_ptr<const Source>& manifest) {
        std::set<std::string> names;
        const auto count = candleCount(parseCandleManifest(manifest->path())["chunks"], "“chunks”");
        while (std::ssize(names) < count
            && isPresent(manifest->path().parent_path() / fmt::format("{}.bin", names.size())))
            names.insert(fmt::format("{}.bin", names.size()));
        return names;
    };
    static const Format format{.name = "candle",
        .extensions = {".json"},
        .holds = Format::Holds::Weights,
        .probe = [](const Source& source) { return isCandle(source.path()); },
        .read = read,
        .companions = chunks,
        .fileIn = [](const fs::path& folder) { return isCandle(folder) ? candleManifestOf(folder) : fs::path(); }};
    return format;
}

} // namespace tensorscope
