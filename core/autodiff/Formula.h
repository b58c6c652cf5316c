#pragma once

#include "core/tensor/Primitive.h"

#include <string>

namespace tensorscope {

/// A rule as a textbook would write it, where y is the result.
///
/// In its notation a letter is a variable, `\word` is an upright word, `^` and `_` raise and lower the next character
/// or `{group}`, `\frac{a}{b}` and `\sqrt{a}` are what they say, `@x` is ∂L/∂x, and `@[y]x` is ∂y/∂x.
struct Formula {
    std::string title;
    std::vector<std::string> symbols; ///< one for each input
    std::string forward; ///< what y equals
    std::vector<std::string> backward; ///< what each input's gradient equals; empty where there is none
    std::string words; ///< the idea, in a sentence

    /// Whether the backward rules read a symbol's value, which the forward pass must therefore save.
    bool saves(std::string_view symbol) const;
};

/// A row of a table of formulas. Symbols are separated by spaces, and backward rules by semicolons. The symbol "x_#"
/// stands for any number of inputs, and its rule may use # for an input's number.
struct FormulaRow {
    std::string_view title;
    std::string_view symbols;
    std::string_view forward;
    std::string_view backward;
    std::string_view words;

    Formula forInputs(std::size_t count) const;
};

/// "Relu", "MatMul", "ReduceSum": as ONNX calls it, where ONNX has it.
std::string nameOf(const Primitive& primitive);
/// The formula of the primitive that has this name; null if none has.
const FormulaRow* primitiveFormula(std::string_view name);

/// The notation as one line of plain text.
std::string plainText(std::string_view notation);

} // namespace tensorscope
