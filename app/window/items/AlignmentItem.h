#pragma once

#include "app/window/items/Drawing.h"

namespace tensorscope {

/// A transcript over time: the sound's spectrogram, and under it a row for each token with its cross-attention. A click
/// opens the run that predicts a token, as do the up and down arrows.
class AlignmentItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT

public:
    AlignmentItem() { setActiveFocusOnTab(true); }

    void paint(QPainter* painter) override;

protected:
    void attach() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void gather();
    QRectF spectrogramArea() const;
    QRectF rowsArea() const;
    double rowHeight() const;
    QRectF rectOfRow(std::size_t row) const;
    std::optional<std::size_t> rowAt(QPointF place) const;
    void scrollBy(double pixels);
    void paintRow(QPainter& painter, std::size_t row) const;

    std::shared_ptr<const SoundSpan> m_sound;
    QImage m_spectrogram;
    std::vector<NextTokens::Aligned> m_rows;
    double m_scrolled = 0;
};

} // namespace tensorscope
