#pragma once

#include <QStringList>

#include <span>

namespace tensorscope {

/// A function that formulas can call. With a first argument, it is also that argument's method.
struct FormulaFunction {
    QStringView names; ///< with spaces between; resources/script/formula-functions.js knows the first
    /// A `?` marks what can be left out. Those after a lone `*` are given by name, and `*shape` takes all the rest.
    QStringView parameters;
    QStringView help;

    QString name() const { return names.split(' ').front().toString(); }
};

std::span<const FormulaFunction> formulaFunctions();
/// By any of its names; null if there is none.
const FormulaFunction* formulaFunctionNamed(QStringView name);

/// An argument of a call, as JavaScript.
struct Argument {
    QString keyword; ///< empty if it goes by its place
    QString value;
};

/// A call's arguments under their parameters' names, in that order. NumPy's keywords count as PyTorch's. Fails with
/// the function's usage if they do not fit.
QList<Argument> boundArguments(QStringView function, QStringView parameters, const QList<Argument>& given);

} // namespace tensorscope
