#pragma once

#include "app/script/Tokens.h"

#include <optional>

namespace tensorscope {

/// Something that a script can call, for completion and help.
struct Word {
    QString name;
    QString signature; ///< "matmul(other)"
    QString help; ///< one line
    bool isMember = false; ///< whether it comes after a dot
};

/// The JavaScript that every script starts from: the files of resources/script, joined.
const QString& preludeText();

/// By name. A script's are what the prelude documents with a `///` line; those that are not members are its globals.
const std::vector<Word>& vocabularyOf(Language language);

/// Those whose name or help has a text, the best names first.
std::vector<Word> wordsMatching(const QString& search, Language language);

struct Completion {
    qsizetype start = 0; ///< of the letters that a word would replace
    std::vector<Word> words;
    std::optional<Word> call; ///< the function whose brackets the cursor is in
};

/// The words that could stand at the cursor, the script's own names among them. With no letter typed there are none,
/// unless it is after a dot or `eager` is set.
Completion completionAt(const QString& text, qsizetype cursor, Language language, bool eager);

} // namespace tensorscope
