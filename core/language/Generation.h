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
    /// The next text is computed from its start.
    void forget() { m_cached.clear(); }

private:
    Tensor withCache(const TokenIds& ids, const Progress& progress);
    void makeRoom(std::int64_t kept, std::int64_t total);
    /// Of new tokens at their positions, which attend to so many places of the cache.
    Tensor runOn(const Tensor& ids, const Tensor& positions, std::int64_t seen, const Progress& progress);

    std::shared_ptr<Program> m_program;
    TokenIds m_cached;
    std::set<ValueId> m_cachedValues;
    /// Keys and values with places for m_capacity tokens, which hold zeros from m_filled on.
    std::map<ValueId, Tensor> m_cache;
    std::int64_t m_capacity = 0;
    std::int64_t m_filled = 0;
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
};

/// Up to so many tokens after the given ones. It stops after an end token, and at the end of the context.
std::vector<GeneratedToken> generate(
    Continuer& model, TokenIds ids, std::int64_t count, const Sampling& sampling = {}, const Progress& progress = {});

/// A token for a number between 0 and 1, from logits: first by temperature, then the top k, then the top p.
TokenId sampled(std::span<const float> logits, const Sampling& sampling, double uniform);

} // namespace tensorscope
