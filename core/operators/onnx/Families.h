#pragma once

#include "core/operators/Table.h"
#include "core/tensor/Operations.h"

namespace tensorscope::onnx {

using Table = OperatorTable;

void addActivations(Table& table);
void addArithmetic(Table& table);
void addContainers(Table& table);
void addControlFlow(Table& table);
void addAttention(Table& table);
void addDeterminant(Table& table);
void addDraws(Table& table);
void addEinsum(Table& table);
void addGenerators(Table& table);
void addIndexing(Table& table);
void addLosses(Table& table);
void addNormalizations(Table& table);
void addPacking(Table& table);
void addPlacements(Table& table);
void addPooling(Table& table);
void addProducts(Table& table);
void addQuantisers(Table& table);
void addRecurrences(Table& table);
void addReductions(Table& table);
void addRegions(Table& table);
void addResizing(Table& table);
void addSelections(Table& table);
void addShapes(Table& table);
void addSlicing(Table& table);
void addSpectra(Table& table);
void addWarps(Table& table);
void addWithdrawn(Table& table);

} // namespace tensorscope::onnx
