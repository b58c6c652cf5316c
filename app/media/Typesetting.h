#pragma once

#include <QFont>
#include <QLineF>
#include <QList>

class QPainter;

namespace tensorscope {

/// A formula laid out as a textbook would, with its origin at the left end of its baseline.
struct Typeset {
    struct Glyphs {
        QString text;
        QFont font;
        QPointF place;
        double stretch = 1; ///< upwards and downwards, for a bracket
    };

    QList<Glyphs> glyphs;
    QList<QLineF> rules;
    double width = 0;
    double ascent = 0;
    double descent = 0;

    /// Adds another at a place, and grows to hold it.
    void add(const Typeset& other, QPointF place);
    void paint(QPainter& painter, const QColor& colour) const;
};

/// The height of a fraction's bar and a minus sign, in units of the size.
constexpr double mathAxis = 0.26;

// The parts of a formula, with letters of `size` pixels.
Typeset glyphsOf(const QString& text, double size, bool italic = false);
Typeset fractionOf(const Typeset& above, const Typeset& below, double size);
Typeset rootOf(const Typeset& inner, double size);

/// Lays out the notation of core/autodiff/Formula.h, with letters of so many pixels.
Typeset typeset(QStringView notation, double size);

} // namespace tensorscope
