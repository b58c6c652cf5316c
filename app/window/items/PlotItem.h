#pragma once

#include "app/desktop/Strings.h"
#include "app/media/PlotPainter.h"
#include "app/window/items/Drawing.h"

namespace tensorscope {

/// Draws a Plot. The pointer or the arrows choose the cell whose inputs a Reach marks.
class PlotItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT
    /// A std::shared_ptr<const Plot>.
    Q_PROPERTY(QVariant plot READ plot WRITE setPlot NOTIFY changed)
    Q_PROPERTY(QString title READ title NOTIFY changed)
    /// Whether it is a picture that needs width more than height.
    Q_PROPERTY(bool wide READ isWide NOTIFY changed)
    /// Of its type, on top of a presentation's.
    Q_PROPERTY(double magnification MEMBER m_magnification NOTIFY changed)
    Q_PROPERTY(int cell MEMBER m_cell NOTIFY changed)

public:
    QVariant plot() const { return QVariant::fromValue(m_plot); }
    void setPlot(const QVariant& plot);
    QString title() const { return m_plot ? toQt(m_plot->title) : QString(); }
    bool isWide() const;
    /// As SVG or PNG, by the extension.
    Q_INVOKABLE void save(const QString& file);
    void paint(QPainter* painter) override;

Q_SIGNALS:
    void changed();

protected:
    QString hover(std::optional<QPointF> place) override;
    void keyPressEvent(QKeyEvent* event) override;
    void geometryChange(const QRectF& now, const QRectF& before) override;

private:
    PlotPainter plotPainter() const;
    void choose(int cell);

    std::shared_ptr<const Plot> m_plot;
    double m_magnification = 1;
    int m_cell = 0;
};

} // namespace tensorscope
