#pragma once

#include "app/window/items/Drawing.h"

namespace tensorscope {

/// Each layer's FLOPs a second against its FLOPs a byte, under the device's two limits. A dot's area is its time.
class RooflineItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT
    /// What limits the selection, or else the run.
    Q_PROPERTY(QString verdict READ verdict NOTIFY changed)

public:
    QString verdict() const;
    void paint(QPainter* painter) override;

Q_SIGNALS:
    void changed();

protected:
    void attach() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;

private:
    struct Dot {
        EntryId entry;
        QPointF powers; ///< of ten
        double radius;
    };

    void gather();
    QRectF plot() const { return boundingRect().adjusted(48, 4, -8, -22); }
    QPointF placeOf(QPointF powers) const;
    EntryId entryAt(QPointF place) const;
    QString limitText(EntryId entry) const;
    void paintAxes(QPainter& painter) const;
    void paintRoof(QPainter& painter) const;

    std::shared_ptr<const Snapshot> m_snapshot; ///< null unless it has a roof
    std::vector<Dot> m_dots; ///< largest first
    QRectF m_range; ///< in powers of ten
};

} // namespace tensorscope
