#include "core/language/Transcription.h"

#include "core/debug/Stopwatch.h"
#include "core/formats/Files.h"
#include "core/formats/descriptions/Descriptions.h"
#include "core/inspect/AttentionMaps.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Random.h"
#include "core/text/Json.h"

#include <cmath>

namespace tensorscope {
namespace {

void expectWholeSound(const Model& model, const PreparedInputs& inputs)
{
    const auto features = inputs.find(model.graph.findValue(soundFeaturesName));
    if (features == inputs.end() || features->second.choice.isRandom())
        fail("{}: give it a sound to transcribe", model.name);
    const auto& [span, choice] = std::tie(features->second.sound, features->second.choice);
    if (span && !choice.sound.start && span->fileSeconds > span->seconds + 0.005) {
        fail("{}: it lasts {:.1f} s, and {} hears {:.4g} s at a time; choose the start of a part, as with --start 0",
            choice.file.string(), span->fileSeconds, model.name, span->seconds);
    }
}

/// The language, the task and the lack of timestamps, as far as the model has tokens for them.
std::vector<TokenIds> openingIn(const nlohmann::json& settings)
{
    using Named = std::map<std::string, TokenId>;
    std::vector<TokenIds> opening;
    for (const auto& pair : memberOf(settings, "forced_decoder_ids"))
        opening.push_back(pair.at(1).is_null() ? TokenIds() : TokenIds{valueOf<TokenId>(pair.at(1))});
    if (const auto languages = memberOr(settings, "lang_to_id", Named()); !languages.empty()) {
        opening.resize(2);
        const auto language = memberOr(settings, "language", "");
        if (const auto token = language.starts_with('<') ? language : "<|" + language + "|>"; languages.contains(token))
            opening[0] = {languages.at(token)};
        else if (!language.empty())
            fail("its language, {:.40}, is no code that its lang_to_id has, such as en", language);
        if (opening[0].empty())
            std::ranges::copy(languages | std::views::values, std::back_inserter(opening[0]));
        if (opening[1].empty() || memberOf(settings, "task").is_string())
            opening[1] = {valueOf<TokenId>(settings.at("task_to_id").at(memberOr(settings, "task", "transcribe")))};
    }
    const TokenIds plain{memberOr(settings, "no_timestamps_token_id", TokenId{-1})};
    if (plain[0] >= 0 && (opening.empty() || opening.back() != plain))
        opening.push_back(plain);
    return opening;
}

} // namespace

double TranscribedToken::secondsIn(const SoundSpan& span) const
{
    const auto steps = std::ssize(attention);
    const auto peak = std::max_element(attention.begin(), attention.begin() + span.heardOf(steps)) - attention.begin();
    return span.start + (static_cast<double>(peak) + 0.5) * span.seconds / static_cast<double>(steps);
}

Transcriber::Rules Transcriber::rulesOf(const Model& model)
{
    if (!transcribes(model))
        fail("{}: it is no model that transcribes", model.name);
    const auto settings = descriptionIn(model.metadata, generationConfig);
    return naming(generationConfig.name, [&] {
        return readingJson([&] {
            return Rules{valueOf<TokenId>(settings.at("eos_token_id")),
                memberOr(settings, "max_target_positions", std::int64_t{448}), openingIn(settings),
                memberOr(settings, "suppress_tokens", TokenIds()),
                memberOr(settings, "begin_suppress_tokens", TokenIds()),
                memberOr(settings, "alignment_heads", decltype(Rules::alignmentHeads)())};
        });
    });
}

Transcriber::Transcriber(std::shared_ptr<Program> program, const PreparedInputs& inputs)
    : m_program(std::move(program)), m_rules(rulesOf(m_program->model())), m_tokens(tokenInputOf(m_program->graph())),
      m_followsTokens(m_program->graph().values.size()), m_feeds(upload(inputs, m_program->backend()))
{
    expectWholeSound(m_program->model(), inputs);
    m_followsTokens[m_tokens] = true;
    for (const auto& layer : m_program->graph().layers) {
        const bool follows = std::ranges::any_of(layer.reads(), [&](ValueId id) { return bool(m_followsTokens[id]); });
        for (const auto id : layer.writes())
            m_followsTokens[id] = follows;
    }
}

void Transcriber::keepEncoded(Run& run)
{
    const auto& graph = m_program->graph();
    auto needed = graph.outputs;
    for (const auto& layer : graph.layers) {
        if (std::ranges::any_of(layer.writes(), [&](ValueId id) { return bool(m_followsTokens[id]); }))
            std::ranges::copy(layer.reads(), std::back_inserter(needed));
    }
    for (const auto id : needed) {
        if (!m_followsTokens[id] && !graph.value(id).constant && !m_feeds.contains(id) && run.canGive(id))
            m_feeds[id] = run.tensor(id);
    }
}

void Transcriber::applyRules(std::vector<float>& logits, std::size_t position) const
{
    constexpr auto never = -std::numeric_limits<float>::infinity();
    const auto& opening = m_rules.opening;
    const auto logitOf = [&](std::vector<float>& all, TokenId id) -> float& {
        if (id < 0 || id >= std::ssize(all))
            fail("{}: it names the token {}, and the model has {}", generationConfig.name, id, all.size());
        return all[id];
    };
    if (position <= opening.size() && !opening[position - 1].empty()) {
        auto all = std::exchange(logits, std::vector(logits.size(), never));
        for (const auto id : opening[position - 1])
            logitOf(logits, id) = logitOf(all, id);
        return;
    }
    for (const auto id : m_rules.suppressed)
        logitOf(logits, id) = never;
    for (const auto id : position == opening.size() + 1 ? m_rules.suppressedAtFirst : TokenIds())
        logitOf(logits, id) = never;
}

std::vector<float> Transcriber::crossAttentionIn(Run& run, std::int64_t tokens) const
{
    const auto& graph = m_program->graph();
    std::vector<Tensor> blocks; // head × time
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& outputs = graph.layer(id).outputs;
        if (outputs.empty() || outputs[0] == noValue || !m_followsTokens[outputs[0]] || !attends(graph, id))
            continue;
        if (const auto maps = attentionMaps(run, id); maps.size(3) != tokens)
            blocks.push_back(
                reshape(slice(maps, {0, 0, tokens - 1, 0}, {1, maps.size(1), 1, maps.size(3)}, Shape(4, 1)),
                    {maps.size(1), -1}));
    }
    if (blocks.empty())
        fail("{}: none of its layers attends from the tokens to the sound", m_program->model().name);
    std::vector<Tensor> heads;
    for (const auto [block, head] : m_rules.alignmentHeads) {
        // A distilled model keeps the list of its teacher, which has more blocks.
        if (block >= 0 && block < std::ssize(blocks) && head >= 0 && head < blocks[block].size(0))
            heads.push_back(narrow(blocks[block], 0, head, 1));
    }
    if (heads.empty())
        heads.assign(blocks.begin() + std::ssize(blocks) / 2, blocks.end());
    const auto shares = mean(cast(concat(heads, 0), DType::Float32), {0}).toData();
    return {shares.values<float>().begin(), shares.values<float>().end()};
}

TranscribedToken Transcriber::after(
    const TokenIds& ids, const Sampling& sampling, double uniform, const Progress& progress)
{
    const Stopwatch stopwatch;
    const auto& graph = m_program->graph();
    const auto count = std::ssize(ids);
    m_feeds[m_tokens] = Tensor::from(conform(Data::of(ids), graph.value(m_tokens)), m_program->backend());
    Run run(m_program, m_feeds, {.keepAll = true});
    finish(run, progress);
    keepEncoded(run);
    const auto output = logitsOf(graph, run.record());
    if (output == noValue)
        fail("{}: none of its outputs has a score for every token, so it cannot transcribe", m_program->model().name);
    const auto scores = scoresAfter(ids.size(), narrow(run.tensor(output), 1, count - 1, 1));
    std::vector logits(scores.logits.values<float>().begin(), scores.logits.values<float>().end());
    applyRules(logits, ids.size());
    const auto id = sampled(logits, sampling, uniform);
    auto attention = crossAttentionIn(run, count);
    return {
        {id, scores.probabilities.at(id), stopwatch.milliseconds(), id == m_rules.end || count + 1 >= m_rules.longest},
        std::move(attention)};
}

std::vector<TranscribedToken> Transcriber::transcribe(
    TokenIds ids, std::int64_t count, const Sampling& sampling, const Progress& progress)
{
    Random random(sampling.seed);
    std::vector<TranscribedToken> tokens;
    while (std::ssize(tokens) < count && (tokens.empty() || !tokens.back().isLast)) {
        ids.push_back(tokens.emplace_back(after(ids, sampling, random.uniform(), progress)).id);
        progress.report(static_cast<double>(tokens.size()) / static_cast<double>(count));
    }
    return tokens;
}

std::string Transcriber::textOf(TokenIds ids) const
{
    const auto& source = m_program->model().tokenizer;
    const auto* tokenizer = source ? source->ifReadable() : nullptr;
    std::erase_if(ids, [&](TokenId id) { return !isWord(id); });
    return tokenizer != nullptr ? tokenizer->decode(ids) : "";
}

} // namespace tensorscope
