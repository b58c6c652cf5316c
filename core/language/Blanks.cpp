#include "core/language/Blanks.h"

#include <algorithm>

namespace tensorscope {

std::int64_t answerPositionIn(const Model& model, const PreparedInputs& inputs, const Tensor& logits)
{
    const auto last = lastPositionIn(model.graph, inputs, logits);
    const auto* tokenizer = model.tokenizer && !model.decoder ? model.tokenizer->ifReadable() : nullptr;
    const auto ids = tokensIn(model.graph, inputs);
    // An encoder-decoder's logits are for another text.
    if (tokenizer == nullptr || std::ssize(ids) != logits.size(1) + last + 1)
        return last;
    const auto blank = std::ranges::find(ids, tokenizer->specialToken("mask_token"));
    return blank == ids.end() ? last : blank - ids.begin() - logits.size(1);
}

} // namespace tensorscope
