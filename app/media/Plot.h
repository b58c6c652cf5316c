#pragma once

#include "app/media/ColourScale.h"
#include "core/tensor/Data.h"

#include <QPointF>
#include <QRectF>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tensorscope {

/// Points under one name: a line, one class of a scatter, or a bar in each row.
struct Curve {
    /// Adds a point at the end. A long curve keeps every second point, then every fourth, and always the latest.
    void append(QPointF point);

    std::string name;
    std::vector<QPointF> points;
    std::int64_t appended = 0;
    std::int64_t stride = 1;
};

/// Something that a script has drawn, as plain data.
struct Plot {
    enum class Kind : std::uint8_t {
        Lines,
        Points, ///< over `field`, if there is one
        Picture, ///< of `field`
        Reach, ///< `field` beside `result`, whose cells are made of its cells
        Slope, ///< three curves: a function, its tangent, and the point at which they touch
        Bars ///< a point's x is its row
    };

    struct Reached {
        int cell = 0;
        double slope = 0;
    };

    /// Words beside a point.
    struct Tag {
        QPointF point;
        std::string text;
    };

    /// How it was drawn at one step after another. Many are thinned as a curve's points are.
    struct Frames {
        std::vector<std::shared_ptr<const Plot>> kept;
        std::int64_t drawn = 0;
        std::int64_t stride = 1;
    };

    /// The curve of this name, made on first mention.
    Curve& curve(const std::string& name);
    /// Becomes another drawing. If that has a step, which is no earlier than the last, it is also the next frame.
    void redraw(Plot next);
    /// The corners of the box that holds its finite points, with a logarithmic y as its logarithm; none if it has none.
    std::vector<QPointF> corners() const;

    std::string title;
    Kind kind = Kind::Lines;
    std::vector<Curve> curves;
    bool logarithmic = false;
    bool grey = false;
    Data field; ///< a float32 matrix, or empty
    QRectF extent; ///< what the field spans; its first row lies at the least y
    Data result;
    std::vector<std::vector<Reached>> reach; ///< by cell of the result
    std::optional<ColourScale> scale; ///< of a picture that shares it with another; else it has its own

    std::vector<Curve> tests; ///< by class, the points that are held out of training
    std::vector<Tag> tags;
    // Names for a picture's rows and columns and for the rows of bars, and words in a picture's cells; or none.
    std::vector<std::string> rows;
    std::vector<std::string> columns;
    std::vector<std::string> texts;
    std::string xLabel;
    std::string yLabel;
    bool isWhole = false; ///< whether its curves were drawn at once, so that their last points are nothing special
    bool isLarge = false; ///< whether it asks for the whole window

    std::optional<double> step; ///< that it shows
    bool growsBySteps = false; ///< whether its curves' x is the step
    Frames frames;
    std::vector<QPointF> span; ///< the corners() of all frames together, so that the axes stand still
};

/// The steps at which any of the plots has a frame, in order; or if none has any, at which one has a point.
std::vector<double> stepsOf(std::span<const Plot* const> plots);
/// A plot as it stood at a step: its latest frame by then, or its curves with that step marked.
Plot plotAt(const Plot& plot, double step);

} // namespace tensorscope
