#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tensorscope {

/// A cell of one of a LayerParts' tensors.
struct PartCell {
    static constexpr int none = -1;

    int part = none;
    std::int64_t position = 0; ///< row-major

    auto operator<=>(const PartCell&) const = default;
};

/// function(argument) to a power, which multiplies or divides its term.
struct Factor {
    PartCell cell; ///< the argument's; none for a plain number
    double argument = 0;
    std::string function; ///< "exp"; may be empty
    double power = 1;
    bool divides = false;
    double value = 0;
    std::string label; ///< what a plain number stands for, if that is known

    bool isNumber() const { return cell.part == PartCell::none; }
};

struct Term {
    std::vector<Factor> factors;
    bool isNegated = false;

    double value() const;
};

/// A cell as the sum of some terms, or as another function of them.
struct Equation {
    PartCell cell;
    double value = 0; ///< as the engine computed it
    std::string function; ///< "max"; empty for a sum
    std::vector<Term> terms;

    /// The positions of at most so many terms, in their order: those that count most towards the cell.
    std::vector<std::size_t> largest(std::size_t most) const;
};

} // namespace tensorscope
