#pragma once

#include "app/media/ColourScale.h"
#include "core/tensor/Data.h"

#include <QPointF>
#include <QRectF>

#include <optional>
#include <string>
#include <vector>

namespace tensorscope {

/// Points under one name: a line, or one class of a scatter.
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
        Slope ///< three curves: a function, its tangent, and the point at which they touch
    };

    struct Reached {
        int cell = 0;
        double slope = 0;
    };

    /// The curve of this name, made on first mention.
    Curve& curve(const std::string& name);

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
};

} // namespace tensorscope
