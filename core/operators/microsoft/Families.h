#pragma once

#include "core/operators/Table.h"
#include "core/operators/onnx/Arguments.h"
#include "core/tensor/Operations.h"

namespace tensorscope::microsoft {

using tensorscope::Attributes;
using Table = OperatorTable;

/// What an operator of ONNX's standard domain gives, in version 21 unless another is named.
Results standard(
    const Call& call, std::string op, const std::vector<Tensor>& inputs, Attributes attributes = {}, int version = 21);
/// x plus an input, unless that is left out. The input must broadcast to x.
Tensor plusInput(const Tensor& x, const Call& call, std::size_t input);
/// Refuses an input, by the name that it has in the operator's definition.
void refuseInput(const Call& call, std::size_t input, std::string_view name);
/// Refuses an integer attribute that is other than 0.
void refuseAttribute(const Call& call, std::string_view name);

void addAttention(Table& table);
void addFused(Table& table);
void addGroupedAttention(Table& table);
void addQLinear(Table& table);
void addQuantisedProducts(Table& table);
void addSkipNormalizations(Table& table);

} // namespace tensorscope::microsoft
