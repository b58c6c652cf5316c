#include "app/window/items/AlignmentItem.h"

#include "app/media/SoundPainter.h"
#include "core/inspect/Figures.h"

#include <QPainter>

namespace tensorscope {
namespace {

constexpr double tokenColumn = 104;
constexpr double timeAxisHeight = 22;
constexpr double scrollBarRoom = 8;

} // namespace

void AlignmentItem::attach()
{
    connect(workbench().next(), &NextTokens::generatedChanged, this, &AlignmentItem::gather);
    connect(workbench().inputs(), &InputList::changed, this, &AlignmentItem::gather);
}

void AlignmentItem::gather()
{
    const auto& inputs = workbench().inputs()->prepared();
    if (const auto sound = inputs ? soundOf(*inputs) : nullptr; std::exchange(m_sound, sound) != sound)
        m_spectrogram = sound ? drawSpectrogram(*sound) : QImage();
    m_rows = m_sound ? workbench().next()->aligned() : decltype(m_rows)();
    scrollBy(0);
}

QRectF AlignmentItem::spectrogramArea() const
{
    return {tokenColumn, 0, width() - tokenColumn - scrollBarRoom, std::clamp(std::round(height() / 5), 28.0, 80.0)};
}

QRectF AlignmentItem::rowsArea() const
{
    const auto top = spectrogramArea().bottom() + timeAxisHeight;
    return {0, top, width(), std::floor(std::max(height() - top, 0.0) / rowHeight()) * rowHeight()};
}

double AlignmentItem::rowHeight() const
{
    const auto room = height() - spectrogramArea().bottom() - timeAxisHeight;
    return std::clamp(std::floor(room / std::max(static_cast<double>(m_rows.size()), 1.0)), 13.0, 22.0);
}

QRectF AlignmentItem::rectOfRow(std::size_t row) const
{
    return {0, rowsArea().top() + (static_cast<double>(row) - std::round(m_scrolled / rowHeight())) * rowHeight(),
        width() - scrollBarRoom, rowHeight()};
}

std::optional<std::size_t> AlignmentItem::rowAt(QPointF place) const
{
    if (!rowsArea().contains(place))
        return std::nullopt;
    const auto row = static_cast<std::size_t>((place.y() - rectOfRow(0).top()) / rowHeight());
    return row < m_rows.size() ? std::optional(row) : std::nullopt;
}

void AlignmentItem::scrollBy(double pixels)
{
    const auto hidden = static_cast<double>(m_rows.size()) * rowHeight() - rowsArea().height();
    m_scrolled = std::clamp(m_scrolled + pixels, 0.0, std::max(hidden, 0.0));
    refresh();
}

void AlignmentItem::paintRow(QPainter& painter, std::size_t row) const
{
    const auto& [position, label, token] = m_rows[row];
    const auto heard = std::span(token.attention).first(m_sound->heardOf(std::ssize(token.attention)));
    const ColourScale scale(0, std::ranges::max(heard));
    QImage strip(static_cast<int>(heard.size()), 1, QImage::Format_RGB32);
    for (int step = 0; step < strip.width(); ++step)
        strip.setPixel(step, 0, scale.colourOf(heard[step]));
    const auto rect = rectOfRow(row);
    const auto cells = rect.adjusted(tokenColumn, 0, 0, 0);
    // Where a pixel spans several steps, none of them may be dropped.
    painter.drawImage(cells,
        strip.width() > cells.width()
            ? strip.scaled(qCeil(cells.width()), 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
            : strip);
    painter.fillRect(QRectF(cells.left(), cells.bottom() - 1, cells.width(), 1), withAlpha(Qt::white, 0.1));
    const bool isOpened = position == workbench().next()->opened();
    painter.setPen(isOpened ? colours().blue : colours().text);
    painter.drawText(QRectF(0, rect.top(), tokenColumn - 8, rect.height()),
        Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
        painter.fontMetrics().elidedText(label, Qt::ElideRight, static_cast<int>(tokenColumn) - 8));
    if (isOpened)
        painter.drawRect(cells.adjusted(0, 0, -1, -1));
}

void AlignmentItem::paint(QPainter* painter)
{
    const auto above = spectrogramArea();
    if (!m_sound || above.isEmpty())
        return;
    painter->drawImage(above, m_spectrogram);
    painter->setFont(figureFont(11));
    paintTimeAxis(*painter, QRectF(above.bottomLeft(), QSizeF(above.width(), timeAxisHeight)), m_sound->start,
        m_sound->heard.seconds(), colours().muted);
    painter->drawText(QRectF(0, 0, tokenColumn - 8, above.height()), Qt::AlignRight | Qt::AlignVCenter, "sound");
    painter->setClipRect(rowsArea());
    for (std::size_t row = 0; row < m_rows.size(); ++row) {
        if (rectOfRow(row).intersects(rowsArea()))
            paintRow(*painter, row);
    }
    const auto seen = rowsArea();
    if (const auto share = seen.height() / (static_cast<double>(m_rows.size()) * rowHeight()); share < 1) {
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(colours().edge);
        painter->drawRoundedRect(QRectF(width() - 4, seen.top() + m_scrolled * share, 4, seen.height() * share), 2, 2);
    }
}

QString AlignmentItem::hover(std::optional<QPointF> place)
{
    const auto row = place ? rowAt(*place) : std::nullopt;
    if (!row)
        return {};
    const auto& [position, label, token] = m_rows[*row];
    const auto along = (place->x() - tokenColumn) / spectrogramArea().width();
    if (along < 0)
        return toQt(fmt::format("“{}”, {}, at about {:.2f} s", label.toStdString(), shareText(token.probability),
            token.secondsIn(*m_sound)));
    const auto steps = m_sound->heardOf(std::ssize(token.attention));
    const auto step = std::min(static_cast<std::int64_t>(along * static_cast<double>(steps)), steps - 1);
    return toQt(fmt::format("“{}” → {:.2f} s = {}", label.toStdString(),
        m_sound->start + along * m_sound->heard.seconds(), numberText(token.attention[step])));
}

void AlignmentItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    forceActiveFocus();
    if (const auto row = rowAt(place))
        workbench().next()->open(m_rows[*row].position);
}

void AlignmentItem::wheelEvent(QWheelEvent* event)
{
    scrollBy(-scrollOf(*event).y());
}

void AlignmentItem::keyPressEvent(QKeyEvent* event)
{
    const auto move = event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0;
    if (move == 0 || m_rows.empty())
        return event->ignore();
    const auto current = std::ranges::find(m_rows, workbench().next()->opened(), &NextTokens::Aligned::position);
    const auto row = current == m_rows.end()
        ? 0
        : std::clamp<std::ptrdiff_t>(current - m_rows.begin() + move, 0, std::ssize(m_rows) - 1);
    const auto rect = rectOfRow(row);
    scrollBy(std::min(rect.top() - rowsArea().top(), 0.0) + std::max(rect.bottom() - rowsArea().bottom(), 0.0));
    workbench().next()->open(m_rows[row].position);
}

} // namespace tensorscope
