#pragma once

#include "core/backward/Objective.h"
#include "core/inputs/Tokens.h"
#include "core/inspect/Prediction.h"

namespace tensorscope {

/// The output with a score for every token of the vocabulary at every position; noValue if there is none.
ValueId logitsOf(const Graph& graph, const RunRecord& record);

/// Where a model answers.
struct AnswerPlace {
    std::int64_t position = -1; ///< counted from the end of the logits' positions
    bool isBlank = false;
};

/// At the first mask token for a model that fills in blanks, as BERT does; else after the last token.
AnswerPlace answerPlaceIn(const Model& model, const PreparedInputs& inputs, const Tensor& logits);
/// The likeliest tokens after a position, best first; −1 is the last.
std::vector<ClassScore> nextTokens(const Tensor& logits, std::int64_t position, std::size_t count);

/// One token's logit at a position, less another's.
struct TokenTarget {
    TokenId token = -1; ///< by default the best
    TokenId minus = -1; ///< by default none
    std::int64_t position = -1;
};

/// The same with its token chosen. Fails for one that the logits lack.
TokenTarget settled(TokenTarget target, const Tensor& logits);
/// The target must be settled.
Objective objectiveOfToken(const Model& model, ValueId logits, const TokenTarget& target);

/// That of a model that was built from a folder or a GGUF. For any other it fails, saying that `what` needs one.
const Decoder& decoderOf(const Model& model, std::string_view what);
/// Runs to the end, and fails if a layer does or the work is cancelled.
void finish(Run& run, const Progress& progress);

} // namespace tensorscope
