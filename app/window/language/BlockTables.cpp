#include "app/window/language/BlockTables.h"

#include "core/graph/Decoder.h"
#include "core/inspect/Figures.h"
#include "core/language/Lens.h"

namespace tensorscope {
namespace {

/// Each position of the lens costs as much as a whole head for every block.
constexpr std::int64_t mostLensPositions = 48;

/// Without cells.
BlockTable tableOfBlocks(const Model& model, int heads, bool showsMlp = false)
{
    BlockTable table{.heads = heads};
    for (const auto& block : model.decoder ? std::span(model.decoder->blocks) : std::span<const Decoder::Block>()) {
        table.attention.push_back(model.graph.findLayer(block.attention));
        table.results.push_back(model.graph.findValue(showsMlp ? block.mlpWrite : block.result));
    }
    for (int head = 0; head < heads; ++head)
        table.columns.push_back(QString::number(head));
    return table;
}

QStringList labelsFrom(const Setup& setup, std::int64_t first)
{
    QStringList labels;
    for (const auto ids = tokensIn(setup.graph(), *setup.inputs); const auto id : ids | std::views::drop(first))
        labels.push_back(toQt(labelOfToken(*setup.analysis->model, id)));
    return labels;
}

/// A deep model's cells are too low for their digits, so its first heads are also listed.
QList<ShareRow> topHeadsOf(const std::vector<std::vector<double>>& figures, int heads)
{
    constexpr qsizetype mostListed = 8;
    QList<ShareRow> topHeads;
    for (int block = 0; block < std::ssize(figures); ++block) {
        for (int head = 0; head < heads; ++head) {
            if (const auto figure = figures[block][head]; std::isfinite(figure) && std::abs(figure) >= 0.005) {
                topHeads.push_back({block * heads + head, QString("Block %1, head %2").arg(block).arg(head), figure,
                    QString::number(figure, 'f', 2)});
            }
        }
    }
    std::ranges::stable_sort(topHeads, std::greater(), [](const auto& each) { return std::abs(each.probability); });
    topHeads.resize(std::min(topHeads.size(), mostListed));
    const auto most = topHeads.isEmpty() ? 1 : std::abs(topHeads.front().probability);
    for (auto& each : topHeads)
        each.probability = std::abs(each.probability) / most;
    return topHeads;
}

/// Shades by the greatest magnitude.
void fillWithFigures(BlockTable& table, const std::vector<std::vector<double>>& figures)
{
    table.topHeads = topHeadsOf(figures, table.heads);
    double most = 0;
    for (const auto figure : std::views::join(figures))
        most = std::isfinite(figure) ? std::max(most, std::abs(figure)) : most;
    for (const auto& row : figures) {
        auto& cells = table.rows.emplace_back();
        for (const auto figure : row) {
            const auto column = static_cast<int>(cells.size());
            const auto shade = most > 0 && std::isfinite(figure) ? figure / most : 0;
            cells.push_back({std::abs(figure) < 0.005 ? "" : toQt(fmt::format("{:.2f}", figure)), shade,
                toQt(fmt::format("Block {}, {}{}: {}", table.rows.size() - 1, column < table.heads ? "head " : "",
                    table.columns[column].toStdString(), numberText(figure)))});
        }
    }
}

} // namespace

BlockTable lensTable(Session& session, const Snapshot& snapshot, const Progress& progress)
{
    const auto& model = *snapshot.setup.analysis->model;
    const auto run = snapshot.liveRun();
    const auto first =
        std::max<std::int64_t>(std::ssize(tokensIn(model.graph, *snapshot.setup.inputs)) - mostLensPositions, 0);
    auto table = tableOfBlocks(model, 0);
    table.hasTokens = true;
    table.columns = labelsFrom(snapshot.setup, first);
    table.caption = QString("The best next token after each block%1; brighter is surer")
                        .arg(first > 0 ? ", at the last positions" : "");
    for (const auto& row : lensOf(session.program(), *run, first, progress)) {
        auto& cells = table.rows.emplace_back();
        for (const auto& [id, probability] : row.positions) {
            const auto label = labelOfToken(model, id);
            cells.push_back({toQt(label), std::isnan(probability) ? 0 : probability,
                toQt(fmt::format("After block {}: “{}”, {}", table.rows.size() - 1, label, shareText(probability)))});
        }
        const auto& outline = snapshot.setup.outline();
        const auto last = outline.sourceOf(table.results[table.rows.size() - 1]);
        if (last != noEntry && !row.positions.empty()) {
            const auto& [id, probability] = row.positions.back();
            table.predictions[outline[last].parent] =
                fmt::format("→ {} {}", labelOfToken(model, id), shareText(probability));
        }
    }
    return table;
}

BlockTable sharesTable(const Snapshot& snapshot, TokenId token)
{
    const auto& model = *snapshot.setup.analysis->model;
    const auto run = snapshot.liveRun();
    const auto logits = model.graph.outputs.front();
    const auto target = settled({token}, run->tensor(logits));
    const auto shares = sharesOfLogit(*run, target);
    auto table = tableOfBlocks(model, static_cast<int>(shares.blocks.front().heads.size()), true);
    table.columns.push_back("MLP");
    table.isSigned = true;
    table.caption = toQt(fmt::format("The {} is {}; the embedding adds {}",
        objectiveOfToken(model, logits, target).text, numberText(shares.total), numberText(shares.embedding, 2)));
    std::vector<std::vector<double>> figures;
    for (const auto& block : shares.blocks)
        figures.emplace_back(block.heads).push_back(block.mlp);
    fillWithFigures(table, figures);
    return table;
}

BlockTable headsTable(const Snapshot& snapshot, const HeadQuery& query, const Progress& progress)
{
    const auto matches =
        findHeads(*snapshot.liveRun(), tokensIn(snapshot.setup.graph(), *snapshot.setup.inputs), query, progress);
    if (matches.empty())
        fail("no position of this text has such a token to attend to");
    auto table = tableOfBlocks({}, static_cast<int>(std::ranges::max(matches, {}, &HeadMatch::head).head + 1));
    std::vector figures(std::ranges::max(matches, {}, &HeadMatch::block).block + 1, std::vector<double>(table.heads));
    table.attention.assign(figures.size(), noLayer);
    for (const auto& [layer, block, head, share] : matches) {
        figures[block][head] = share;
        table.attention[block] = layer;
    }
    table.caption = toQt(fmt::format(
        "Most of all, head {} of block {}: {}", matches[0].head, matches[0].block, shareText(matches[0].share)));
    fillWithFigures(table, figures);
    return table;
}

BlockTable patchTable(
    Session& session, const Snapshot& snapshot, PatchRequest request, const QString& source, const Progress& progress)
{
    const auto& model = *snapshot.setup.analysis->model;
    const auto input = tokenInputOf(model.graph);
    auto other = snapshot.setup.inputs->at(input).choice.text.value_or(Text());
    other.words = source.toStdString();
    request.text = tokensIn(model.graph, *snapshot.setup.inputs);
    request.source = prepareText(model, input, other).data.toIntegers();
    // The run must still be the session's.
    snapshot.liveRun();
    const auto map = patch(session.program(), request, progress);
    auto table = tableOfBlocks(model, request.isByHead ? static_cast<int>(map.effects.front().size()) : 0);
    table.columns = request.isByHead ? table.columns : labelsFrom(snapshot.setup, 0);
    table.caption =
        toQt(fmt::format("The {} is {}, and {} there", map.of, numberText(map.unpatched), numberText(map.ofSource)));
    table.isSigned = true;
    fillWithFigures(table, map.effects);
    return table;
}

} // namespace tensorscope
