#include "app/window/items/GraphAccess.h"

#include "app/window/items/GraphItem.h"
#include "core/inspect/Figures.h"

#include <QAccessibleObject>
#include <QQuickWindow>

namespace tensorscope {
namespace {

QRect onScreen(const GraphItem& graph, const QRectF& rect)
{
    return QRectF(graph.mapToGlobal(rect.topLeft()), rect.size()).toRect();
}

class AccessibleBox final : public QAccessibleInterface, public QAccessibleActionInterface {
public:
    AccessibleBox(GraphItem& graph, EntryId entry) : m_graph(graph), m_entry(entry) {}

    EntryId entry() const { return m_entry; }
    bool isValid() const override
    {
        const auto& scene = m_graph.scene();
        return scene.layout && scene.facts && m_entry < scene.layout->outline->size();
    }
    QObject* object() const override { return nullptr; }
    QWindow* window() const override { return m_graph.window(); }
    QAccessibleInterface* parent() const override { return QAccessible::queryAccessibleInterface(&m_graph); }
    QAccessibleInterface* child(int /*index*/) const override { return nullptr; }
    QAccessibleInterface* childAt(int /*x*/, int /*y*/) const override { return nullptr; }
    int childCount() const override { return 0; }
    int indexOfChild(const QAccessibleInterface* /*child*/) const override { return -1; }
    QRect rect() const override { return onScreen(m_graph, m_graph.rectOf(m_entry)); }
    QAccessible::Role role() const override { return QAccessible::ListItem; }
    void setText(QAccessible::Text /*kind*/, const QString& /*text*/) override {}

    QString text(QAccessible::Text kind) const override
    {
        if (!isValid() || (kind != QAccessible::Name && kind != QAccessible::Description))
            return {};
        const auto& scene = m_graph.scene();
        const auto& analysis = *scene.analysis;
        if (kind == QAccessible::Name)
            return toQt(analysis.outline->path(m_entry) + ", " + describe(analysis, m_entry));
        const auto value = (*analysis.outline)[m_entry].value;
        const auto facts = scene.factsAt(m_entry);
        const auto written = scene.written && scene.written->contains(value) ? scene.written->at(value) : Written();
        auto words = written.values ? cellsText(*written.values)
            : value == noValue      ? ""
                                    : shapeTextOf(analysis, scene.run.get(), value);
        if (written.gradient || facts.gradientNorm)
            words += written.gradient ? ", gradient " + cellsText(*written.gradient)
                                      : ", gradient norm " + numberText(*facts.gradientNorm);
        return toQt(words + (facts.fails ? ", fails" : facts.hasNan ? ", has NaN" : ""));
    }

    QAccessible::State state() const override
    {
        QAccessible::State state;
        state.selectable = state.focusable = true;
        state.selected = m_graph.scene().selected == m_entry;
        state.focused = state.selected && m_graph.hasActiveFocus();
        return state;
    }

    void* interface_cast(QAccessible::InterfaceType type) override
    {
        return type == QAccessible::ActionInterface ? static_cast<QAccessibleActionInterface*>(this) : nullptr;
    }
    QStringList actionNames() const override { return {pressAction()}; }
    QStringList keyBindingsForAction(const QString& /*name*/) const override { return {}; }
    void doAction(const QString& /*name*/) override
    {
        if (isValid())
            m_graph.select(m_entry);
    }

private:
    GraphItem& m_graph;
    EntryId m_entry;
};

class AccessibleGraph final : public QAccessibleObject {
public:
    explicit AccessibleGraph(GraphItem& graph) : QAccessibleObject(&graph), m_graph(graph) {}
    AccessibleGraph(const AccessibleGraph&) = delete;
    AccessibleGraph& operator=(const AccessibleGraph&) = delete;
    ~AccessibleGraph() override
    {
        for (const auto& [entry, id] : m_boxes)
            QAccessible::deleteAccessibleInterface(id);
    }

    QAccessibleInterface* boxOf(EntryId entry) const
    {
        if (!m_boxes.contains(entry))
            m_boxes[entry] = QAccessible::registerAccessibleInterface(new AccessibleBox(m_graph, entry));
        return QAccessible::accessibleInterface(m_boxes.at(entry));
    }

    QWindow* window() const override { return m_graph.window(); }
    QAccessibleInterface* parent() const override { return QAccessible::queryAccessibleInterface(m_graph.window()); }
    int childCount() const override { return static_cast<int>(m_graph.boxesInView().size()); }
    QAccessibleInterface* child(int index) const override
    {
        const auto boxes = m_graph.boxesInView();
        return index >= 0 && index < std::ssize(boxes) ? boxOf(boxes[index]) : nullptr;
    }
    int indexOfChild(const QAccessibleInterface* child) const override
    {
        const auto boxes = m_graph.boxesInView();
        const auto* box = dynamic_cast<const AccessibleBox*>(child);
        const auto found = box != nullptr ? std::ranges::find(boxes, box->entry()) : boxes.end();
        return found == boxes.end() ? -1 : static_cast<int>(found - boxes.begin());
    }
    QRect rect() const override { return onScreen(m_graph, m_graph.boundingRect()); }
    QAccessible::Role role() const override { return QAccessible::List; }
    QString text(QAccessible::Text kind) const override
    {
        return kind == QAccessible::Name ? GraphItem::tr("Layer graph") : QString();
    }
    QAccessible::State state() const override
    {
        QAccessible::State state;
        state.focusable = true;
        state.focused = m_graph.hasActiveFocus();
        state.invisible = !m_graph.isVisible();
        return state;
    }

private:
    GraphItem& m_graph;
    mutable std::map<EntryId, QAccessible::Id> m_boxes; ///< Qt's cache owns them
};

QAccessibleInterface* accessibleGraph(const QString& /*className*/, QObject* object)
{
    auto* graph = qobject_cast<GraphItem*>(object);
    return graph != nullptr ? new AccessibleGraph(*graph) : nullptr;
}

} // namespace

void makeGraphsAccessible()
{
    QAccessible::installFactory(accessibleGraph);
}

void announceSelection(GraphItem& graph)
{
    if (!QAccessible::isActive() || !graph.hasActiveFocus() || graph.scene().selected == noEntry)
        return;
    if (const auto* whole = dynamic_cast<AccessibleGraph*>(QAccessible::queryAccessibleInterface(&graph))) {
        QAccessibleEvent event(whole->boxOf(graph.scene().selected), QAccessible::Focus);
        QAccessible::updateAccessibility(&event);
    }
}

} // namespace tensorscope
