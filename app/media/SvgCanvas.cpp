#include "app/media/SvgCanvas.h"

#include <QBuffer>
#include <QPainter>
#include <QPainterPath>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

namespace tensorscope {

// The painter makes images of the brushes that are no plain colours.
SvgCanvas::SvgCanvas(QSize size, const QString& title)
    : QPaintEngine(AllFeatures & ~(PatternBrush | LinearGradientFill | RadialGradientFill | ConicalGradientFill)),
      m_size(size),
      m_text(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" xml:space="preserve" )"
                         R"(width="{0}" height="{1}" viewBox="0 0 {0} {1}" fill="none" stroke-linejoin="round">
<title>{2}</title>
)",
          size.width(), size.height(), title.toHtmlEscaped().toStdString()))
{
}

QPaintEngine* SvgCanvas::paintEngine() const
{
    return const_cast<SvgCanvas*>(this); // NOLINT(cppcoreguidelines-pro-type-const-cast): Qt asks a const device for it
}

std::string_view SvgCanvas::elementsOf(std::string_view file)
{
    constexpr std::string_view title = "</title>\n";
    const auto start = file.find(title) + title.size();
    return file.substr(start, file.rfind("</svg>") - start);
}

int SvgCanvas::metric(PaintDeviceMetric metric) const
{
    constexpr int dotsPerInch = 96;
    switch (metric) {
    case PdmWidth:
        return m_size.width();
    case PdmHeight:
        return m_size.height();
    case PdmDpiX:
    case PdmDpiY:
    case PdmPhysicalDpiX:
    case PdmPhysicalDpiY:
        return dotsPerInch;
    case PdmDevicePixelRatioScaled:
        return static_cast<int>(devicePixelRatioFScale());
    default:
        return 1;
    }
}

bool SvgCanvas::end()
{
    m_text += "</svg>\n";
    return true;
}

void SvgCanvas::addNumber(double number)
{
    fmt::format_to(std::back_inserter(m_text), "{}", std::round(number * 100) / 100 + 0.0);
}

void SvgCanvas::addPaint(std::string_view property, const QColor& colour, double opacity)
{
    fmt::format_to(std::back_inserter(m_text), R"( {}="#{:06x}")", property, colour.rgb() & 0xFFFFFFU);
    if (const auto share = colour.alphaF() * opacity; share < 1)
        fmt::format_to(std::back_inserter(m_text), R"( {}-opacity="{:.3f}")", property, share);
}

void SvgCanvas::addPath(const QPainterPath& path, bool isFilled)
{
    const auto transform = state->transform();
    m_text += R"(<path d=")";
    // Steps are shorter than places, and are taken between rounded places so that no error adds up.
    QPointF last;
    for (int i = 0, controls = 0; i < path.elementCount(); ++i) {
        const auto element = path.elementAt(i);
        const auto place = transform.map(QPointF(element));
        const QPointF rounded(std::round(place.x() * 100) / 100, std::round(place.y() * 100) / 100);
        m_text += element.isMoveTo() ? 'm' : element.isLineTo() ? 'l' : element.isCurveTo() ? 'c' : ' ';
        addNumber(rounded.x() - last.x());
        m_text += ' ';
        addNumber(rounded.y() - last.y());
        controls = element.isCurveTo() ? 2 : std::max(controls - 1, 0);
        last = controls == 0 ? rounded : last;
    }
    m_text += '"';
    if (const auto brush = state->brush(); isFilled && brush.style() != Qt::NoBrush)
        addPaint("fill", brush.color(), state->opacity());
    if (const auto pen = state->pen(); pen.style() != Qt::NoPen) {
        addPaint("stroke", pen.color(), state->opacity());
        m_text += R"( stroke-width=")";
        addNumber(pen.widthF());
        m_text += pen.capStyle() == Qt::RoundCap ? R"(" stroke-linecap="round")" : R"(")";
        if (auto dashes = pen.dashPattern(); !dashes.isEmpty()) {
            for (auto& length : dashes)
                length *= pen.widthF();
            fmt::format_to(std::back_inserter(m_text), R"( stroke-dasharray="{}")", fmt::join(dashes, ","));
        }
    }
    m_text += "/>\n";
}

void SvgCanvas::drawLines(const QLineF* lines, int count)
{
    QPainterPath path;
    for (const auto& line : std::span(lines, count)) {
        path.moveTo(line.p1());
        path.lineTo(line.p2());
    }
    addPath(path, false);
}

void SvgCanvas::drawPolygon(const QPointF* points, int count, PolygonDrawMode mode)
{
    QPainterPath path;
    path.addPolygon(QList<QPointF>(points, points + count));
    if (mode != PolylineMode)
        path.closeSubpath();
    addPath(path, mode != PolylineMode);
}

void SvgCanvas::drawPixmap(const QRectF& to, const QPixmap& pixmap, const QRectF& from)
{
    drawImage(to, pixmap.toImage(), from, {});
}

void SvgCanvas::drawImage(const QRectF& to, const QImage& image, const QRectF& from, Qt::ImageConversionFlags /*flags*/)
{
    QBuffer png;
    auto part = image.copy(from.toRect());
    // A palette halves a heatmap of some size.
    constexpr std::size_t mostIndexed = 256;
    std::set<QRgb> colours;
    for (int pixel = 0; pixel < part.width() * part.height() && colours.size() <= mostIndexed; ++pixel)
        colours.insert(part.pixel(pixel % part.width(), pixel / part.width()));
    if (colours.size() <= mostIndexed && 3 * std::ssize(colours) < std::int64_t{part.width()} * part.height())
        part = part.convertToFormat(QImage::Format_ARGB32)
                   .convertToFormat(QImage::Format_Indexed8, QList<QRgb>(colours.begin(), colours.end()));
    part.save(&png, "PNG");
    const auto place = state->transform().mapRect(to);
    fmt::format_to(std::back_inserter(m_text),
        R"(<image x="{:.7g}" y="{:.7g}" width="{:.6g}" height="{:.6g}" preserveAspectRatio="none"{} xlink:href="data:image/png;base64,{}"/>)"
        "\n",
        place.x(), place.y(), place.width(), place.height(),
        std::string(place.width() > from.width() ? R"( style="image-rendering:pixelated")" : "")
            + (state->opacity() < 1 ? fmt::format(R"( opacity="{:.2f}")", state->opacity()) : ""),
        png.data().toBase64().constData());
}

void SvgCanvas::drawTextItem(const QPointF& start, const QTextItem& item)
{
    write(start, item.text(), item.font(), state->pen().color(), state->opacity(), item.width());
}

void SvgCanvas::write(
    QPointF start, const QString& line, const QFont& font, const QColor& colour, double opacity, double width)
{
    const auto transform = painter()->transform();
    const auto place = transform.map(start);
    if (transform.type() > QTransform::TxTranslate) {
        fmt::format_to(std::back_inserter(m_text),
            R"-(<text transform="matrix({:.3f} {:.3f} {:.3f} {:.3f} {:.2f} {:.2f}))-", transform.m11(), transform.m12(),
            transform.m21(), transform.m22(), place.x(), place.y());
    } else {
        m_text += R"(<text x=")";
        addNumber(place.x());
        m_text += R"(" y=")";
        addNumber(place.y());
    }
    m_text += '"';
    if (line.size() > 1)
        fmt::format_to(std::back_inserter(m_text), R"( textLength="{:.1f}" lengthAdjust="spacingAndGlyphs")", width);
    const auto* kind = font.styleHint() == QFont::Monospace ? "monospace"
        : font.styleHint() == QFont::Serif                  ? "serif"
                                                            : "sans-serif";
    fmt::format_to(std::back_inserter(m_text), R"( font-family="{},{}" font-size="{}")",
        font.family().toHtmlEscaped().toStdString(), kind, font.pixelSize());
    if (font.weight() != QFont::Normal)
        fmt::format_to(std::back_inserter(m_text), R"( font-weight="{}")", static_cast<int>(font.weight()));
    m_text += font.italic() ? R"( font-style="italic")" : "";
    addPaint("fill", colour, opacity);
    // XML does not allow control characters.
    auto plain = line;
    std::ranges::replace_if(
        plain, [](QChar c) { return c.category() == QChar::Other_Control || c.isNonCharacter(); }, QChar(' '));
    m_text += '>' + plain.toHtmlEscaped().toStdString() + "</text>\n";
}

} // namespace tensorscope
