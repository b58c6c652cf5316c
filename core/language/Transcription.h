#pragma once

#include "core/language/Generation.h"

namespace tensorscope {

struct TranscribedToken : GeneratedToken {
    /// The cross-attention that it was predicted with: a share for each step of time in the input. It is the mean of
    /// the heads that the model's files name for aligning, or else of those in the later half of its blocks.
    std::vector<float> attention;

    /// The middle of the step that it attends to most, among those that are heard.
    double secondsIn(const SoundSpan& span) const;
};

/// Makes Whisper's text token by token, by the rules of its generation_config.json. It runs the encoder once.
class Transcriber {
public:
    /// Fails unless the model transcribes and has its sound, or if it would leave out the end of that unasked.
    Transcriber(std::shared_ptr<Program> program, const PreparedInputs& inputs);

    /// The token after these, which begin with the start of the transcript. `uniform` is as for sampled().
    TranscribedToken after(
        const TokenIds& ids, const Sampling& sampling = {}, double uniform = 0, const Progress& progress = {});
    /// Up to so many.
    std::vector<TranscribedToken> transcribe(
        TokenIds ids, std::int64_t count, const Sampling& sampling = {}, const Progress& progress = {});
    /// False for the tokens that name the language, the task or the end.
    bool isWord(TokenId id) const { return id < m_rules.end; }
    /// Of those that are words.
    std::string textOf(TokenIds ids) const;

private:
    struct Rules {
        TokenId end = 0; ///< all from this one on are special
        std::int64_t longest = 0;
        /// The tokens among which each of the first after the start is chosen.
        std::vector<TokenIds> opening;
        TokenIds suppressed;
        TokenIds suppressedAtFirst;
        std::vector<std::array<std::int64_t, 2>> alignmentHeads; ///< each a block and a head
    };

    static Rules rulesOf(const Model& model);
    void keepEncoded(Run& run);
    void applyRules(std::vector<float>& logits, std::size_t position) const;
    std::vector<float> crossAttentionIn(Run& run, std::int64_t tokens) const;

    std::shared_ptr<Program> m_program;
    Rules m_rules;
    ValueId m_tokens;
    std::vector<bool> m_followsTokens; ///< by value
    Feeds m_feeds; ///< after the first run, with all that the decoder reads of the encoder
};

} // namespace tensorscope
