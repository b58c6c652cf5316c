#include "core/trace/Origin.h"

#include <algorithm>
#include <unordered_set>

namespace tensorscope {

/// A trace may be too long to free by recursion, so whatever only this one holds is emptied first.
Origin::~Origin()
{
    std::vector<std::shared_ptr<Origin>> held;
    const auto takeFrom = [&](Origin& origin) {
        const auto take = [&](std::vector<TraceSource>& list) {
            for (auto& source : list)
                held.push_back(std::move(source.origin));
        };
        take(origin.inputs);
        for (auto& passage : origin.passages) {
            take(passage.from);
            take(passage.to);
        }
    };
    for (takeFrom(*this); !held.empty();) {
        const auto origin = std::move(held.back());
        held.pop_back();
        if (origin.use_count() == 1)
            takeFrom(*origin);
    }
}

std::vector<TraceSource> Origin::sources(bool throughPassages) const
{
    auto all = inputs;
    for (const auto& passage : throughPassages ? std::span(passages) : std::span<const Passage>())
        all.insert(all.end(), passage.to.begin(), passage.to.end());
    std::erase_if(all, [](const TraceSource& source) { return !source.origin; });
    return all;
}

std::vector<Origin*> ancestryOf(
    std::span<const TraceSource> results, std::span<const TraceSource> stops, bool throughPassages)
{
    struct Visit {
        Origin* origin;
        std::vector<TraceSource> left;
    };
    std::vector<Origin*> order;
    std::unordered_set<const Origin*> seen;
    std::vector<Visit> path;
    const auto visit = [&](const TraceSource& source) {
        if (std::ranges::count(stops, source) > 0 || !seen.insert(source.origin.get()).second)
            return;
        path.push_back({source.origin.get(), source.origin->sources(throughPassages)});
        std::ranges::reverse(path.back().left);
    };
    for (const auto& result : results) {
        for (visit(result); !path.empty();) {
            if (auto& [origin, left] = path.back(); left.empty()) {
                order.push_back(origin);
                path.pop_back();
            } else {
                const auto next = std::move(left.back());
                left.pop_back();
                visit(next);
            }
        }
    }
    return order;
}

} // namespace tensorscope
