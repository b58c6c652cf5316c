#pragma once

#include "app/media/Typesetting.h"

namespace tensorscope {

// Ways to put typeset parts together. `size` is that of the letters, in pixels.

/// Glyphs that are as high and as deep as their ink, so that scripts and accents can sit close.
Typeset inkOf(const QString& text, double size, bool italic = false, bool bold = false);
/// At least as high and as deep as a line of letters.
Typeset padded(Typeset part, double size);
/// Either script may be empty.
Typeset withScripts(Typeset base, const Typeset& raised, const Typeset& lowered, double size);
/// With parts centred above and below; either may be empty.
Typeset withLimits(const Typeset& base, const Typeset& above, const Typeset& below, double size);
/// With an accent above, or a line for an empty one.
Typeset accented(Typeset base, const QString& accent, double size);
/// With a line below, whose ends turn up if it `isBrace`.
Typeset underlined(Typeset base, bool isBrace, double size);
/// Between brackets that are tall enough; either may be empty.
Typeset bracketed(const QString& opening, const Typeset& inner, const QString& closing, double size);

enum class Columns : std::uint8_t {
    Centred,
    Left,
    Aligned ///< to the right and to the left in turn, so that equations meet at their signs
};
/// Rows of cells, centred on the line.
Typeset tabulated(const std::vector<std::vector<Typeset>>& rows, Columns columns, double size);

} // namespace tensorscope
