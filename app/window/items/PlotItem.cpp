#include "app/window/items/PlotItem.h"

#include "app/media/PlotFile.h"

namespace tensorscope {

void PlotItem::setPlot(const QVariant& plot)
{
    m_plot = plot.value<std::shared_ptr<const Plot>>();
    if (m_plot && m_plot->kind == Plot::Kind::Reach)
        setActiveFocusOnTab(true);
    setImplicitWidth(m_plot ? PlotPainter::widthFor(*m_plot, height()) : 0);
    Q_EMIT changed();
    refresh();
}

bool PlotItem::isWide() const
{
    if (!m_plot || m_plot->kind == Plot::Kind::Reach)
        return m_plot != nullptr;
    const auto& shape = m_plot->field.shape();
    return m_plot->kind == Plot::Kind::Picture && m_plot->field.size() > 0 && shape[1] > shape[0];
}

void PlotItem::save(const QString& file)
{
    if (m_plot)
        workbench().jobs()->post(Jobs::saving(workbench().jobs(), "the plot"),
            [file, plot = m_plot, palette = colours(), cell = m_cell](
                Ticket&) { writePlot(toPath(file), *plot, palette, cell); });
}

PlotPainter PlotItem::plotPainter() const
{
    return {*m_plot, colours(), boundingRect().adjusted(2, 0, -2, 0),
        m_magnification * workbench().preferences()->typeScale()};
}

void PlotItem::paint(QPainter* painter)
{
    if (m_plot)
        plotPainter().paint(*painter, m_cell);
}

void PlotItem::choose(int cell)
{
    if (cell < 0 || cell >= std::ssize(m_plot->reach) || std::exchange(m_cell, cell) == cell)
        return;
    Q_EMIT changed();
    update();
}

QString PlotItem::hover(std::optional<QPointF> place)
{
    if (!place || !m_plot)
        return {};
    choose(plotPainter().cellAt(*place));
    return plotPainter().describe(*place);
}

void PlotItem::keyPressEvent(QKeyEvent* event)
{
    const auto across = m_plot && m_plot->result.size() > 0 ? static_cast<int>(m_plot->result.shape()[1]) : 0;
    const std::map<int, int> moves{
        {Qt::Key_Left, -1}, {Qt::Key_Right, 1}, {Qt::Key_Up, -across}, {Qt::Key_Down, across}};
    event->setAccepted(across > 0 && moves.contains(event->key()));
    if (event->isAccepted())
        choose(m_cell + moves.at(event->key()));
}

void PlotItem::geometryChange(const QRectF& now, const QRectF& before)
{
    Drawing::geometryChange(now, before);
    if (m_plot && now.height() != before.height())
        setImplicitWidth(PlotPainter::widthFor(*m_plot, now.height()));
}

} // namespace tensorscope
