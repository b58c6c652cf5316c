#include "app/cli/Job.h"
#include "core/formats/Text.h"
#include "core/formats/language/Tokenizers.h"
#include "core/graph/Decoder.h"
#include "core/inspect/Figures.h"
#include "core/language/Generation.h"
#include "core/language/Lens.h"
#include "core/language/Patching.h"
#include "core/language/Transcription.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {
namespace {

Json tokenJson(const Model& model, TokenId id, double probability)
{
    return {{"id", id}, {"token", textOfToken(model, id)}, {"probability", probability}};
}

/// Random ids would give an answer that looks like one.
TokenIds promptOf(Job& job)
{
    const auto input = tokenInputOf(job.graph());
    const auto& inputs = *job.setup().inputs;
    if (!inputs.contains(input) || inputs.at(input).choice.isRandom())
        fail("{}: give it a text with --text, or token ids with --input", job.model().name);
    auto ids = tokensIn(job.graph(), inputs);
    if (ids.empty() || inputs.at(input).data.size() != std::ssize(ids) + inputs.at(input).padding)
        fail("{}: give it one text's token ids, not {}", job.model().name, shapeText(inputs.at(input).data.shape()));
    return ids;
}

/// A table with a row for each block, under the tokens or the heads' numbers.
void printByBlock(const Row& heading, const std::vector<Row>& blocks)
{
    std::vector<Row> rows{heading};
    rows.insert(rows.end(), blocks.begin(), blocks.end());
    for (std::size_t i = 0; i < rows.size(); ++i)
        rows[i].insert(rows[i].begin(), i == 0 ? "block" : std::to_string(i - 1));
    printLine();
    printTable(std::string(heading.size() + 1, 'r'), rows);
}

Row headNumbers(std::size_t count)
{
    Row numbers;
    while (numbers.size() < count)
        numbers.push_back("head " + std::to_string(numbers.size()));
    return numbers;
}

Row figuresOf(const std::vector<double>& numbers)
{
    Row row;
    for (const auto number : numbers)
        row.push_back(fmt::format("{:.2f}", number));
    return row;
}

void printShares(const LogitShares& shares, const std::string& of)
{
    auto heading = headNumbers(shares.blocks.front().heads.size());
    heading.emplace_back("MLP");
    std::vector<Row> rows;
    for (auto block : shares.blocks) {
        block.heads.push_back(block.mlp);
        rows.push_back(figuresOf(block.heads));
    }
    printLine();
    printLine(fmt::format("The {} is {}, of which the embedding adds {}, and each part:", of,
        numberText(shares.total, 4), numberText(shares.embedding)));
    printByBlock(heading, rows);
}

void transcribeSound(Job& job, const Options& options, const TokenIds& prompt, const Sampling& sampling)
{
    constexpr std::int64_t usualContext = 448;
    const auto count = options.language.tokens > 0 ? options.language.tokens : usualContext;
    Transcriber transcriber(job.program(), *job.setup().inputs);
    const auto steps = transcriber.transcribe(prompt, count, sampling, ProgressLine("Token", count).follower());
    const auto sound = soundOf(*job.setup().inputs);
    auto json = job.toJson();
    TokenIds ids;
    std::vector<Row> rows{{"id", "token", "probability", "attends to", "time"}};
    for (const auto& step : steps) {
        ids.push_back(step.id);
        auto& entry = json["steps"].emplace_back(tokenJson(job.model(), step.id, step.probability));
        const auto heard = sound ? sound->heardOf(std::ssize(step.attention)) : std::ssize(step.attention);
        entry.update({{"ms", step.milliseconds}, {"seconds", sound ? Json(step.secondsIn(*sound)) : Json()},
            {"attention", std::vector(step.attention.begin(), step.attention.begin() + heard)}});
        rows.push_back({std::to_string(step.id), labelOfToken(job.model(), step.id), shareText(step.probability),
            sound ? fmt::format("{:.2f} s", step.secondsIn(*sound)) : "", timeText(step.milliseconds)});
    }
    const auto text = transcriber.textOf(ids);
    json.update({{"ids", ids}, {"text", text}});
    if (sound)
        json["attention_step_seconds"] = sound->seconds / static_cast<double>(steps.front().attention.size());
    if (options.json)
        return printJson(json);
    job.print();
    printLine();
    printTable("rlrrr", rows);
    printLine();
    printLine(std::string(trimmed(text)));
}

} // namespace

void tokenizeText(const Options& options)
{
    const auto text = textOf(options);
    if (!text)
        fail("give a text with --text or --text-file");
    const std::filesystem::path path = options.tokenizer.empty() ? options.model : options.tokenizer;
    const auto source =
        isTokenizerFile(path) ? openTokenizer(path) : Job(options, Job::Wanted::ModelOrWeights).model().tokenizer;
    if (!source)
        fail("{}: there is no tokenizer in it or beside it; name one with --tokenizer", options.model);
    const auto& tokenizer = source->get();
    const auto ids = naming(path, [&] {
        return text->isChat ? tokenizer.encodeChat(text->words)
                            : tokenizer.encode(text->words, !options.language.addsNoSpecial);
    });
    std::vector<std::string> tokens;
    std::vector<Row> rows{{"position", "id", "token"}};
    for (const auto id : ids) {
        tokens.push_back(tokenizer.textOf(id));
        rows.push_back({std::to_string(rows.size() - 1), std::to_string(id), "“" + tokens.back() + "”"});
    }
    if (options.json)
        printJson({{"ids", ids}, {"tokens", tokens}, {"decoded", tokenizer.decode(ids)}});
    else
        printTable("rrl", rows);
}

void generateText(const Options& options)
{
    Job job(options);
    const auto& flags = options.language;
    const auto prompt = promptOf(job);
    std::vector<Change> changes;
    for (const auto& head : flags.silenced) {
        const auto numbers = parseShape(replaced(head, ".", "x"));
        if (numbers.size() != 2)
            fail("“{}” is no head; write one as BLOCK.HEAD, such as 23.5", head);
        changes.push_back(silencingOf(job.analysis(), numbers[0], numbers[1]));
    }
    for (const auto& argument : flags.added) {
        const auto [value, file] = splitName(job.graph(), argument, "name a block's result, such as model.layers.5");
        const auto type = value == noValue ? std::nullopt : job.analysis().inferred.record.values[value].type;
        if (!type)
            fail("say what {} is added to, as in model.layers.5={}", file, file);
        changes.push_back({.kind = Change::Kind::Add,
            .target = job.graph().value(value).name,
            .dtype = type->dtype,
            .shape = type->shape,
            .number = flags.strength,
            .file = file});
        readReplacement(changes.back());
    }
    if (!changes.empty())
        job.setChanges(changes);

    const auto& model = job.model();
    const Sampling sampling{flags.temperature, flags.topK, flags.topP, options.randomSeed};
    if (transcribes(model))
        return transcribeSound(job, options, prompt, sampling);
    Continuer continuer(job.program());
    if (flags.summarises) {
        decoderOf(model, "summarising every token's layers");
        continuer.summariseLayers();
    }
    const auto count = flags.tokens > 0 ? flags.tokens : 32;
    const auto steps = generate(continuer, prompt, count, sampling, ProgressLine("Token", count).follower());
    auto json = job.toJson();
    TokenIds ids;
    std::vector<Row> rows{{"id", "token", "probability", "time"}};
    if (flags.summarises)
        rows[0].insert(rows[0].end(), {"largest", "in"});
    for (const auto& step : steps) {
        ids.push_back(step.id);
        json["steps"].emplace_back(tokenJson(model, step.id, step.probability))["ms"] = step.milliseconds;
        rows.push_back({std::to_string(step.id), labelOfToken(model, step.id), shareText(step.probability),
            timeText(step.milliseconds)});
        if (step.extreme) {
            const auto& [id, found] = *step.extreme;
            const auto largest = std::max(-found.minimum, found.maximum);
            const auto nonFinite = found.nans + found.infinities;
            json["steps"].back()["extreme"] = {
                {"name", job.graph().value(id).name}, {"magnitude", largest}, {"non_finite", nonFinite}};
            rows.back().insert(
                rows.back().end(), {nonFinite > 0 ? "not finite" : numberText(largest, 4), job.graph().value(id).name});
        }
    }
    const auto* tokenizer = model.tokenizer ? model.tokenizer->ifReadable() : nullptr;
    const auto text = tokenizer != nullptr ? tokenizer->decode(ids) : "";
    json.update({{"ids", ids}, {"text", text}});
    if (options.json)
        return printJson(json);
    job.print();
    printLine();
    printTable(flags.summarises ? "rlrrrl" : "rlrr", rows);
    printLine();
    for (const auto line : std::views::split(text, '\n'))
        printLine({line.begin(), line.end()});
}

void showLens(const Options& options)
{
    Job job(options);
    const auto& model = job.model();
    decoderOf(model, "the lens");
    promptOf(job);
    Run run(job.program(), job.setup().feeds(), {.keepAll = true});
    finish(run, {});
    const auto logits = job.graph().outputs.front();
    const auto target = settled(tokenTargetOf(targetOf(options), model), run.tensor(logits));
    const auto of = objectiveOfToken(model, logits, target).text;
    const auto shares = sharesOfLogit(run, target);
    auto json = job.toJson();
    json.update({{"of", of}, {"value", shares.total}, {"embedding", shares.embedding}, {"biases", shares.rest}});
    std::vector<Row> rows;
    for (const auto& [block, positions] : lensOf(job.program(), run)) {
        const auto& own = shares.blocks[rows.size()];
        auto& entry = json["layers"].emplace_back(
            Json{{"name", block}, {"heads", own.heads}, {"attention", own.attention}, {"mlp", own.mlp}});
        auto& row = rows.emplace_back();
        for (const auto& [id, probability] : positions) {
            entry["positions"].push_back(tokenJson(model, id, probability));
            row.push_back(fmt::format("{} {:3.0f}%", labelOfToken(model, id), 100 * probability));
        }
    }
    if (options.json)
        return printJson(json);
    Row heading;
    for (const auto id : promptOf(job))
        heading.push_back(labelOfToken(model, id));
    job.print();
    printByBlock(heading, rows);
    printShares(shares, of);
}

void patchActivations(const Options& options)
{
    Job job(options);
    const auto& model = job.model();
    decoderOf(model, "patching");
    const auto prompt = promptOf(job);
    const auto source = prepareText(model, tokenInputOf(job.graph()), {options.language.from, options.language.isChat});
    const bool isByHead = options.language.by == "head";
    const auto map = patch(job.program(),
        {prompt, source.data.toIntegers(), tokenTargetOf(targetOf(options), model), isByHead,
            options.method == "gradient"},
        ProgressLine("Per cent", 100).follower());
    auto json = job.toJson();
    json.update({{"of", map.of}, {"value", map.unpatched}, {"source_value", map.ofSource}, {"effects", map.effects},
        {"ms", map.milliseconds}});
    if (options.json)
        return printJson(json);
    auto heading = headNumbers(map.effects.front().size());
    for (std::size_t i = 0; !isByHead && i < prompt.size(); ++i)
        heading[i] = labelOfToken(model, prompt[i]);
    std::vector<Row> rows;
    std::ranges::transform(map.effects, std::back_inserter(rows), figuresOf);
    job.print();
    printLine(fmt::format("L = {} = {}, and {} for the other text. A patch changes it by:", map.of,
        numberText(map.unpatched, 4), numberText(map.ofSource, 4)));
    printByBlock(heading, rows);
}

} // namespace tensorscope::cli
