#include "core/debug/Inputs.h"
#include "core/graph/Spelling.h"
#include "core/operators/Meanings.h"
#include "core/tensor/Random.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

constexpr std::int64_t mostRandomValues = std::int64_t{1} << 31;

} // namespace

std::int64_t tableRows(const Graph& graph, ValueId input)
{
    constexpr std::size_t furthest = 32;
    std::vector<ValueId> reached{input};
    for (std::size_t next = 0; next < std::min(reached.size(), furthest); ++next) {
        for (const auto id : graph.value(reached[next]).consumers) {
            const auto& layer = graph.layer(id);
            if (const auto lookup = lookupOf(layer); lookup && lookup->indices == reached[next]) {
                const auto& table = graph.value(lookup->table).constant;
                if (table && !table->shape.empty())
                    return table->shape[0];
            } else if (traitsOf(layer).passesValues() && !layer.outputs.empty() && layer.outputs[0] != noValue) {
                reached.push_back(layer.outputs[0]);
            }
        }
    }
    return 0;
}

Data randomInput(const Graph& graph, ValueId input, const Shape& shape, std::uint64_t seed)
{
    const auto& value = graph.value(input);
    const auto dtype = value.dtype.value_or(DType::Float32);
    if (elementCount(shape) > mostRandomValues)
        fail("{} is too large a shape for random values for {}; the limit is 2^31 elements", shapeText(shape),
            value.name);
    const auto position = std::ranges::find(graph.inputs, input) - graph.inputs.begin();
    Random random(seed * 1009 + static_cast<std::uint64_t>(position));
    if (isFloating(dtype))
        return random.normals(shape, dtype);

    Data data(DType::Float64, shape);
    const auto values = data.writableValues<double>();
    if (mentions(value.name, {"mask"})) {
        std::ranges::fill(values, 1);
    } else {
        const auto rows = tableRows(graph, input);
        const auto limit = static_cast<double>(rows > 0 ? rows : dtype == DType::UInt8 ? 256 : 2);
        std::ranges::generate(values, [&] { return std::floor(random.uniform() * limit); });
    }
    return data.converted(dtype);
}

} // namespace tensorscope
