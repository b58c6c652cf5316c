#pragma once

#include "app/window/items/Drawing.h"

namespace tensorscope {

/// Draws the Overlay, as large as fits, with round corners.
class OverlayItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT

public:
    OverlayItem();
    void paint(QPainter* painter) override;

protected:
    void attach() override { connect(workbench().overlay(), &Overlay::changed, this, &OverlayItem::refresh); }
};

} // namespace tensorscope
