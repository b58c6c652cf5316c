#pragma once

#include "app/script/Tokens.h"

#include <QStringList>

#include <map>
#include <span>

namespace tensorscope {

/// What the lines of some formulas have named so far.
struct FormulaNames {
    QStringList values;
    std::map<QString, QString> functions; ///< with their parameters, as a FormulaFunction has them
    bool usesNumPy = false; ///< whether any line has `np.`
};

/// A sign as the keyboard has it.
QString plainSign(QStringView sign);

/// One of the statementsOf() a text as a line of JavaScript. Throws a LineError.
QString scriptOfStatement(const QString& text, std::span<const Token> tokens, FormulaNames& names);

} // namespace tensorscope
