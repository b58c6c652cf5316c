#include "core/session/Thumbnails.h"

#include "core/inspect/Thumbnail.h"

namespace tensorscope {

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
        small.push_back(thumbnail(tensor, m_analysis->axes.of(id)));
    }
    for (std::size_t i = 0; const auto& array : toData(small))
        set(ids[i++], m_paint(array));
}

} // namespace tensorscope
