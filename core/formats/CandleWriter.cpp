#include "core/formats/Candle.h"

#include "core/formats/Files.h"
#include "core/graph/Spelling.h"
#include "core/system/Signals.h"

#include <nlohmann/json.hpp>

#include <random>

namespace tensorscope {
namespace {

/// Whether it holds nothing but what writeCandle() writes.
bool isOnlyCandle(const std::filesystem::path& folder)
{
    std::error_code problem;
    for (const auto& entry : std::filesystem::directory_iterator(folder, problem)) {
        const auto& path = entry.path();
        if (path.filename() != "model.json"
            && !(path.extension() == ".bin" && spelledNumber<int>(path.stem().string())))
            return false;
    }
    return !problem && (is_empty(folder, problem) || isCandle(folder));
}

void fillCandleFolder(const std::filesystem::path& folder, std::span<const Value> weights, std::int64_t chunkSize)
{
    auto layers = nlohmann::ordered_json::object();
    std::string pending;
    std::int64_t floats = 0;
    std::int64_t chunks = 0;
    const auto writeChunks = [&](std::int64_t least) {
        std::string_view left = pending;
        for (; std::ssize(left) >= least; left.remove_prefix(std::min<std::size_t>(chunkSize, left.size())))
            writeFile(folder / fmt::format("{}.bin", chunks++), left.substr(0, chunkSize));
        pending = std::string(left);
    };
    for (const auto& weight : weights) {
        const auto dot = weight.name.rfind('.');
        const auto own = weight.name.substr(dot + 1);
        if (own == "num_batches_tracked")
            continue;
        if (!weight.constant)
            fail("{} is of type {}, which cannot be written", weight.name, weight.foreignType);
        const auto values = weight.constant->load().converted(DType::Float32);
        (dot == std::string::npos ? layers : layers[weight.name.substr(0, dot)])[own] = {
            {"size", values.shape()}, {"start", floats}, {"end", floats + values.size()}};
        floats += values.size();
        pending += asText(values.bytes());
        writeChunks(chunkSize);
    }
    writeChunks(1);
    writeFile(folder / "model.json",
        nlohmann::ordered_json{{"chunksize", chunkSize}, {"chunks", chunks}, {"layers", layers}}.dump(
            -1, ' ', false, nlohmann::json::error_handler_t::replace));
}

} // namespace

void writeCandle(const std::filesystem::path& folder, std::span<const Value> weights, std::int64_t chunkSize)
{
    namespace fs = std::filesystem;
    if (chunkSize < 4 || chunkSize % 4 != 0)
        fail("a chunk holds floats of 4 bytes, so it cannot have {} bytes", chunkSize);
    std::error_code problem;
    const auto target = weakly_canonical(absolute(folder) / "", problem).parent_path();
    if (isPresent(target) && !isOnlyCandle(target))
        fail("{} is there already, and is no model-candle folder; choose another name", folder.string());
    const host_system::DeferredSignals untilDraftIsGone;
    const auto draft = target.parent_path() / fmt::format(".tensorscope-{:08x}.part", std::random_device()());
    const auto tidyUp = [&] {
        if (!isPresent(target))
            fs::rename(draft / "old", target, problem);
        remove_all(draft, problem);
    };
    try {
        create_directory(draft);
        create_directory(draft / "new");
        fillCandleFolder(draft / "new", weights, chunkSize);
        if (isPresent(target))
            fs::rename(target, draft / "old");
        fs::rename(draft / "new", target);
    } catch (const fs::filesystem_error& error) {
        tidyUp();
        fail("{}: cannot write it: {}", folder.string(), error.code().message());
    } catch (...) {
        tidyUp();
        throw;
    }
    tidyUp();
}

} // namespace tensorscope
