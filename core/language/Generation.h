#pragma once

#include "core/language/Logits.h"
#include "core/plan/Replayer.h"

#include <set>

namespace tensorscope {

/// Gives the logits after one text and then another. A model that was built for it keeps the keys and values of the
/// tokens that the two begin with; any other computes the whole text again.
class Continuer {
public:
    explicit Continuer(std::shared_ptr<Program> program) : m_program(std::move(program)) {}

    const Model& model() const { return m_program->model(); }
    /// 1 × 1 × vocabulary.
    Tensor logitsAfter(const TokenIds& ids, const Progress& progress = {});
    /// From now on, a model that keeps its keys and values also summarises each layer's results for the new tokens.
    void summariseLayers() { m_summarises = true; }
    /// Those of the last text, for the floating tensors, in the order in which they were made.
    const std::vector<std::pair<ValueId, Statistics>>& summaries() const { return m_summaries; }
    /// The next text is computed from its start.
    void forget() { m_cached.clear(); }

private:
    Tensor withCache(const TokenIds& ids, const Progress& progress);
    void makeRoom(std::int64_t kept, std::int64_t total);
    /// Of new tokens at their positions, which attend to so many places of the cache. The logits come first, and then
    /// the tensors to summarise, whose ids are the notes.
    Replayer::Outcome runOn(const Tensor& ids, const Tensor& positions, std::int64_t seen, const Progress& progress);

    std::shared_ptr<Program> m_program;
    TokenIds m_cached;
    std::set<ValueId> m_cachedValues;
    /// Keys and values with places for m_capacity tokens, which hold zeros from m_filled on.
    std::map<ValueId, Tensor> m_cache;
    std::int64_t m_capacity = 0;
    std::int64_t m_filled = 0;
    bool m_summarises = false;
    std::vector<std::pair<ValueId, Statistics>> m_summaries;
    Replayer m_replayer; ///< its plan writes into those
};

struct Sampling {
    double temperature = 0; ///< 0 takes the best token
    std::int64_t topK = 0; ///< 0 for all
    double topP = 1;
    std::uint64_t seed = 0;
};

struct GeneratedToken {
    TokenId id = 0;
    double probability = 0; ///< the model's own, whatever the sampling
    double milliseconds = 0;
    bool isLast = false; ///< whether it is an end token, or fills the context
    /// Where layers are summarised: the first tensor with a value that is not finite, or else the one with the largest.
    std::optional<std::pair<ValueId, Statistics>> extreme;
};

/// Up to so many tokens after the given ones. It stops after an end token, and at the end of the context.
std::vector<GeneratedToken> generate(
    Continuer& model, TokenIds ids, std::int64_t count, const Sampling& sampling = {}, const Progress& progress = {});

/// One position's logits and their softmax, in float32 on the host.
struct NextTokenScores {
    Data logits;
    Data probabilities;
};

/// Of the logits after so many tokens. Fails if they are not finite, and names the tensor at which that begins if it is
/// given.
NextTokenScores scoresAfter(std::size_t tokens, const Tensor& logits, const std::string& culprit = {});

/// A token for a number between 0 and 1, from logits: first by temperature, then the top k, then the top p.
TokenId sampled(std::span<const float> logits, const Sampling& sampling, double uniform);

} // namespace tensorscope
