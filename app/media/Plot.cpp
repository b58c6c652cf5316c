#include "app/media/Plot.h"

#include <algorithm>

namespace tensorscope {

void Curve::append(QPointF point)
{
    constexpr std::size_t mostPoints = 4096;
    if (appended > 0 && (appended - 1) % stride != 0)
        points.pop_back();
    if (points.size() >= mostPoints) {
        for (std::size_t i = 0; 2 * i < points.size(); ++i)
            points[i] = points[2 * i];
        points.resize((points.size() + 1) / 2);
        stride *= 2;
    }
    points.push_back(point);
    ++appended;
}

Curve& Plot::curve(const std::string& name)
{
    const auto found = std::ranges::find(curves, name, &Curve::name);
    return found != curves.end() ? *found : curves.emplace_back(Curve{name});
}

} // namespace tensorscope
