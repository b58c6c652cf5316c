#pragma once

#include <QPaintDevice>
#include <QPaintEngine>

namespace tensorscope::test {

/// Something to paint on that counts the shapes that it is given, and rasterises none.
class Tally final : public QPaintDevice {
public:
    explicit Tally(QSize size) : m_size(size) {}

    int shapes() const { return m_engine.shapes; }
    QPaintEngine* paintEngine() const override { return &m_engine; }

protected:
    int metric(PaintDeviceMetric metric) const override
    {
        switch (metric) {
        case PdmWidth:
            return m_size.width();
        case PdmHeight:
            return m_size.height();
        case PdmDevicePixelRatio:
            return 1;
        case PdmDevicePixelRatioScaled:
            return static_cast<int>(devicePixelRatioFScale());
        default:
            return 96;
        }
    }

private:
    struct Engine final : QPaintEngine {
        Engine() : QPaintEngine(AllFeatures) {}

        using QPaintEngine::drawEllipse;
        using QPaintEngine::drawLines;
        using QPaintEngine::drawPolygon;
        using QPaintEngine::drawRects;

        bool begin(QPaintDevice* /*device*/) override { return true; }
        bool end() override { return true; }
        Type type() const override { return User; }
        void updateState(const QPaintEngineState& /*state*/) override {}
        void drawRects(const QRectF* /*rects*/, int count) override { shapes += count; }
        void drawLines(const QLineF* /*lines*/, int count) override { shapes += count; }
        void drawEllipse(const QRectF& /*rect*/) override { ++shapes; }
        void drawPath(const QPainterPath& /*path*/) override { ++shapes; }
        void drawPolygon(const QPointF* /*points*/, int /*count*/, PolygonDrawMode /*mode*/) override { ++shapes; }
        void drawPixmap(const QRectF& /*to*/, const QPixmap& /*pixmap*/, const QRectF& /*from*/) override { ++shapes; }
        void drawImage(const QRectF& /*to*/, const QImage& /*image*/, const QRectF& /*from*/,
            Qt::ImageConversionFlags /*flags*/) override
        {
            ++shapes;
        }
        void drawTextItem(const QPointF& /*place*/, const QTextItem& /*text*/) override { ++shapes; }

        int shapes = 0;
    };

    QSize m_size;
    mutable Engine m_engine;
};

} // namespace tensorscope::test
