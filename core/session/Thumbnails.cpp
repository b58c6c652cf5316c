#include "core/session/Thumbnails.h"

#include "core/inspect/Quantisation.h"
#include "core/inspect/Thumbnail.h"
#include "core/tensor/Operations.h"

namespace tensorscope {
namespace {

/// The integer that stands for zero, if the model states just one; else 0.
double zeroPointOf(const Graph& graph, ValueId value)
{
    const auto found = findQuantisation(graph, value);
    if (found && found->statedZeroPoints.size() == 1)
        return static_cast<double>(found->statedZeroPoints.front());
    const auto stored = found && found->zeroPoint != noValue ? graph.value(found->zeroPoint).constant : std::nullopt;
    return stored && elementCount(stored->shape) == 1 ? stored->load().at(0) : 0;
}

} // namespace

void Thumbnails::set(ValueId value, const Image& image)
{
    if (m_images[value].pixels != image.pixels)
        m_images.edit(value) = image;
}

void Thumbnails::draw(const std::vector<std::pair<ValueId, Tensor>>& tensors)
{
    std::vector<ValueId> ids;
    std::vector<Tensor> small;
    for (const auto& [id, tensor] : tensors) {
        if (!m_paint || tensor.size() == 0)
            continue;
        ids.push_back(id);
        const auto plane = thumbnail(tensor, m_analysis->axes.of(id));
        const auto zero = isInteger(tensor.dtype()) ? zeroPointOf(m_analysis->graph(), id) : 0;
        small.push_back(zero == 0 ? plane : plane - zero);
    }
    for (std::size_t i = 0; const auto& array : toData(small))
        set(ids[i++], m_paint(array));
}

} // namespace tensorscope
