#include "core/language/Heads.h"

#include "core/inspect/AttentionMaps.h"
#include "core/tensor/Operations.h"

namespace tensorscope {
namespace {

bool isSought(const TokenIds& ids, const HeadQuery& query, std::int64_t from, std::int64_t to)
{
    switch (query.kind) {
    case HeadQuery::Kind::PreviousToken:
        // The second token's is the first, where idle heads rest.
        return to == from - 1 && to > 0;
    case HeadQuery::Kind::Itself:
        return to == from && to > 0;
    case HeadQuery::Kind::FirstToken:
        return to == 0 && from > 0;
    case HeadQuery::Kind::Duplicate:
        return to < from && ids[to] == ids[from];
    case HeadQuery::Kind::Induction:
        return to > 0 && to < from && ids[to - 1] == ids[from];
    case HeadQuery::Kind::Token:
        break;
    }
    return from + 1 == std::ssize(ids) && to == query.key;
}

} // namespace

std::vector<HeadMatch> findHeads(Run& run, const TokenIds& ids, const HeadQuery& query, const Progress& progress)
{
    const auto& graph = run.program().graph();
    const auto count = std::ssize(ids);
    Data sought(DType::UInt8, {count, count});
    double queries = 0;
    for (std::int64_t from = 0; from < count; ++from) {
        const auto row = sought.writableValues<std::uint8_t>().subspan(from * count, count);
        for (std::int64_t to = 0; auto& cell : row)
            cell = isSought(ids, query, from, to++) ? 1 : 0;
        queries += std::ranges::max(row);
    }
    std::vector<HeadMatch> matches;
    for (LayerId layer = 0, block = 0; layer < std::ssize(graph.layers) && queries > 0 && !progress.cancelled();
        ++layer) {
        if (run.recordSoFar().layers[layer].state != LayerState::Done || !attends(graph, layer))
            continue;
        const auto maps = attentionMaps(run, layer);
        if (maps.size(2) >= count && maps.size(3) == maps.size(2)) {
            const auto own = slice(maps, Shape(4, 0), {1, maps.size(1), count, count}, Shape(4, 1));
            const auto shares = sum(where(Tensor::from(sought, maps.backend()), own, 0), {0, 2, 3}).toData();
            for (std::int64_t head = 0; head < shares.size(); ++head)
                matches.push_back({layer, block, head, std::isnan(shares.at(head)) ? 0 : shares.at(head) / queries});
        }
        ++block;
    }
    std::ranges::stable_sort(matches, std::greater(), &HeadMatch::share);
    return matches;
}

} // namespace tensorscope
