#pragma once

#include "app/window/items/Drawing.h"

namespace tensorscope {

/// What the grid of planes and the single plane share: a probe, and how its cells are drawn and found.
class HeatmapItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("It is a base")
    Q_PROPERTY(tensorscope::TensorProbe* probe READ probe WRITE setProbe NOTIFY probeChanged)
    /// Another of the same kind, which scrolls and zooms with this one.
    Q_PROPERTY(QQuickItem* twin MEMBER m_twin NOTIFY probeChanged)

public:
    TensorProbe* probe() const { return m_probe; }
    void setProbe(TensorProbe* probe);

Q_SIGNALS:
    void probeChanged();

protected:
    /// The probe has changed in any way.
    virtual void reconsider() {}

    template <typename Item>
    Item* twin() const
    {
        return qobject_cast<Item*>(m_twin);
    }
    bool isReady() const { return m_probe && m_probe->isReady(); }
    const PlaneLayout& planes() const { return m_probe->view()->planes(); }
    /// A plane's width over its height: as its cells make it, unless that would leave a sliver.
    double aspect() const;
    /// Draws the part of a plane, placed at `place`, that lies in `clip`.
    void paintPlane(QPainter& painter, std::int64_t plane, const QRectF& place, const QRectF& clip) const;
    /// The cells of a plane at `place` that touch an area.
    QRect cellsIn(const QRectF& place, const QRectF& area) const;
    QRectF rectOfCells(const QRectF& place, const QRect& cells) const;
    /// The row-major position of the cell at a point, or -1.
    std::int64_t positionAt(std::int64_t plane, const QRectF& place, QPointF point) const;

private:
    QPointer<TensorProbe> m_probe;
    QQuickItem* m_twin = nullptr;
};

} // namespace tensorscope
