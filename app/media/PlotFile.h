#pragma once

#include "app/media/Palette.h"
#include "app/media/Plot.h"
#include "core/formats/Destination.h"

namespace tensorscope {

/// A size at which a plot reads well by itself.
QSize sizeOfPlot(const Plot& plot);
/// A whole SVG file. `cell` is as for PlotPainter. Needs a QGuiApplication, for fonts.
std::string svgOfPlot(const Plot& plot, const Palette& palette, QSize size, int cell = 0);
/// Saves a plot as SVG or PNG, by the extension.
void writePlot(const Destination& destination, const Plot& plot, const Palette& palette, int cell = 0);

} // namespace tensorscope
