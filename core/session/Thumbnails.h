#pragma once

#include "core/inspect/Image.h"
#include "core/session/Analysis.h"

namespace tensorscope {

/// Colours a small matrix or vector.
using ThumbnailPainter = std::function<Image(const Data&)>;

/// The pictures on the boxes, by value: of the tensors, or of their gradients. Without a painter they stay null.
class Thumbnails {
public:
    Thumbnails() = default;
    Thumbnails(std::shared_ptr<const Analysis> analysis, ThumbnailPainter paint)
        : m_analysis(std::move(analysis)), m_paint(std::move(paint)), m_images(m_analysis->graph().values.size())
    {
    }

    const SharedVector<Image>& images() const { return m_images; }
    bool lacks(ValueId value) const { return m_paint && m_images[value].isNull(); }
    void set(ValueId value, const Image& image);
    /// With one wait for the device. A tensor without cells gets none.
    void draw(const std::vector<std::pair<ValueId, Tensor>>& tensors);

private:
    std::shared_ptr<const Analysis> m_analysis;
    ThumbnailPainter m_paint;
    SharedVector<Image> m_images;
};

} // namespace tensorscope
