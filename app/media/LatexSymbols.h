#pragma once

#include <QString>

#include <optional>

namespace tensorscope {

/// What a command or a character of LaTeX stands for.
struct LatexSymbol {
    /// TeX's classes, which decide the spaces around it.
    enum class Role : std::uint8_t { Ordinary, Binary, Relation, Opening, Punctuation, Function, Limited, Large };

    QString text;
    Role role = Role::Ordinary;
    bool isLetter = false; ///< then it is italic, unless another face is asked for
};

/// Of a command such as `alpha` or `{`, without its backslash.
std::optional<LatexSymbol> latexSymbolNamed(const QString& command);
LatexSymbol latexSymbolOf(QChar character);

/// A capital's double-struck or calligraphic form.
QString blackboardLetter(QChar capital);
QString calligraphicLetter(QChar capital);

} // namespace tensorscope
