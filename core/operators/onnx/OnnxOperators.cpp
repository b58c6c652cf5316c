#include "core/operators/onnx/OnnxOperators.h"

#include "core/operators/onnx/Families.h"

namespace tensorscope {

void onnx::Table::add(
    std::string name, std::function<Results(const Call&)> compute, std::vector<std::size_t> hostInputs)
{
    m_registry.add({"onnx", std::move(name), 1, std::move(compute), std::move(hostInputs)});
}

void addOnnxOperators(Registry& registry)
{
    using namespace onnx;
    Table table(registry);
    for (const auto add : {addActivations, addArithmetic, addEinsum, addGenerators, addIndexing, addNormalizations,
             addPooling, addProducts, addReductions, addResizing, addShapes, addSlicing})
        add(table);
}

} // namespace tensorscope
