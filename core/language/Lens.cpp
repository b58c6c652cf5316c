#include "core/language/Lens.h"

#include "core/autodiff/Walker.h"
#include "core/graph/Decoder.h"
#include "core/tensor/Operations.h"

namespace tensorscope {
namespace {

/// Logits take so many cells at a time.
constexpr std::int64_t mostLensCells = 1 << 25;

Tensor keptIn(Run& run, const std::string& name)
{
    auto tensor = run.tensor(run.program().graph().findValue(name));
    if (!tensor)
        fail("the run has not computed {}", name);
    return tensor;
}

class ShareFinder {
public:
    ShareFinder(Run& run, std::int64_t position) : m_run(run), m_graph(run.program().graph()), m_position(position) {}

    Tensor at(const Tensor& x, std::int64_t axis = 1) const
    {
        return narrow(x, axis, m_position < 0 ? x.size(axis) + m_position : m_position, 1);
    }
    double along(const Tensor& direction, const Tensor& x) const
    {
        return sum(direction * at(x), {0, 1, 2}).toData().at(0);
    }

    /// The direction in a product's input that a direction in its result comes from.
    Tensor beforeProduct(const std::string& name, const Tensor& direction) const
    {
        const auto id = m_graph.findLayer(name);
        const auto trace = m_run.trace(id);
        const auto& input = *std::ranges::find(trace.inputs, 3U, &Tensor::rank);
        return at(backward(sum(at(trace.outputs.front()) * direction, {0, 1, 2}), {.wanted = {input}}).wrt(input));
    }

    /// The same for a norm, taken as the fixed scaling that it is for this input.
    Tensor beforeNorm(const std::string& name, const Tensor& direction) const
    {
        const auto& layer = m_graph.layer(m_graph.findLayer(name));
        const auto centred = [&](const Tensor& x) { return layer.inputs.size() > 2 ? x - mean(x, {2}, true) : x; };
        const auto x = centred(at(m_run.tensor(layer.inputs[0])));
        const auto epsilon = attributeIn<double>(layer.attributes, "eps").value_or(0);
        return centred(direction * m_run.tensor(layer.inputs[1])) / sqrt(mean(x * x, {2}, true) + epsilon);
    }

private:
    Run& m_run;
    const Graph& m_graph;
    std::int64_t m_position;
};

} // namespace

std::vector<LensRow> lensOf(
    const std::shared_ptr<Program>& program, Run& run, std::int64_t first, const Progress& progress)
{
    const auto& decoder = decoderOf(program->model(), "the lens");
    const auto& graph = program->graph();
    std::vector<Tensor> results;
    for (const auto& block : decoder.blocks) {
        const auto result = keptIn(run, block.result);
        results.push_back(narrow(result, 1, first, result.size(1) - first));
    }
    // As one long text, the head's weights are read once for many rows.
    const auto all = concat(results, 1);
    const auto step = std::max<std::int64_t>(mostLensCells / keptIn(run, "logits").size(2), 1);
    std::vector<ClassScore> cells;
    for (std::int64_t start = 0; start < all.size(1); start += step) {
        const auto count = std::min(step, all.size(1) - start);
        Run rest(program, {{graph.findValue(decoder.blocks.back().result), narrow(all, 1, start, count)}});
        finish(rest, progress);
        const auto shares = softmax(rest.tensor(graph.outputs.front()), 2);
        const auto best = toData(std::array{argMaximum(shares, 2), reduce(ReduceOp::Maximum, shares, {2})});
        for (std::int64_t i = 0; i < count; ++i)
            cells.push_back({static_cast<TokenId>(best[0].at(i)), best[1].at(i)});
        progress.report(static_cast<double>(start + count) / static_cast<double>(all.size(1)));
    }
    std::vector<LensRow> rows;
    for (auto next = cells.begin(); const auto& block : decoder.blocks) {
        rows.push_back({block.result, {next, next + results.front().size(1)}});
        next += results.front().size(1);
    }
    return rows;
}

LogitShares sharesOfLogit(Run& run, const TokenTarget& target)
{
    const auto& decoder = decoderOf(run.program().model(), "taking a logit apart");
    const auto& graph = run.program().graph();
    const ShareFinder finder(run, target.position);
    const auto logits = run.tensor(graph.layer(graph.findLayer(decoder.head)).outputs.front());
    const auto ids = arange(logits.size(2), DType::Int64, logits.backend());
    const auto picked = [&](TokenId id) { return cast(equal(ids, static_cast<double>(id)), DType::Float32); };
    const auto chosen = picked(target.token) - picked(target.minus);
    const auto direction = finder.beforeNorm(decoder.finalNorm, finder.beforeProduct(decoder.head, chosen));

    LogitShares shares{
        .embedding = finder.along(direction, keptIn(run, decoder.embedding)), .total = finder.along(chosen, logits)};
    shares.rest = shares.total - shares.embedding;
    for (const auto& block : decoder.blocks) {
        const auto projected =
            block.normAfterProjection.empty() ? direction : finder.beforeNorm(block.normAfterProjection, direction);
        const auto heads = finder.at(keptIn(run, block.heads), 2);
        const auto byHead =
            sum(reshape(finder.beforeProduct(block.projection, projected), heads.shape()) * heads, {0, 2, 3});
        shares.blocks.push_back(
            {byHead.toData().toDoubles(), finder.along(direction, keptIn(run, block.attentionWrite)),
                finder.along(direction, keptIn(run, block.mlpWrite))});
        shares.rest -= shares.blocks.back().attention + shares.blocks.back().mlp;
    }
    return shares;
}

} // namespace tensorscope
