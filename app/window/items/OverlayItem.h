#pragma once

#include "app/window/inspector/Overlay.h"

#include <QQuickPaintedItem>

namespace tensorscope {

/// Draws an Overlay, as large as fits, with round corners.
class OverlayItem : public QQuickPaintedItem {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(tensorscope::Overlay* overlay READ overlay WRITE setOverlay NOTIFY overlayChanged)

public:
    Overlay* overlay() const { return m_overlay; }
    void setOverlay(Overlay* overlay);

    void paint(QPainter* painter) override;

Q_SIGNALS:
    void overlayChanged();

private:
    QPointer<Overlay> m_overlay;
};

} // namespace tensorscope
