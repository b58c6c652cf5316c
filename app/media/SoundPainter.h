#pragma once

#include "app/media/Palette.h"
#include "core/inputs/SoundInput.h"

#include <QImage>

class QPainter;

namespace tensorscope {

/// What is heard, a pixel a cell, with time across and the highest band on top.
QImage drawSpectrogram(const SoundSpan& sound);

/// Ticks at round times, which hang from the top of a strip that spans so many seconds. Needs a QGuiApplication.
void paintTimeAxis(QPainter& painter, const QRectF& strip, double start, double seconds, const QColor& ink);

/// An attribution's map over the spectrogram in grey, under the spectrogram itself and over its time axis.
QImage drawSoundAttribution(const Data& map, const SoundSpan& sound);

} // namespace tensorscope
