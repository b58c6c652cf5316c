#pragma once

namespace tensorscope {

/// In the layout's units, which are pixels at 100%. y grows downwards.
struct Point {
    double x = 0;
    double y = 0;
};

struct Rect {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    double right() const { return x + width; }
    double bottom() const { return y + height; }
    Point centre() const { return {x + width / 2, y + height / 2}; }
    bool contains(Point p) const { return p.x >= x && p.x <= right() && p.y >= y && p.y <= bottom(); }
    bool touches(const Rect& other) const
    {
        return x <= other.right() && other.x <= right() && y <= other.bottom() && other.y <= bottom();
    }
};

} // namespace tensorscope
