#pragma once

#include "app/script/Tokens.h"
#include "core/tensor/Error.h"

#include <QString>

#include <optional>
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

/// A line that is no formula, but that Python would take.
class PythonInFormulas : public LineError {
public:
    using LineError::LineError;
};

/// How deeply a formula's brackets and signs may nest, and how many operators one line may have.
constexpr int deepestFormula = 200;

/// Splits the codeTokensOf() formulas. A statement goes on past its line while a square bracket is open, and where
/// Python's would plainly do so.
std::vector<std::span<const Token>> statementsOf(const std::vector<Token>& tokens);

/// What follows a name and its "=", if that is plain numbers and so makes a variable; without any `torch.tensor(…)`.
std::optional<std::span<const Token>> plainNumbersIn(std::span<const Token> value);

/// Lines such as `L = (w*x + b - y)^2` as JavaScript over resources/script/formula.js, line for line.
/// Throws a LineError.
QString scriptOfFormulas(const QString& text);

/// The same text after the imports that its `torch.`, `F.`, `nn.`, `np.` and `math.` lack.
QString withPythonImports(const QString& text);

} // namespace tensorscope
