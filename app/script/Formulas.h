#pragma once

#include "app/script/Tokens.h"
#include "core/tensor/Error.h"

#include <QString>

#include <span>

namespace tensorscope {

/// A fault on a line of a script.
class LineError : public Error {
public:
    LineError(int line, const QString& message) : Error(message.toStdString()), m_line(line) {}
    int line() const { return m_line; }

private:
    int m_line;
};

/// A function that formulas can call.
struct FormulaFunction {
    QStringView name;
    QStringView parameters;
    QStringView help;
};

std::span<const FormulaFunction> formulaFunctions();

/// How deeply a formula's brackets and signs may nest, and how many operators one line may have.
constexpr int deepestFormula = 200;

/// Splits the codeTokensOf() formulas. A statement goes on past its line while a square bracket is open.
std::vector<std::span<const Token>> statementsOf(const std::vector<Token>& tokens);

/// Lines such as `L = (w*x + b - y)^2` as JavaScript over resources/script/formula.js, line for line.
/// Throws a LineError.
QString scriptOfFormulas(const QString& text);

} // namespace tensorscope
