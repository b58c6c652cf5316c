#pragma once

#include "app/window/items/Drawing.h"

#include <ranges>

namespace tensorscope {

/// The norm of each layer's gradient by depth, on a logarithmic scale. A click selects, and dragging scrubs.
class FlowItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT

public:
    void paint(QPainter* painter) override;

protected:
    void attach() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;
    void drag(QPointF place, QPointF moved) override;

private:
    using Steps = std::ranges::iota_view<int, int>;

    const BackwardSnapshot* backprop() const { return workbench().debugger()->backprop(); }
    const Outline& outline() const { return *workbench().document()->analysis()->outline; }
    const Facts& factsOf(int step) const;
    QRectF plot() const { return boundingRect().adjusted(42, 7, 0, -24); }
    bool isSelected(int step) const;
    /// A bar is at least a pixel wide, so in a long pass it stands for several steps.
    int barCount() const { return std::min(backprop()->length(), std::max(1, static_cast<int>(plot().width()))); }
    Steps stepsOf(int bar) const;
    /// Of those, the one whose gradient is not finite, or else the greatest.
    int shownStep(int bar) const;
    /// The step whose bar is at a place, or the nearest.
    int stepAt(QPointF place) const;
    void paintScale(QPainter& painter) const;
};

} // namespace tensorscope
