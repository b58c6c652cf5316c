#pragma once

#include "app/window/items/Drawing.h"

#include <QVariantAnimation>

namespace tensorscope {

/// The graph, with a camera that pans, zooms and follows the selection.
class GraphItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(double zoom READ zoom NOTIFY moved)
    Q_PROPERTY(QRectF view READ view NOTIFY moved)
    Q_PROPERTY(bool moving READ isMoving NOTIFY moved)
    /// Where the zoom buttons lie over its bottom, and the minimap over its right side. The camera keeps clear of them.
    Q_PROPERTY(QRectF buttons MEMBER m_buttons NOTIFY coversChanged)
    Q_PROPERTY(QRectF minimap MEMBER m_minimap NOTIFY coversChanged)

public:
    GraphItem();

    double zoom() const { return m_zoom; }
    /// What is in view, in the layout's units.
    QRectF view() const { return {m_corner, size() / m_zoom}; }
    bool isMoving() const { return m_glide.state() == QAbstractAnimation::Running; }

    Q_INVOKABLE void fit();
    Q_INVOKABLE void zoomBy(double factor);
    Q_INVOKABLE void centreOn(QPointF place) { drag({}, (view().center() - place) * m_zoom); }
    /// Puts a place of the layout at the top left.
    Q_INVOKABLE void lookFrom(QPointF corner, double zoom);
    /// Where an entry is in this item; empty if it is hidden.
    Q_INVOKABLE QRectF rectOf(int entry) const;

    /// The boxes in view in the order in which they run, for a screen reader.
    std::vector<EntryId> boxesInView() const;
    const GraphScene& scene() const { return graph().scene(); }
    void select(EntryId entry) const { workbench().selection()->select(entry); }

    void paint(QPainter* painter) override;

Q_SIGNALS:
    void moved();
    void coversChanged();
    void menuRequested(QPointF place);

protected:
    void attach() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;
    void drag(QPointF place, QPointF moved) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    bool event(QEvent* event) override;
    void geometryChange(const QRectF& now, const QRectF& before) override;

private:
    struct Camera {
        QPointF corner;
        double zoom = 1;
    };

    const GraphState& graph() const { return *workbench().graph(); }
    QPointF toLayout(QPointF place) const { return m_corner + place / m_zoom; }
    /// The box whose breakpoint's place is at a point of the layout, or noEntry.
    EntryId gutterAt(QPointF spot) const;
    bool disclosesAt(QPointF spot, EntryId entry) const;
    void toggleAt(EntryId entry);
    /// Shows the whole graph, with no box under the buttons.
    Camera fitting() const;
    /// Shows the graph's top, large enough to read.
    Camera atTop() const;
    /// The camera after the least move that brings the selection into view.
    Camera showingSelection(Camera camera) const;
    /// Whether a place of the layout is wholly in view, and under neither the buttons nor the minimap.
    bool isInTheClear(const QRectF& place, Camera camera) const;
    void look(QPointF corner, double zoom);
    void glide(QPointF corner, double zoom);
    void zoomAbout(QPointF place, double factor);
    void showFirst();
    void keepAnchor(EntryId anchor, const QRectF& before);
    void showSelection();
    void paintDots(QPainter& painter) const;

    QPointF m_corner;
    double m_zoom = 1;
    double m_typeScale = 1;
    QRectF m_buttons;
    QRectF m_minimap;
    EntryId m_hovered = noEntry;
    QVariantAnimation m_glide;
    bool m_untouched = true; ///< whether the camera is still where a new model put it
    bool m_selectionAwaitsLayout = false;
    bool m_toggledByClick = false;
};

} // namespace tensorscope
