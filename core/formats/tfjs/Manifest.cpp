#include "core/formats/tfjs/Manifest.h"

#include "core/formats/onnx/ExternalFiles.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace tensorscope::tfjs {
namespace {

/// The zeros that may follow a group's last weight.
constexpr std::uint64_t mostShardPadding = 4096;

WeightEntry weightEntryOf(const Json& json)
{
    WeightEntry entry{.name = textAt(json, "name"), .type = textAt(json, "dtype")};
    try {
        for (const auto& size : listAt(json, "shape"))
            entry.shape.push_back(integerOf(size));
        elementCount(entry.shape);
        if (entry.name.empty() || entry.shape.size() > maximumRank)
            fail("it needs a name, and at most {} axes", maximumRank);
        entry.dtype = dtypeNamed(entry.type);
        if (!entry.dtype && entry.type != "string" && entry.type != "complex64")
            fail("its type “{}” is unknown", entry.type);
        entry.stored = entry.dtype.value_or(DType::Float64);
        if (const auto& quantisation = memberOf(json, "quantization"); !quantisation.is_null()) {
            const auto stored = textAt(quantisation, "dtype");
            if (stored != "uint8" && stored != "uint16" && stored != "float16")
                fail("it is quantised to “{}”, not to uint8, uint16 or float16", stored);
            entry.stored = *dtypeNamed(stored);
            if (stored != "float16")
                entry.minimumAndScale = {
                    numberOf(memberOf(quantisation, "min")), numberOf(memberOf(quantisation, "scale"))};
        }
    } catch (const Error& error) {
        fail("the weight “{}” in its manifest: {}", entry.name, error.what());
    }
    return entry;
}

} // namespace

ShardOpener shardsBeside(const std::string& modelName, const std::filesystem::path& model)
{
    return [files = std::make_shared<onnx::ExternalFiles>(
                modelName, model.empty() ? std::filesystem::absolute("-") : model)](
               const std::string& path) { return files->open(path); };
}

WeightGroup::WeightGroup(std::vector<std::string> paths, std::vector<WeightEntry> entries, ShardOpener opener)
    : m_paths(std::move(paths)), m_entries(std::move(entries)), m_open(std::move(opener))
{
}

const WeightGroup::Offsets& WeightGroup::offsets() const
{
    const std::scoped_lock lock(m_mutex);
    if (m_offsets)
        return *m_offsets;
    Offsets found;
    for (const auto& path : m_paths)
        found.shards.push_back(found.shards.back() + m_open(path)->size());
    for (const auto& entry : m_entries)
        found.weights.push_back(std::min(endOf(entry, found), std::uint64_t{1} << 62U));
    const auto [held, needed] = std::pair(found.shards.back(), found.weights.back());
    if (held < needed)
        blameShortShard(found, needed);
    std::vector<std::byte> surplus(std::min(held - needed, mostShardPadding));
    read(found, needed, surplus);
    if (held - needed > mostShardPadding || std::ranges::count(surplus, std::byte{0}) != std::ssize(surplus)) {
        fail("{}: {} {} bytes more than its manifest lists, so it belongs to another model or was changed on the way; "
             "download or export it again",
            m_open(m_paths.back())->name(), m_paths.size() > 1 ? "with the shards before it, it has" : "it has",
            held - needed);
    }
    return m_offsets.emplace(std::move(found));
}

std::uint64_t WeightGroup::endOf(const WeightEntry& entry, const Offsets& known) const
{
    auto end = known.weights.back();
    if (entry.type != "string")
        return end + elementCount(entry.shape) * sizeOf(entry.stored);
    // Each string follows its length.
    for (auto left = elementCount(entry.shape); left > 0 && end <= known.shards.back(); --left) {
        std::uint32_t length = 0;
        if (end + sizeof length <= known.shards.back())
            read(known, end, std::as_writable_bytes(std::span(&length, 1)));
        end += sizeof length + length;
    }
    return end;
}

void WeightGroup::blameShortShard(const Offsets& known, std::uint64_t needed) const
{
    if (m_paths.empty())
        fail("the manifest names no shard for the weight {}", m_entries.front().name);
    // Converters make all shards but the last equally long, and the last no longer.
    std::vector<std::uint64_t> sizes;
    for (std::size_t shard = 0; shard < m_paths.size(); ++shard)
        sizes.push_back(known.shards[shard + 1] - known.shards[shard]);
    const auto longest = std::ranges::max(sizes);
    const auto lacking = needed - known.shards.back();
    const auto suspect = std::find_if(sizes.begin(), sizes.end() - 1, [&](auto size) { return size < longest; });
    const bool couldBeFirst = sizes.size() == 2 && suspect != sizes.begin();
    fail("{}: it{} is too short by {} bytes, so it was probably cut off; download or export it again",
        m_open(m_paths[suspect - sizes.begin()])->name(), couldBeFirst ? fmt::format(", or {},", m_paths[0]) : "",
        lacking);
}

void WeightGroup::read(const Offsets& known, std::uint64_t start, std::span<std::byte> target) const
{
    while (!target.empty()) {
        const auto next = std::ranges::upper_bound(known.shards, start);
        const auto count = std::min<std::uint64_t>(target.size(), *next - start);
        m_open(m_paths[next - known.shards.begin() - 1])->read(start - *std::prev(next), target.first(count));
        target = target.subspan(count);
        start += count;
    }
}

Data WeightGroup::load(std::size_t entry) const
{
    const auto& known = offsets();
    const auto& weight = m_entries[entry];
    // A bool must be 0 or 1.
    Data stored(weight.stored == DType::Bool ? DType::UInt8 : weight.stored, weight.shape);
    read(known, known.weights[entry], stored.writableBytes());
    if (weight.minimumAndScale) {
        const auto [minimum, scale] = *weight.minimumAndScale;
        stored = stored.converted(DType::Float64);
        for (auto& value : stored.writableValues<double>()) {
            value = minimum + scale * value;
            value = isFloating(*weight.dtype) ? value : std::floor(value + 0.5);
        }
    }
    return stored.converted(*weight.dtype);
}

std::vector<std::byte> WeightGroup::storedBytes(std::size_t entry) const
{
    const auto& known = offsets();
    std::vector<std::byte> bytes(known.weights[entry + 1] - known.weights[entry]);
    read(known, known.weights[entry], bytes);
    return bytes;
}

std::uint64_t WeightGroup::shardSize(std::size_t shard) const
{
    return offsets().shards[shard + 1] - offsets().shards[shard];
}

Manifest readManifest(const Json& document, const ShardOpener& opener)
{
    Manifest manifest;
    std::unordered_map<std::string, int> uses;
    for (const auto& group : listAt(document, "weightsManifest")) {
        std::vector<std::string> paths;
        for (const auto& path : listAt(group, "paths")) {
            if (!path.is_string())
                fail("a shard's path in its manifest is not text");
            paths.push_back(path.get<std::string>());
        }
        std::vector<WeightEntry> entries;
        for (const auto& weight : listAt(group, "weights")) {
            auto& name = entries.emplace_back(weightEntryOf(weight)).name;
            if (const auto count = ++uses[name]; count > 1)
                name += fmt::format("#{}", count);
        }
        manifest.push_back(std::make_shared<WeightGroup>(std::move(paths), std::move(entries), opener));
    }
    return manifest;
}

std::vector<Value> weightValues(const Manifest& manifest)
{
    std::vector<Value> values;
    for (const auto& group : manifest) {
        for (std::size_t index = 0; index < group->entries().size(); ++index) {
            const auto& entry = group->entries()[index];
            auto& value = values.emplace_back(Value{.name = entry.name, .dtype = entry.dtype});
            if (entry.dtype)
                value.constant = {*entry.dtype, entry.shape, [group, index] { return group->load(index); }};
            else
                value.foreignType = entry.type;
        }
    }
    return values;
}

} // namespace tensorscope::tfjs
