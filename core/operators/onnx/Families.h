#pragma once

#include "core/operators/Registry.h"
#include "core/tensor/Operations.h"

namespace tensorscope::onnx {

/// Enters operators under ONNX's standard vocabulary.
class Table {
public:
    explicit Table(Registry& registry) : m_registry(registry) {}

    /// For every version. The host inputs are those whose values the operator reads.
    void add(
        const std::string& name, std::function<Results(const Call&)> compute, std::vector<std::size_t> hostInputs = {});

private:
    Registry& m_registry;
};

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
