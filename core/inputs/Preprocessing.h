#pragma once

#include <string>

namespace tensorscope {

/// One thing that was done to a picture or a sound to make an input of it, and on whose word.
struct PreprocessingStep {
    enum class Origin : std::uint8_t { Chosen, Stated, Guessed };

    std::string name; ///< its flag's, if it has one
    std::string words; ///< "shorter side to 256, bicubic, centre crop"
    Origin origin = Origin::Guessed;
    std::string source; ///< where it is stated

    /// "chosen", "stated" or "guessed".
    const char* originName() const
    {
        return origin == Origin::Chosen ? "chosen" : origin == Origin::Stated ? "stated" : "guessed";
    }
    /// The same, or "from preprocessor_config.json".
    std::string originText() const { return origin == Origin::Stated ? "from " + source : originName(); }
};

} // namespace tensorscope
