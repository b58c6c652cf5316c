#include "app/window/items/GraphItem.h"

#include "app/desktop/Strings.h"
#include "app/media/GraphPainter.h"
#include "app/window/items/GraphAccess.h"

#include <QCursor>

#include <cmath>

namespace tensorscope {
namespace {

constexpr double margin = 20;
constexpr double greatestZoom = 4;
/// A new model is fitted if it stays as readable as this, and else shown from its top.
constexpr double comfortableZoom = 0.72;
constexpr int glideMilliseconds = 160;

/// The least move of a span from `start` that brings another into it; the other's start wins if it cannot fit.
double startThatShows(double start, double length, double otherStart, double otherEnd)
{
    return std::min(std::max(start, otherEnd - length), otherStart);
}

} // namespace

GraphItem::GraphItem()
{
    makeGraphsAccessible();
    setOpaquePainting(true);
    setActiveFocusOnTab(true);
    m_glide.setDuration(glideMilliseconds);
    m_glide.setEasingCurve(QEasingCurve::OutCubic);
    connect(&m_glide, &QVariantAnimation::valueChanged, this, [this](const QVariant& value) {
        if (const auto viewport = value.toRectF(); isMoving() && !viewport.isEmpty())
            look(viewport.topLeft(), width() / viewport.width());
    });
    connect(&m_glide, &QVariantAnimation::stateChanged, this, &GraphItem::moved);
}

void GraphItem::attach()
{
    connect(&graph(), &GraphState::changed, this, &GraphItem::refresh);
    connect(&graph(), &GraphState::laidOut, this, [this](int anchor, QRectF before, bool first) {
        if (first && graph().isRevision() && !m_untouched)
            look(m_corner, m_zoom);
        else if (first)
            showFirst();
        else
            keepAnchor(anchor, before);
        if (std::exchange(m_selectionAwaitsLayout, false))
            showSelection();
    });
    connect(workbench().preferences(), &Preferences::themeChanged, this, [this] {
        const auto scale = workbench().preferences()->typeScale();
        if (std::exchange(m_typeScale, scale) != scale && graph().isReady())
            showFirst();
    });
    connect(this, &GraphItem::coversChanged, this, [this] {
        if (m_untouched && graph().isReady() && !size().isEmpty())
            showFirst();
    });
    connect(workbench().selection(), &Selection::chosen, this, &GraphItem::showSelection);
    connect(
        workbench().selection(), &Selection::changed, this, [this] { announceSelection(*this); }, Qt::QueuedConnection);
}

GraphItem::Camera GraphItem::fitting() const
{
    const auto& indexed = *graph().scene().layout;
    const auto& layout = indexed.layout;
    const auto wide = layout.width + (graph().scene().analysis->model->decoder ? GraphPainter::predictionWidth : 0);
    const auto above = [&](double bottom) {
        const auto zoom = std::clamp(std::min((width() - 2 * margin) / std::max(wide, 1.0),
                                         (bottom - 2 * margin) / std::max(layout.height, 1.0)),
            1e-6, m_typeScale);
        return Camera{QPointF(wide - width() / zoom, layout.height - bottom / zoom) / 2, zoom};
    };
    const auto whole = above(height());
    const QRectF covered(whole.corner + m_buttons.topLeft() / whole.zoom, m_buttons.size() / whole.zoom);
    return m_buttons.isEmpty()
            || indexed.boxes.within({covered.x(), covered.y(), covered.width(), covered.height()}).empty()
        ? whole
        : above(m_buttons.top() + margin / 2);
}

GraphItem::Camera GraphItem::atTop() const
{
    const auto& layout = graph().scene().layout->layout;
    const auto beside = m_minimap.isEmpty() ? width() : m_minimap.left();
    const auto least = std::clamp((width() - margin) / layout.width, comfortableZoom, comfortableZoom * m_typeScale);
    const auto zoom = std::clamp((beside - 2 * margin) / layout.width, least, 0.9 * m_typeScale);
    const auto spare = width() - layout.width * zoom;
    // In the middle, or as far to the left of that as the minimap asks.
    const auto left =
        std::max(std::min(spare / 2, spare - (width() - beside) - margin / 2), std::min(spare, margin) / 2);
    return {{spare >= 0 || layout.boxes.empty() || graph().scene().analysis->presentation.showsValues
                    ? -left / zoom
                    : layout.boxes.front().rect.centre().x - width() / zoom / 2,
                -margin / zoom},
        zoom};
}

bool GraphItem::isInTheClear(const QRectF& place, Camera camera) const
{
    const auto& layout = graph().scene().layout->layout;
    const bool hasMinimap =
        !QRectF(camera.corner, size() / camera.zoom).contains(QRectF(0, 0, layout.width, layout.height));
    const QRectF rect((place.topLeft() - camera.corner) * camera.zoom, place.size() * camera.zoom);
    return boundingRect().contains(rect) && !rect.intersects(m_buttons) && !(hasMinimap && rect.intersects(m_minimap));
}

GraphItem::Camera GraphItem::showingSelection(Camera camera) const
{
    const auto entry = workbench().selection()->entry();
    const auto& indexed = *graph().scene().layout;
    if (entry == noEntry || indexed.expansion != workbench().folding()->expansion())
        return camera;
    const auto place = toQt(indexed.layout.places[entry]);
    const auto zoom = camera.zoom;
    const QRectF viewport(camera.corner, size() / zoom);
    if (indexed.expansion[entry] ? viewport.contains(place.topLeft()) : isInTheClear(place, camera))
        return camera;
    const auto room = std::min(170 / zoom, viewport.height() / 3);
    const auto wanted = place.adjusted(-2 * margin / zoom, -room, 2 * margin / zoom, room);
    const bool far = !viewport.adjusted(0, -viewport.height() / 2, 0, viewport.height() / 2).intersects(place);
    const auto across = m_minimap.isEmpty() ? viewport.width() : (m_minimap.left() + margin) / zoom;
    const auto top = far ? std::min(place.center().y() - viewport.height() / 2, wanted.top())
                         : startThatShows(viewport.y(), viewport.height(), wanted.top(), wanted.bottom());
    // It stops where the graph's end is just above the buttons.
    const auto lowest = indexed.layout.height - (height() - m_buttons.height() - margin / 2) / zoom;
    const bool isHiddenAcross =
        place.left() < viewport.left() || place.right() > viewport.left() + across - margin / zoom;
    return {{isHiddenAcross ? startThatShows(viewport.x(), across, wanted.left(), wanted.right()) : viewport.x(),
                std::min(top, std::max(lowest, -margin / zoom))},
        zoom};
}

void GraphItem::look(QPointF corner, double zoom)
{
    if (!graph().isReady())
        return;
    // Some of the graph always stays in view.
    const auto& layout = graph().scene().layout->layout;
    const auto viewport = size() / zoom;
    m_zoom = zoom;
    m_corner = {std::clamp(corner.x(), -0.85 * viewport.width(), layout.width),
        std::clamp(corner.y(), -0.85 * viewport.height(), std::max(0.0, layout.height - 0.15 * viewport.height()))};
    Q_EMIT moved();
    refresh();
}

void GraphItem::lookFrom(QPointF corner, double zoom)
{
    m_glide.stop();
    m_untouched = false;
    if (graph().isReady())
        look(corner, std::clamp(zoom, std::min(fitting().zoom, comfortableZoom), greatestZoom));
}

void GraphItem::glide(QPointF corner, double zoom)
{
    m_untouched = false;
    m_glide.stop();
    m_glide.setStartValue(view());
    m_glide.setEndValue(QRectF(corner, size() / zoom));
    m_glide.start();
}

void GraphItem::showFirst()
{
    m_glide.stop();
    m_untouched = true;
    const auto whole = fitting();
    // The few boxes that are left of many blocks are worth seeing at once.
    const auto& layout = graph().scene().layout->layout;
    const bool hasFolds =
        std::ranges::any_of(layout.boxes, [&](const Box& box) { return layout.lastInBox[box.entry] != box.entry; });
    const auto least = graph().scene().analysis->presentation.showsValues ? 0.55 * m_typeScale
        : hasFolds                                                        ? 0.33
                                                                          : comfortableZoom;
    const bool fits = whole.zoom >= least;
    const auto [corner, zoom] = fits ? whole : showingSelection(atTop());
    look(corner, zoom);
}

void GraphItem::keepAnchor(EntryId anchor, const QRectF& before)
{
    m_glide.stop();
    if (before.isEmpty()) {
        showFirst();
        return;
    }
    m_untouched = false;
    const auto& indexed = *graph().scene().layout;
    const auto now = toQt(indexed.layout.places[visibleEntry(*indexed.outline, indexed.expansion, anchor)]);
    look(m_corner + QPointF(now.center().x() - before.center().x(), now.top() - before.top()), m_zoom);
}

void GraphItem::showSelection()
{
    m_selectionAwaitsLayout =
        !graph().isReady() || graph().scene().layout->expansion != workbench().folding()->expansion();
    if (m_selectionAwaitsLayout)
        return;
    const auto viewport = isMoving() ? m_glide.endValue().toRectF() : view();
    if (const auto [corner, zoom] = showingSelection({viewport.topLeft(), width() / viewport.width()});
        corner != viewport.topLeft())
        glide(corner, zoom);
}

void GraphItem::fit()
{
    if (!graph().isReady())
        return;
    const auto [corner, zoom] = fitting();
    glide(corner, zoom);
}

void GraphItem::zoomAbout(QPointF place, double factor)
{
    if (!graph().isReady())
        return;
    m_glide.stop();
    m_untouched = false;
    const auto zoom = std::clamp(m_zoom * factor, std::min(0.5 * fitting().zoom, m_zoom), greatestZoom);
    look(toLayout(place) - place / zoom, zoom);
}

void GraphItem::zoomBy(double factor)
{
    const auto selected = rectOf(workbench().selection()->entry()).center();
    zoomAbout(!selected.isNull() && boundingRect().contains(selected) ? selected : boundingRect().center(), factor);
}

QRectF GraphItem::rectOf(int entry) const
{
    if (!graph().isReady() || entry < 0 || entry >= graph().scene().analysis->outline->size())
        return {};
    const auto place = toQt(graph().scene().layout->layout.places[entry]);
    return place.isEmpty() ? QRectF() : QRectF((place.topLeft() - m_corner) * m_zoom, place.size() * m_zoom);
}

std::vector<EntryId> GraphItem::boxesInView() const
{
    constexpr std::size_t mostBoxes = 500;
    std::vector<EntryId> entries;
    if (!graph().isReady())
        return entries;
    const auto& indexed = *scene().layout;
    for (const auto index : indexed.boxes.within({view().x(), view().y(), view().width(), view().height()}))
        entries.push_back(indexed.layout.boxes[index].entry);
    std::ranges::sort(entries);
    entries.resize(std::min(entries.size(), mostBoxes));
    return entries;
}

void GraphItem::paintDots(QPainter& painter) const
{
    const auto spacing = 24 * m_zoom * std::exp2(std::max(0.0, std::ceil(-std::log2(m_zoom / 0.7))));
    const auto origin = -m_corner * m_zoom;
    const auto colour = mix(colours().background, colours().edge, 0.3);
    const auto first = QPointF(std::fmod(origin.x(), spacing), std::fmod(origin.y(), spacing));
    for (int row = 0; first.y() + row * spacing < height(); ++row) {
        for (int column = 0; first.x() + column * spacing < width(); ++column)
            painter.fillRect(QRectF((first + QPointF(column, row) * spacing).toPoint(), QSizeF(2, 2)), colour);
    }
}

void GraphItem::paint(QPainter* painter)
{
    painter->fillRect(boundingRect().adjusted(0, 0, 1, 1), colours().background);
    if (!graph().isReady())
        return;
    paintDots(*painter);
    // Whole pixels keep thin lines sharp.
    painter->translate(std::round(-m_corner.x() * m_zoom), std::round(-m_corner.y() * m_zoom));
    painter->scale(m_zoom, m_zoom);
    GraphPainter(*painter, graph().scene(), colours(), m_zoom).paint(view(), m_hovered);
}

EntryId GraphItem::gutterAt(QPointF spot) const
{
    const auto& indexed = *graph().scene().layout;
    for (const auto index : indexed.boxes.within({spot.x(), spot.y(), 24, 0})) {
        if (const auto& box = indexed.layout.boxes[index]; GraphPainter::breakpointArea(toQt(box.rect)).contains(spot))
            return box.entry;
    }
    return noEntry;
}

bool GraphItem::disclosesAt(QPointF spot, EntryId entry) const
{
    const auto& indexed = *graph().scene().layout;
    return entry != noEntry
        && ((*indexed.outline)[entry].kind == Outline::Kind::Group || hasBody(*graph().scene().analysis, entry))
        && GraphPainter::disclosureArea(toQt(indexed.layout.places[entry]), indexed.expansion[entry]).contains(spot);
}

QString GraphItem::hover(std::optional<QPointF> place)
{
    auto entry = noEntry;
    bool clickable = false;
    if (place && graph().isReady()) {
        const auto spot = toLayout(*place);
        const auto gutter = gutterAt(spot);
        entry = gutter != noEntry ? gutter : graph().scene().layout->entryAt(spot);
        clickable = gutter != noEntry || disclosesAt(spot, entry);
    }
    setCursor(clickable ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (std::exchange(m_hovered, entry) != entry)
        update();
    // Close up, a box speaks for itself.
    return entry == noEntry || m_zoom > comfortableZoom / 1.4 ? QString()
                                                              : toQt(graph().scene().analysis->outline->path(entry));
}

void GraphItem::click(QPointF place, Qt::MouseButton button)
{
    if (!graph().isReady() || button == Qt::MiddleButton)
        return;
    const auto spot = toLayout(place);
    const auto entry = graph().scene().layout->entryAt(spot);
    m_toggledByClick = button == Qt::LeftButton && disclosesAt(spot, entry);
    if (const auto gutter = gutterAt(spot); gutter != noEntry && button == Qt::LeftButton)
        workbench().debugger()->toggleBreakpoint(gutter);
    else if (m_toggledByClick)
        toggleAt(entry);
    else if (entry != noEntry || button == Qt::LeftButton)
        workbench().selection()->select(entry);
    if (button == Qt::RightButton)
        Q_EMIT menuRequested(place);
}

void GraphItem::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (graph().isReady() && event->button() == Qt::LeftButton && !m_toggledByClick)
        toggleAt(graph().scene().layout->entryAt(toLayout(event->position())));
    skipClick();
}

void GraphItem::toggleAt(EntryId entry)
{
    // Of blocks alike in one box, it opens the one that has something to show.
    const auto& scene = graph().scene();
    const auto blocks = entry == noEntry ? std::vector<EntryId>() : scene.entriesAt(entry);
    const auto telling = std::ranges::find_if(blocks, [&](EntryId block) {
        return (*scene.facts)[block].isTroubled() || (scene.errors && (*scene.errors)[block].differs)
            || scene.analysis->outline->contains(block, scene.next);
    });
    workbench().folding()->toggle(telling != blocks.end() ? *telling : entry);
}

void GraphItem::drag(QPointF /*place*/, QPointF moved)
{
    m_glide.stop();
    m_untouched = false;
    look(m_corner - moved / m_zoom, m_zoom);
}

void GraphItem::wheelEvent(QWheelEvent* event)
{
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoomAbout(event->position(), zoomOf(*event));
    else
        drag({}, scrollOf(*event));
}

bool GraphItem::event(QEvent* event)
{
    const auto* gesture = dynamic_cast<QNativeGestureEvent*>(event);
    if (gesture == nullptr || gesture->gestureType() != Qt::ZoomNativeGesture)
        return Drawing::event(event);
    zoomAbout(mapFromGlobal(gesture->globalPosition()), 1 + gesture->value());
    return true;
}

void GraphItem::geometryChange(const QRectF& now, const QRectF& before)
{
    Drawing::geometryChange(now, before);
    if (!isComponentComplete() || !graph().isReady() || now.isEmpty())
        return;
    if (m_untouched) {
        showFirst();
        return;
    }
    // A drawer that grows does not take the selection out of view.
    const bool showedSelection = QRectF({}, before.size()).contains(rectOf(workbench().selection()->entry()));
    const Camera centred{m_corner + QPointF(before.width() - now.width(), 0) / 2 / m_zoom, m_zoom};
    look(showedSelection && now.height() < before.height() ? showingSelection(centred).corner : centred.corner, m_zoom);
}

} // namespace tensorscope
