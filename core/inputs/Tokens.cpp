#include "core/inputs/Tokens.h"

#include "core/formats/Files.h"
#include "core/formats/descriptions/Descriptions.h"
#include "core/graph/Decoder.h"
#include "core/graph/Spelling.h"
#include "core/text/Json.h"

namespace tensorscope {
namespace {

enum class TokenRole : std::uint8_t { None, Mask, Positions, Zeros, Cache, StartOfAnswer };

TokenRole roleOf(const Value& input)
{
    using enum TokenRole;
    const auto name = lowerCased(input.name);
    if (name == "decoder_input_ids")
        return StartOfAnswer;
    if (name == "attention_mask" || name == "input_mask" || name == "mask")
        return Mask;
    if (name == "position_ids" || name == "cache_position")
        return Positions;
    if (name == "token_type_ids" || name == "segment_ids" || name == "use_cache_branch")
        return Zeros;
    return name.starts_with("past") && input.shape && input.shape->size() >= 4
            && isFloating(input.dtype.value_or(DType::Int64))
        ? Cache
        : None;
}

bool hasMask(const Graph& graph)
{
    return std::ranges::any_of(graph.inputs, [&](ValueId id) { return roleOf(graph.value(id)) == TokenRole::Mask; });
}

Data integersFor(const Value& input, const TokenIds& numbers, Shape shape)
{
    return Data::of(numbers, std::move(shape)).converted(input.dtype.value_or(DType::Int64));
}

/// The input's declared shape, with a size for its first dynamic axis if it has several, and one for the others.
Shape shapeWith(const Value& input, std::int64_t batch, std::int64_t length)
{
    Shape shape;
    const auto declared = input.shape.value_or(std::vector<Dimension>(2));
    const std::size_t batchAxis = declared.size() == 5 ? 1 : 0;
    for (const auto& axis : declared)
        shape.push_back(axis.size >= 0 ? axis.size : declared.size() > 1 && shape.size() == batchAxis ? batch : length);
    return shape;
}

/// `cell` is given a position along the last axis.
Data alongTokens(const Value& input, const Shape& shape, const std::function<std::int64_t(std::int64_t)>& cell)
{
    TokenIds numbers(elementCount(shape));
    for (std::int64_t position = 0; auto& number : numbers)
        number = cell(shape.empty() ? 0 : position++ % shape.back());
    return integersFor(input, numbers, shape);
}

/// The tokens in the caches that were chosen, or that the model insists on.
std::int64_t cachedTokens(const Graph& graph, const InputChoices& choices, const PreparedInputs& inputs)
{
    for (const auto id : graph.inputs) {
        if (roleOf(graph.value(id)) != TokenRole::Cache)
            continue;
        const auto chosen = choices.contains(id) ? choices.at(id).shape : std::nullopt;
        const auto shape =
            inputs.contains(id) ? inputs.at(id).data.shape() : chosen.value_or(shapeWith(graph.value(id), 1, 0));
        if (shape.size() > 1 && shape.end()[-2] > 0)
            return shape.end()[-2];
    }
    return 0;
}

ValueId expectTokenInput(const Graph& graph)
{
    const auto input = tokenInputOf(graph);
    if (input == noValue)
        fail("the model has no input for token ids, such as input_ids, so it cannot take a text");
    return input;
}

ValueId inputNamed(const Graph& graph, std::string_view name)
{
    const auto found = std::ranges::find_if(graph.inputs, [&](ValueId id) { return graph.value(id).name == name; });
    return found == graph.inputs.end() ? noValue : *found;
}

/// noValue unless the graph writes tokens for a sound.
ValueId transcriptInputOf(const Graph& graph)
{
    return inputNamed(graph, soundFeaturesName) == noValue ? noValue : inputNamed(graph, "decoder_input_ids");
}

TokenIds idsOfText(const Model& model, const Text& text)
{
    if (!transcribes(model)) {
        const auto& tokenizer = tokenizerOf(model);
        return naming(
            model.name, [&] { return text.isChat ? tokenizer.encodeChat(text.words) : tokenizer.encode(text.words); });
    }
    const auto settings = descriptionIn(model.metadata, generationConfig);
    TokenIds ids;
    if (!text.words.empty()) {
        const auto& tokenizer = tokenizerOf(model);
        ids = naming(model.name, [&] { return tokenizer.encode(text.words, false); });
    }
    const auto start =
        naming(generationConfig.name, [&] { return memberOr(settings, "decoder_start_token_id", TokenId{0}); });
    if (ids.empty() || ids.front() != start)
        ids.insert(ids.begin(), start);
    return ids;
}

} // namespace

bool transcribes(const Model& model)
{
    return model.metadata.contains(generationConfig.key) && transcriptInputOf(model.graph) != noValue;
}

ValueId tokenInputOf(const Graph& graph)
{
    if (const auto transcript = transcriptInputOf(graph); transcript != noValue)
        return transcript;
    std::vector<ValueId> candidates;
    for (const auto id : graph.inputs) {
        const auto& input = graph.value(id);
        if (input.name == "input_ids")
            return id;
        const bool isList = input.shape && (input.shape->size() == 1 || input.shape->size() == 2);
        if (isList && isInteger(input.dtype.value_or(DType::Float32)) && roleOf(input) == TokenRole::None
            && tableRows(graph, id) > 0)
            candidates.push_back(id);
    }
    return candidates.size() == 1 ? candidates.front() : noValue;
}

bool takesText(const Model& model)
{
    return model.tokenizer && tokenInputOf(model.graph) != noValue;
}

const Tokenizer& tokenizerOf(const Model& model)
{
    if (!model.tokenizer)
        fail("{}: there is no tokenizer in it or beside it; name one with --tokenizer, or give token ids with --input",
            model.name);
    const auto& tokenizer = model.tokenizer->get();
    const auto input = tokenInputOf(model.graph);
    const auto rows = input == noValue ? 0 : tableRows(model.graph, input);
    // Embeddings are padded to round sizes, and tokenizers get a few more tokens that the model never sees.
    if (rows > 0 && (tokenizer.size() > rows + 8 + rows / 200 || tokenizer.size() < rows - 1024 - rows / 10))
        fail("{}: this tokenizer has {} tokens, and {} has {}, so it is another model's", model.tokenizer->name(),
            tokenizer.size(), model.name, rows);
    return tokenizer;
}

void chooseText(InputChoices& choices, const Graph& graph, Text text)
{
    choices[expectTokenInput(graph)] = {.text = std::move(text)};
}

void chooseTokens(InputChoices& choices, const Graph& graph, const TokenIds& ids)
{
    const auto input = expectTokenInput(graph);
    choices[input] = {.given = GivenInput{conform(Data::of(ids), graph.value(input))}};
}

PreparedInput prepareText(const Model& model, ValueId input, const Text& text)
{
    const auto& value = model.graph.value(input);
    auto ids = idsOfText(model, text);
    ids.insert(ids.end(), text.continuation.begin(), text.continuation.end());
    const auto count = std::ssize(ids);
    if (count == 0)
        fail("the text has no tokens; type something");
    const auto rows = tableRows(model.graph, input);
    if (const auto [least, most] = std::ranges::minmax(ids); least < 0 || (rows > 0 && most >= rows))
        fail("{} has {} tokens, and so not “{}”", model.name, rows, textOfToken(model, least < 0 ? least : most));

    const auto shape = shapeWith(value, 1, count);
    const auto room =
        std::min(shape.empty() ? 1 : shape.back(), value.ranges.empty() ? INT64_MAX : value.ranges.back().most);
    if (count > room)
        fail("the text has {} tokens, and the context of {} has room for {}", count, model.name, room);
    if (count < room && !hasMask(model.graph))
        fail("the text has {} tokens, but {} takes exactly {}, and has no mask for padding", count, model.name, room);
    if (count < room)
        ids.resize(room, std::max<TokenId>(tokenizerOf(model).specialToken("pad_token"), 0));
    return {.data = alongTokens(value, shape, [&](std::int64_t position) { return ids[position]; }),
        .padding = room - count};
}

void addImpliedInputs(const Model& model, const InputChoices& choices, PreparedInputs& inputs)
{
    const auto& graph = model.graph;
    const auto tokenInput = tokenInputOf(graph);
    if (transcribes(model) && !inputs.contains(tokenInput)
        && !(choices.contains(tokenInput) && choices.at(tokenInput).shape)) {
        inputs[tokenInput] = prepareText(model, tokenInput, {});
        inputs[tokenInput].isImplied = true;
    }
    const auto tokens = inputs.find(tokenInput);
    if (tokens == inputs.end() || tokens->second.data.shape().empty())
        return;
    const auto& shape = tokens->second.data.shape();
    const auto batch = shape.size() > 1 ? shape.front() : 1;
    const auto count = shape.back();
    const auto cached = cachedTokens(graph, choices, inputs);
    // A cache that nobody gave holds no tokens, even where it must have a length.
    const auto isGiven = [&](ValueId id) {
        return inputs.contains(id) || (choices.contains(id) && choices.at(id).shape);
    };
    const bool isEmpty = std::ranges::none_of(
        graph.inputs, [&](ValueId id) { return roleOf(graph.value(id)) == TokenRole::Cache && isGiven(id); });
    const auto [first, end] = std::pair(isEmpty ? cached : 0, cached + count - tokens->second.padding);
    const auto start = model.metadata.find("decoder_start_token_id");
    for (const auto id : graph.inputs) {
        const auto& value = graph.value(id);
        const auto role = roleOf(value);
        if (role == TokenRole::None || isGiven(id)
            || (role == TokenRole::StartOfAnswer && start == model.metadata.end()))
            continue;
        const auto length = role == TokenRole::Mask ? cached + count
            : role == TokenRole::Cache              ? cached
            : role == TokenRole::StartOfAnswer      ? 1
                                                    : count;
        const auto cell = [&, first = first, end = end](std::int64_t i) -> std::int64_t {
            return role == TokenRole::Mask         ? (i >= first && i < end ? 1 : 0)
                : role == TokenRole::Positions     ? cached - first + i
                : role == TokenRole::StartOfAnswer ? spelledNumber<TokenId>(start->second).value_or(0)
                                                   : 0;
        };
        inputs[id] = {.data = alongTokens(value, shapeWith(value, batch, length), cell), .isImplied = true};
    }
}

TokenIds tokensIn(const Graph& graph, const PreparedInputs& inputs)
{
    const auto found = inputs.find(tokenInputOf(graph));
    if (found == inputs.end() || found->second.data.shape().empty() || found->second.data.size() == 0)
        return {};
    auto ids = found->second.data.toIntegers();
    ids.resize(found->second.data.shape().back() - found->second.padding);
    return ids;
}

std::vector<std::string> tokenLabelsIn(const Model& model, const PreparedInputs& inputs)
{
    std::vector<std::string> labels;
    for (const auto id : takesText(model) ? tokensIn(model.graph, inputs) : TokenIds())
        labels.push_back(labelOfToken(model, id));
    if (!labels.empty())
        labels.resize(inputs.at(tokenInputOf(model.graph)).data.shape().back(), "·");
    return labels;
}

std::string textOfToken(const Model& model, TokenId id)
{
    const auto* tokenizer = model.tokenizer ? model.tokenizer->ifReadable() : nullptr;
    return tokenizer != nullptr ? tokenizer->textOf(id) : fmt::format("<{}>", id);
}

std::string labelOfToken(const Model& model, TokenId id)
{
    return tokenLabel(textOfToken(model, id));
}

} // namespace tensorscope
