#include "app/window/work/Thumbnails.h"

#include "app/media/Heatmap.h"
#include "core/inspect/Thumbnail.h"

namespace tensorscope {

QImage thumbnailOf(const GraphAxes& axes, ValueId value, const Tensor& tensor)
{
    return drawThumbnail(thumbnail(tensor, axes.of(value)).toData());
}

void redrawThumbnails(const GraphAxes& axes, std::vector<QImage>& thumbnails, const std::vector<Tensor>& tensors,
    const std::vector<ValueId>& wanted)
{
    std::vector<Tensor> small;
    for (const auto id : wanted)
        small.push_back(thumbnail(tensors[id], axes.of(id)));
    const auto arrays = toData(small);
    for (std::size_t i = 0; i < wanted.size(); ++i)
        thumbnails[wanted[i]] = drawThumbnail(arrays[i]);
}

} // namespace tensorscope
