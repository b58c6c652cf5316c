#pragma once

#include "core/operators/Call.h"

namespace tensorscope::aten {

using Integers = std::vector<std::int64_t>;
using Names = std::initializer_list<std::string_view>;

/// A call's arguments by the names of PyTorch's schemas, in which a first `input` is called `self`.
///
/// A tensor is an input, and whatever else is an attribute: a flag is "True" or "False", and a type has NumPy's name. A
/// number that is computed, such as a symbolic size, is both: the attribute has the name of the scalar that is the
/// input. A list with such numbers is a list of texts.
class Arguments {
public:
    /// If it `widens`, tensors of float16 and bfloat16 are given as float32.
    explicit Arguments(const Call& call, bool widens = false) : m_call(call), m_widens(widens) {}

    const Call& call() const { return m_call; }
    Backend& backend() const { return m_call.backend(); }

    bool has(std::string_view name) const { return m_call.hasAttribute(name) || inputFor(name) != nullptr; }
    /// Whether it is there, and is no number.
    bool isTensor(std::string_view name) const { return !m_call.hasAttribute(name) && inputFor(name) != nullptr; }

    Tensor self() const { return tensor("self"); }
    Tensor tensor(std::string_view name) const;
    /// Empty if it is None.
    Tensor optionalTensor(std::string_view name) const { return has(name) ? tensor(name) : Tensor(); }
    /// A list, with an empty tensor for each None.
    std::vector<Tensor> tensors(std::string_view name) const;
    /// The same for one that has no None, and is not empty.
    std::vector<Tensor> wholeList(std::string_view name) const;

    /// Without a default, each of these fails for an argument that is missing.
    double number(std::string_view name, std::optional<double> usual = {}) const;
    std::int64_t integer(std::string_view name, std::optional<std::int64_t> usual = {}) const;
    bool flag(std::string_view name, bool usual = false) const { return integer(name, usual ? 1 : 0) != 0; }
    /// One of these words. The first is the default.
    std::string choice(std::string_view name, Names words) const;
    /// A single number counts as a list, and None as an empty one.
    Integers integers(std::string_view name) const;
    std::vector<double> numbers(std::string_view name) const;
    /// One for each of so many axes; a single number serves for all.
    Integers perAxis(std::string_view name, std::size_t axes, const Integers& usual = {}) const;
    DType dtype(DType usual, std::string_view name = "dtype") const;

    /// By PyTorch's rules of promotion: a number counts for less than a tensor without axes, and that for less than one
    /// with, unless it is of a higher kind.
    DType resultType(Names names) const;
    /// A tensor or a number, as a tensor of this type.
    Tensor operand(std::string_view name, DType dtype) const;

private:
    const Tensor* inputFor(std::string_view name) const;
    /// A number as it is held: bool, int64 or float64.
    Data scalar(std::string_view name) const;

    const Call& m_call;
    bool m_widens;
};

} // namespace tensorscope::aten
