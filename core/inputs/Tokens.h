#pragma once

#include "core/inputs/InputChoices.h"

/// Text as a model's input, and the masks, positions and caches that go with it.
namespace tensorscope {

/// What transformers calls a spectrogram that a model is given.
constexpr auto soundFeaturesName = "input_features";

/// Whether it is a Whisper with its settings. Its token input then takes the transcript so far, and a text is how that
/// goes on after its start.
bool transcribes(const Model& model);

/// The input that takes token ids; noValue if there is none.
ValueId tokenInputOf(const Graph& graph);
/// Whether it has such an input, and a tokenizer.
bool takesText(const Model& model);
/// Fails if it has none, or if that has far more or fewer tokens than the model's embedding.
const Tokenizer& tokenizerOf(const Model& model);

/// Gives the token input this text in place of whatever it had. Fails if there is no such input.
void chooseText(InputChoices& choices, const Graph& graph, Text text);
/// The same for ids.
void chooseTokens(InputChoices& choices, const Graph& graph, const TokenIds& ids);

/// A text's ids, padded if the model takes a fixed number and a mask. Fails if they are none, or too many.
PreparedInput prepareText(const Model& model, ValueId input, const Text& text);
/// Once the token input has its values, gives those that fit them to each mask, list of positions, list of token types
/// and cache for which nothing was chosen. Caches are empty.
void addImpliedInputs(const Model& model, const InputChoices& choices, PreparedInputs& inputs);

/// The ids of the batch's first item, without padding; none if there is no token input.
TokenIds tokensIn(const Graph& graph, const PreparedInputs& inputs);
/// Each token's label, padding included; none if the model takes no text.
std::vector<std::string> tokenLabelsIn(const Model& model, const PreparedInputs& inputs);
/// By the tokenizer, or else "<1234>".
std::string textOfToken(const Model& model, TokenId id);
/// The same as tokenLabel() shows it.
std::string labelOfToken(const Model& model, TokenId id);

} // namespace tensorscope
