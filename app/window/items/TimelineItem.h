#pragma once

#include "app/report/Timeline.h"
#include "app/window/items/Drawing.h"

namespace tensorscope {

/// The run as a flame chart: the wheel zooms, dragging pans, and a click selects.
class TimelineItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT

public:
    void paint(QPainter* painter) override;

protected:
    void attach() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;
    void drag(QPointF place, QPointF moved) override;
    void wheelEvent(QWheelEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    struct Row {
        const std::vector<TimeSpan>* spans;
        double top;
        double height;
    };

    void rebuild();
    std::vector<Row> rows() const;
    double xOf(double time) const;
    double timeAt(double x) const;
    const TimeSpan* spanAt(QPointF place) const;
    void showPart(double from, double share);
    void showSelection();
    QColor colourOf(double share) const;
    void paintRow(QPainter& painter, const Row& row) const;
    void paintAxis(QPainter& painter, double top) const;

    std::shared_ptr<const Outline> m_outline;
    Timeline m_timeline;
    double m_longest = 0;
    double m_from = 0; ///< what is in view, as shares of the whole
    double m_share = 1;
};

} // namespace tensorscope
