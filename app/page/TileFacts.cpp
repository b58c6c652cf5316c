#include "app/page/TileFacts.h"

#include "core/inspect/Figures.h"

#include <nlohmann/json.hpp>

namespace tensorscope {
namespace {

/// A cell's lines, and by tile the cells that they read.
nlohmann::json sumFacts(CellSums& sums, const CardCell& cell, const CardPicture::Painted& painted)
{
    const auto sum = sums.of(cell);
    nlohmann::json facts{{"lines", nlohmann::json::array()}};
    for (const auto& line : sum.lines)
        facts["lines"].push_back({line.inSymbols(), line.text().substr(line.name.size() + 1)});
    for (const auto& [corner, picture] : painted.tiles) {
        const auto lit = picture.tile().isMade ? std::vector<bool>() : sums.litIn(picture.tile(), sum);
        auto& cells = facts["read"].emplace_back(nlohmann::json::array());
        for (std::size_t index = 0; index < lit.size(); ++index) {
            if (lit[index])
                cells.push_back(index);
        }
    }
    return facts;
}

} // namespace

nlohmann::json tileFacts(Session& session, const Card& card, const CardPicture::Painted& painted, std::size_t bytes)
{
    constexpr std::size_t bytesOfValue = 9;
    constexpr std::size_t leastBytesOfSum = 150;
    auto tiles = nlohmann::json::array();
    std::optional<CellSums> sums;
    for (const auto& [corner, picture] : painted.tiles) {
        const auto& tile = picture.tile();
        const auto& plane = tile.plane;
        const auto count = static_cast<std::size_t>(plane.cells.size());
        auto& facts = tiles.emplace_back(
            nlohmann::json{{"rect", {corner.x(), corner.y(), picture.area().width(), picture.area().height()}},
                {"grid", {picture.grid().width(), picture.grid().height()}}, {"shape", plane.shape},
                {"columns", plane.columns()}, {"origin", plane.origin},
                {"strides", {plane.rowStride, plane.columnStride}}});
        if (count * bytesOfValue <= bytes / 2) {
            for (const auto value : plane.cells.toDoubles())
                facts["values"].push_back(numberText(value, 5));
            bytes -= count * bytesOfValue;
        }
        if (!tile.isMade || !tile.part || count * leastBytesOfSum > bytes)
            continue;
        if (!sums)
            sums.emplace(session, card);
        auto all = nlohmann::json::array();
        std::size_t used = 0;
        for (std::int64_t cell = 0; cell < plane.cells.size() && used <= bytes; ++cell) {
            all.push_back(sumFacts(*sums, {card.layer, *tile.part, plane.positionOf(cell)}, painted));
            used += all.back().dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).size();
        }
        if (used <= bytes) {
            facts["sums"] = std::move(all);
            bytes -= used;
        }
    }
    return tiles;
}

} // namespace tensorscope
