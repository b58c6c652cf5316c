#include "core/language/Logits.h"

#include "core/tensor/Operations.h"

namespace tensorscope {
namespace {

Tensor logitsAt(const Tensor& logits, std::int64_t position)
{
    const auto first = narrow(logits, 0, 0, 1);
    return reshape(narrow(first, 1, position < 0 ? logits.size(1) + position : position, 1), {-1});
}

/// Null if the logits are for another text, as an encoder-decoder's are.
const PreparedInput* tokensUnder(const Graph& graph, const PreparedInputs& inputs, const Tensor& logits)
{
    const auto tokens = inputs.find(tokenInputOf(graph));
    const bool fits = tokens != inputs.end() && !tokens->second.data.shape().empty()
        && tokens->second.data.shape().back() == logits.size(1);
    return fits ? &tokens->second : nullptr;
}

} // namespace

ValueId logitsOf(const Graph& graph, const RunRecord& record)
{
    const auto input = tokenInputOf(graph);
    const auto rows = input == noValue ? 0 : tableRows(graph, input);
    for (const auto id : rows > 0 ? graph.outputs : std::vector<ValueId>()) {
        const auto& type = record.values[id].type;
        if (type && isFloating(type->dtype) && type->shape.size() == 3 && type->shape[2] == rows
            && elementCount(type->shape) > 0)
            return id;
    }
    return noValue;
}

AnswerPlace answerPlaceIn(const Model& model, const PreparedInputs& inputs, const Tensor& logits)
{
    const auto* tokens = tokensUnder(model.graph, inputs, logits);
    if (tokens == nullptr)
        return {};
    if (const auto* tokenizer = model.tokenizer && !model.decoder ? model.tokenizer->ifReadable() : nullptr) {
        const auto ids = tokensIn(model.graph, inputs);
        if (const auto blank = std::ranges::find(ids, tokenizer->specialToken("mask_token")); blank != ids.end())
            return {blank - ids.begin() - logits.size(1), true};
    }
    return {-1 - tokens->padding};
}

std::vector<ClassScore> nextTokens(const Tensor& logits, std::int64_t position, std::size_t count)
{
    return topClasses(
        softmax(cast(logitsAt(logits, position), DType::Float32), 0).toData(), count, Activation::Softmax);
}

TokenTarget settled(TokenTarget target, const Tensor& logits)
{
    if (target.token < 0)
        target.token = argMaximum(logitsAt(logits, target.position), 0).toData().toIntegers().front();
    if (const auto most = std::max(target.token, target.minus); most >= logits.size(2))
        fail("the model has {} tokens, and so none with the id {}", logits.size(2), most);
    return target;
}

Objective objectiveOfToken(const Model& model, ValueId logits, const TokenTarget& target)
{
    const auto score = [target](const Tensor& all) {
        const auto row = logitsAt(all, target.position);
        const auto own = narrow(row, 0, target.token, 1);
        return reshape(target.minus < 0 ? own : own - narrow(row, 0, target.minus, 1), {});
    };
    const auto quoted = [&](TokenId id) { return "“" + labelOfToken(model, id) + "”"; };
    return {{{logits, score}},
        "logit of " + quoted(target.token) + (target.minus < 0 ? "" : " − " + quoted(target.minus)), target.token};
}

const Decoder& decoderOf(const Model& model, std::string_view what)
{
    if (!model.decoder)
        throw Unsupported(
            fmt::format("{}: {} needs a language model from a GGUF or a Hugging Face folder, whose blocks are known",
                model.name, what));
    return *model.decoder;
}

void finish(Run& run, const Progress& progress)
{
    run.cancelWhen(progress.isCancelled);
    run.finish([&](LayerId) { return progress.cancelled(); });
    if (progress.cancelled())
        fail("it was cancelled");
    if (const auto& failures = run.record().failures; !failures.empty())
        throw Error(failures.front().message);
}

} // namespace tensorscope
