#include "core/operators/onnx/Families.h"

namespace tensorscope {

void addOnnxOperators(Registry& registry)
{
    using namespace onnx;
    Table table(registry, "onnx");
    for (const auto add : {addActivations, addArithmetic, addAttention, addContainers, addControlFlow, addDeterminant,
             addDraws, addEinsum, addGenerators, addIndexing, addLosses, addNormalizations, addPacking, addPlacements,
             addPooling, addProducts, addQuantisers, addRecurrences, addReductions, addRegions, addResizing,
             addSelections, addShapes, addSlicing, addSpectra, addWarps, addWithdrawn})
        add(table);
}

} // namespace tensorscope
