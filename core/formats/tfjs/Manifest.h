#pragma once

#include "core/formats/Source.h"
#include "core/formats/tfjs/Document.h"
#include "core/graph/Graph.h"

#include <mutex>

namespace tensorscope::tfjs {

/// Opens a shard by its path in the manifest, on any thread. Fails with the shard named.
using ShardOpener = std::function<std::shared_ptr<const Source>(const std::string&)>;

/// For the shards beside a model's file or, if it has none, in the working folder. It refuses a path that leaves the
/// model's folder.
ShardOpener shardsBeside(const std::string& modelName, const std::filesystem::path& model);

/// A weight as the manifest lists it.
struct WeightEntry {
    std::string name; ///< with "#2" and so on where the manifest repeats one
    Shape shape;
    std::string type;
    std::optional<DType> dtype; ///< of its values; nothing if they cannot be computed with
    DType stored = DType::Float32;
    /// For integers that stand for minimum + scale × themselves.
    std::optional<std::pair<double, double>> minimumAndScale;
};

/// Weights that lie end to end in a series of shards, which are not touched until one is read. Safe on any thread.
class WeightGroup {
public:
    WeightGroup(std::vector<std::string> paths, std::vector<WeightEntry> entries, ShardOpener opener);

    const std::vector<std::string>& paths() const { return m_paths; }
    const std::vector<WeightEntry>& entries() const { return m_entries; }

    // These fail, naming the shard, if any of the group is missing, short or too long: it would shift the rest.
    Data load(std::size_t entry) const;
    std::vector<std::byte> storedBytes(std::size_t entry) const;
    std::uint64_t shardSize(std::size_t shard) const;

private:
    /// Where each shard and each weight begins, and where the last of each ends.
    struct Offsets {
        std::vector<std::uint64_t> shards{0};
        std::vector<std::uint64_t> weights{0};
    };

    const Offsets& offsets() const;
    std::uint64_t endOf(const WeightEntry& entry, const Offsets& known) const;
    void read(const Offsets& known, std::uint64_t start, std::span<std::byte> target) const;
    [[noreturn]] void blameShortShard(const Offsets& known, std::uint64_t needed) const;

    std::vector<std::string> m_paths;
    std::vector<WeightEntry> m_entries;
    ShardOpener m_open;
    mutable std::mutex m_mutex;
    mutable std::optional<Offsets> m_offsets;
};

using Manifest = std::vector<std::shared_ptr<const WeightGroup>>;

Manifest readManifest(const Json& document, const ShardOpener& opener);
/// Each weight as a value with its constant, or with its foreign type.
std::vector<Value> weightValues(const Manifest& manifest);

} // namespace tensorscope::tfjs
