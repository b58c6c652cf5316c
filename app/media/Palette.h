#pragma once

#include <QColor>
#include <QFont>

namespace tensorscope {

/// A theme's colours, for what C++ draws and, through Theme.qml, for the controls.
struct Palette {
    QColor background;
    QColor panel;
    QColor raised;
    QColor line;
    QColor edge; ///< the graph's edges, and other strokes that must stand out from `line`
    QColor text;
    QColor muted;
    QColor blue; ///< forward and selection
    QColor orange; ///< backward
    QColor green;
    QColor red; ///< a breakpoint or a problem

    static const Palette& of(bool dark);
};

/// Inter, and a monospace for figures, in pixels.
QFont textFont(int pixels, QFont::Weight weight = QFont::Normal);
QFont figureFont(int pixels);

/// A colour between two.
QColor mix(const QColor& from, const QColor& to, double share);
QColor withAlpha(QColor colour, double alpha);
/// Black or white, whichever reads better on a colour.
QColor inkOn(const QColor& colour);

} // namespace tensorscope
