#include "core/language/Generation.h"

#include "core/debug/Stopwatch.h"
#include "core/graph/Decoder.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Random.h"

#include <numeric>

namespace tensorscope {
namespace {

Tensor positionsFrom(std::int64_t first, std::int64_t end, Backend& backend)
{
    TokenIds numbers(end - first);
    std::iota(numbers.begin(), numbers.end(), first);
    return Tensor::from(Data::of(numbers), backend);
}

void expectTokens(const Tensor& x, std::int64_t axis, std::int64_t count)
{
    if (x.size(axis) != count)
        fail("a change is tied to the positions of the text, so the model cannot go on from it; undo that change");
}

TokenIds endTokensOf(const Model& model)
{
    auto ends = model.decoder ? model.decoder->endTokens : TokenIds();
    if (const auto* tokenizer = ends.empty() && model.tokenizer ? model.tokenizer->ifReadable() : nullptr)
        ends.push_back(tokenizer->specialToken("eos_token"));
    return ends;
}

} // namespace

Tensor Continuer::logitsAfter(const TokenIds& ids, const Progress& progress)
{
    if (model().decoder)
        return withCache(ids, progress);
    const auto& graph = m_program->graph();
    if (graph.findValue("decoder_input_ids") != noValue)
        throw Unsupported(model().name + ": generating with an encoder and a decoder is not supported");
    InputChoices choices;
    chooseTokens(choices, graph, ids);
    Run run(m_program, upload(prepareInputs(model(), choices, Platform::bare()), m_program->backend()));
    finish(run, progress);
    const auto logits = logitsOf(graph, run.record());
    if (logits == noValue)
        fail("{}: none of its outputs has a score for every token, so it cannot generate", model().name);
    return narrow(run.tensor(logits), 1, run.tensor(logits).size(1) - 1, 1);
}

Tensor Continuer::withCache(const TokenIds& ids, const Progress& progress)
{
    const auto& [graph, decoder] = std::tie(m_program->graph(), *model().decoder);
    auto& backend = m_program->backend();
    const auto total = std::ssize(ids);
    checkShape(graph.value(graph.inputs.front()), {1, total});
    const bool turnsOtherwise = (std::ssize(m_cached) > decoder.longestShortText) != (total > decoder.longestShortText);
    const auto kept = turnsOtherwise ? 0 : std::min(std::ranges::mismatch(ids, m_cached).in1 - ids.begin(), total - 1);
    const auto count = total - kept;
    for (const auto& block : m_cache.empty() ? std::span(decoder.blocks) : std::span<const Decoder::Block>())
        m_cache.insert({{graph.findValue(block.keys), {}}, {graph.findValue(block.values), {}}});

    // The graph is that of a whole text. Its positions are replaced, and its keys and values are lengthened as they
    // come.
    Run run(m_program,
        {{graph.inputs.front(), Tensor::from(Data::of(TokenIds(ids.begin() + kept, ids.end()), {1, count}), backend)},
            {graph.findValue(decoder.positions), positionsFrom(kept, total, backend)},
            {graph.findValue(decoder.keyPositions), positionsFrom(0, total, backend)}});
    run.addHook({.onResult = [&, normed = graph.findValue(decoder.normed)](ValueId id, Tensor& result) {
        if (const auto cached = m_cache.find(id); cached != m_cache.end()) {
            expectTokens(result, 2, count);
            cached->second = result = kept == 0 ? result : concat({narrow(cached->second, 2, 0, kept), result}, 2);
        } else if (id == normed) {
            expectTokens(result, 1, count);
            result = narrow(result, 1, count - 1, 1);
        }
    }});
    // A run that fails or is cancelled leaves only some blocks with the new tokens.
    m_cached.clear();
    finish(run, progress);
    m_cached = ids;
    auto logits = run.tensor(graph.outputs.front());
    expectTokens(logits, 1, 1);
    return logits;
}

TokenId sampled(std::span<const float> logits, const Sampling& sampling, double uniform)
{
    if (sampling.temperature <= 0)
        return std::ranges::max_element(logits) - logits.begin();
    TokenIds order(logits.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](TokenId id) { return logits[id]; });
    order.resize(sampling.topK > 0 ? std::min(sampling.topK, std::ssize(order)) : std::ssize(order));
    std::vector<double> totals;
    for (const auto id : order)
        totals.push_back((totals.empty() ? 0 : totals.back())
            + std::exp((logits[id] - logits[order.front()]) / sampling.temperature));
    const auto firstToReach = [&](double total) { return std::lower_bound(totals.begin(), totals.end() - 1, total); };
    return order[firstToReach(uniform * *firstToReach(sampling.topP * totals.back())) - totals.begin()];
}

std::vector<GeneratedToken> generate(
    Continuer& model, TokenIds ids, std::int64_t count, const Sampling& sampling, const Progress& progress)
{
    const auto ends = endTokensOf(model.model());
    const auto context = model.model().decoder ? model.model().decoder->contextLength : INT64_MAX;
    Random random(sampling.seed);
    std::vector<GeneratedToken> tokens;
    while (std::ssize(tokens) < count && (tokens.empty() || !tokens.back().isLast)) {
        const Stopwatch stopwatch;
        const auto logits = cast(model.logitsAfter(ids, progress), DType::Float32);
        const auto both = toData(std::array{logits, softmax(logits, -1)});
        if (std::ranges::any_of(both[1].values<float>(), [](float share) { return std::isnan(share); }))
            fail("the logits after {} tokens are not finite; run the model on them to see where that begins",
                ids.size());
        ids.push_back(sampled(both[0].values<float>(), sampling, random.uniform()));
        tokens.push_back({ids.back(), both[1].at(ids.back()), stopwatch.milliseconds(),
            std::ssize(ids) > context || std::ranges::count(ends, ids.back()) > 0});
        progress.report(static_cast<double>(tokens.size()) / static_cast<double>(count));
    }
    return tokens;
}

} // namespace tensorscope
