#pragma once

#include <QPaintDevice>
#include <QPaintEngine>

#include <string>

namespace tensorscope {

/// Something to paint on that gives SVG, with one short element for each shape. QSvgGenerator writes the painter's
/// whole state at each change, which for a graph is five times the text and the time. Pens are not scaled.
class SvgCanvas final : public QPaintDevice, private QPaintEngine {
public:
    SvgCanvas(QSize size, const QString& title);

    QPaintEngine* paintEngine() const override;
    /// Writes a line from a point on its baseline, without laying its glyphs out as QPainter::drawText() would.
    /// With its width, it keeps that where the reader has other fonts.
    void write(
        QPointF start, const QString& line, const QFont& font, const QColor& colour, double opacity, double width);
    /// The whole file, once the painter has ended.
    const std::string& text() const { return m_text; }
    /// The lines of such a file that draw, each an element.
    static std::string_view elementsOf(std::string_view file);

protected:
    int metric(PaintDeviceMetric metric) const override;

private:
    using QPaintEngine::drawLines;
    using QPaintEngine::drawPolygon;

    bool begin(QPaintDevice* /*device*/) override { return true; }
    bool end() override;
    Type type() const override { return User; }
    void updateState(const QPaintEngineState& /*state*/) override {}
    void drawPath(const QPainterPath& path) override { addPath(path, true); }
    void drawLines(const QLineF* lines, int count) override;
    void drawTextItem(const QPointF& start, const QTextItem& item) override;
    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override;
    void drawPixmap(const QRectF& to, const QPixmap& pixmap, const QRectF& from) override;
    void drawImage(const QRectF& to, const QImage& image, const QRectF& from, Qt::ImageConversionFlags flags) override;

    void addPath(const QPainterPath& path, bool isFilled);
    void addPaint(std::string_view property, const QColor& colour, double opacity);
    void addNumber(double number);

    QSize m_size;
    std::string m_text;
};

} // namespace tensorscope
