#include "core/language/Generation.h"

#include "core/debug/Stopwatch.h"
#include "core/graph/Decoder.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Random.h"

#include <numeric>

namespace tensorscope {
namespace {

constexpr std::int64_t tokenAxis = 2;

/// A copy of keys or values, filled up with zeros.
Tensor withPlaces(const Tensor& cached, std::int64_t count)
{
    return contiguous(pad(cached, {0, 0, 0, 0}, {0, 0, count - cached.size(tokenAxis), 0}));
}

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

std::optional<std::pair<ValueId, Statistics>> extremeOf(const std::vector<std::pair<ValueId, Statistics>>& summaries)
{
    const auto magnitude = [](const auto& entry) {
        const auto& found = entry.second;
        return found.nans + found.infinities > 0 ? HUGE_VAL : std::max(-found.minimum, found.maximum);
    };
    return summaries.empty() ? std::nullopt : std::optional(*std::ranges::max_element(summaries, {}, magnitude));
}

} // namespace

Tensor Continuer::logitsAfter(const TokenIds& ids, const Progress& progress)
{
    if (model().decoder) {
        // A mask has a cell for each new token and each token, so a long text goes in parts. Summaries are of one run.
        constexpr std::int64_t longestPart = 4096;
        const auto& graph = m_program->graph();
        checkShape(graph.value(graph.inputs.front()), {1, std::ssize(ids)});
        for (auto end = std::ranges::mismatch(ids, m_cached).in1 - ids.begin() + longestPart;
            end < std::ssize(ids) && !m_summarises; end += longestPart)
            withCache({ids.begin(), ids.begin() + end}, progress);
        return withCache(ids, progress);
    }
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
    const auto& decoder = *model().decoder;
    auto& backend = m_program->backend();
    const auto total = std::ssize(ids);
    const bool turnsOtherwise = (std::ssize(m_cached) > decoder.longestShortText) != (total > decoder.longestShortText);
    const auto kept = turnsOtherwise ? 0 : std::min(std::ranges::mismatch(ids, m_cached).in1 - ids.begin(), total - 1);
    const auto count = total - kept;
    // A run that fails or is cancelled leaves only some blocks with the new tokens.
    m_cached.clear();
    makeRoom(kept, total);
    const std::array inputs{Tensor::from(Data::of(TokenIds(ids.begin() + kept, ids.end()), {1, count}), backend),
        positionsFrom(kept, total, backend)};
    // One token attends to the whole cache, whose empty places are masked. So the shapes stay, and a plan holds.
    const auto seen = count > 1 ? total : m_capacity;
    const auto outcome = m_replayer.run({backend, {seen, m_summarises}, inputs, m_program->roomForPlans(), false,
                                            [&](auto) { return progress.cancelled(); }},
        [&] { return runOn(inputs[0], inputs[1], seen, progress); });
    if (!outcome)
        fail("it was cancelled");
    m_cached = ids;
    m_summaries.clear();
    if (m_summarises) {
        const auto found = backend.statistics(std::span(outcome->tensors).subspan(1));
        for (const auto id : std::any_cast<const std::vector<ValueId>&>(outcome->notes))
            m_summaries.emplace_back(id, found[m_summaries.size()]);
    }
    return outcome->tensors.front();
}

void Continuer::makeRoom(std::int64_t kept, std::int64_t total)
{
    constexpr std::int64_t leastGrowth = 128;
    const bool grows = total > m_capacity;
    if (grows) {
        m_capacity = (total + total / 4) / leastGrowth * leastGrowth + leastGrowth;
        m_replayer.clear();
    }
    // A mask does not hide a NaN that an earlier text has left.
    const auto stale = std::exchange(m_filled, total) - total;
    try {
        for (auto& cached : m_cache | std::views::values) {
            if (grows)
                cached = withPlaces(narrow(cached, tokenAxis, 0, kept), m_capacity);
            else if (stale > 0)
                cached = overwrite(cached, fullLike(narrow(cached, tokenAxis, 0, stale), 0), tokenAxis,
                    positionsFrom(total, total + 1, cached.backend()));
        }
    } catch (...) {
        m_cache.clear();
        m_replayer.clear();
        throw;
    }
}

Replayer::Outcome Continuer::runOn(
    const Tensor& ids, const Tensor& positions, std::int64_t seen, const Progress& progress)
{
    const auto& [graph, decoder] = std::tie(m_program->graph(), *model().decoder);
    auto& backend = m_program->backend();
    const auto count = positions.size();
    if (m_cachedValues.empty()) {
        for (const auto& block : decoder.blocks)
            m_cachedValues.insert({graph.findValue(block.keys), graph.findValue(block.values)});
    }
    // The graph is that of a whole text. Its positions are replaced, and its keys and values go through the cache.
    Run run(m_program,
        {{graph.inputs.front(), ids}, {graph.findValue(decoder.positions), positions},
            {graph.findValue(decoder.keyPositions), positionsFrom(0, seen, backend)}});
    std::vector<Tensor> tensors(1);
    std::vector<ValueId> summarised;
    run.addHook({.onResult = [&, normed = graph.findValue(decoder.normed)](ValueId id, Tensor& result) {
        if (m_summarises && isFloating(result.dtype())) {
            tensors.push_back(result.to(backend));
            summarised.push_back(id);
        }
        if (m_cachedValues.contains(id)) {
            expectTokens(result, tokenAxis, count);
            if (!m_cache.contains(id))
                m_cache.emplace(id, withPlaces(narrow(result.to(backend), tokenAxis, 0, 0), m_capacity));
            auto& cached = m_cache.at(id);
            cached = overwrite(cached, result, tokenAxis, narrow(positions, 0, 0, 1));
            result = narrow(cached, tokenAxis, 0, seen);
        } else if (id == normed) {
            expectTokens(result, 1, count);
            result = narrow(result, 1, count - 1, 1);
        }
    }});
    finish(run, progress);
    tensors.front() = run.tensor(graph.outputs.front());
    expectTokens(tensors.front(), 1, 1);
    return {std::move(tensors), std::move(summarised)};
}

NextTokenScores scoresAfter(std::size_t tokens, const Tensor& logits, const std::string& culprit)
{
    const auto onHost = cast(logits.to(logits.backend().host()), DType::Float32);
    const auto both = toData(std::array{onHost, softmax(onHost, -1)});
    if (std::ranges::any_of(both[1].values<float>(), [](float share) { return std::isnan(share); })) {
        fail("the logits after {} tokens are not finite; {}", tokens,
            culprit.empty() ? "run the model on them to see where that begins" : "that begins at " + culprit);
    }
    return {both[0], both[1]};
}

TokenId sampled(std::span<const float> logits, const Sampling& sampling, double uniform)
{
    if (sampling.temperature <= 0)
        return std::ranges::max_element(logits) - logits.begin();
    TokenIds order(logits.size());
    std::iota(order.begin(), order.end(), 0);
    const auto isBetter = [&](TokenId a, TokenId b) { return std::pair(logits[b], a) < std::pair(logits[a], b); };
    if (sampling.topK > 0 && sampling.topK < std::ssize(order)) {
        std::ranges::nth_element(order, order.begin() + sampling.topK, isBetter);
        order.resize(sampling.topK);
    }
    std::ranges::sort(order, isBetter);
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
        const auto computed = model.logitsAfter(ids, progress);
        const auto extreme = extremeOf(model.summaries());
        const auto scores =
            scoresAfter(ids.size(), computed, extreme ? model.model().graph.value(extreme->first).name : "");
        ids.push_back(sampled(scores.logits.values<float>(), sampling, random.uniform()));
        tokens.push_back({ids.back(), scores.probabilities.at(ids.back()), stopwatch.milliseconds(),
            std::ssize(ids) > context || std::ranges::count(ends, ids.back()) > 0, extreme});
        progress.report(static_cast<double>(tokens.size()) / static_cast<double>(count));
    }
    return tokens;
}

} // namespace tensorscope
