#include "app/media/DetectedBoxes.h"

#include <QTransform>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace tensorscope {
namespace {

constexpr std::size_t mostBoxes = 100;
/// The intersection over union beyond which the weaker of two boxes of one class is left out.
constexpr double mostOverlap = 0.45;

/// A square grid with so many anchors at the centre of each cell.
struct AnchorGrid {
    std::int64_t side;
    std::int64_t perCell;
};

/// Those of BlazeFace, whole, in two parts and for the full range, and of the detectors of palms and of bodies.
std::vector<AnchorGrid> anchorGridsOf(std::int64_t rows)
{
    const std::vector<AnchorGrid> layouts[]{{{16, 2}, {8, 6}}, {{16, 2}}, {{8, 6}}, {{48, 1}},
        {{32, 2}, {16, 2}, {8, 6}}, {{24, 2}, {12, 6}}, {{28, 2}, {14, 2}, {7, 6}}};
    for (const auto& grids : layouts) {
        const auto add = [](std::int64_t sum, AnchorGrid grid) { return sum + grid.side * grid.side * grid.perCell; };
        if (std::accumulate(grids.begin(), grids.end(), std::int64_t{0}, add) == rows)
            return grids;
    }
    return {};
}

double overlapOf(const QRectF& a, const QRectF& b)
{
    const auto area = [](const QRectF& box) { return box.width() * box.height(); };
    return area(a & b) / (area(a) + area(b) - area(a & b));
}

/// The positions of the boxes that are shown, best first.
std::vector<std::size_t> survivingBoxes(const std::vector<Detections::Box>& boxes, double threshold)
{
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        const auto& [place, score, classIndex] = boxes[index];
        if ((score == -1 || score >= threshold) && std::isfinite(place.width() * place.height())
            && place.intersects({0, 0, 1, 1}))
            order.push_back(index);
    }
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return boxes[index].score; });
    std::vector<std::size_t> kept;
    for (auto next = order.begin(); next != order.end() && kept.size() < mostBoxes; ++next) {
        const auto hides = [&](std::size_t other) {
            return boxes[other].classIndex == boxes[*next].classIndex
                && overlapOf(boxes[other].place, boxes[*next].place) > mostOverlap;
        };
        if (std::ranges::none_of(kept, hides))
            kept.push_back(*next);
    }
    return kept;
}

/// Where weights are quantised, classes are only nearly whole. Numbers up to 1 must be exactly so, or they are scores.
bool isClassNumber(double value, double greatest)
{
    return std::abs(value - std::round(value)) <= (greatest > 1.001 ? 0.1 : 0) && value > -0.5 && value < 1e9;
}

/// Takes scores and classes from lists with a number for each box or, failing those, from a score for each class.
void scoreBoxes(std::vector<Detections::Box>& boxes, const std::vector<Data>& companions)
{
    const auto count = std::ssize(boxes);
    std::vector<double> listedScores;
    std::vector<double> listedClasses;
    for (const auto& data : companions) {
        if (data.size() != count)
            continue;
        const auto values = data.toDoubles();
        const auto most = std::ranges::max(values);
        // A detector may also list the anchor of each box, and those are larger than its classes.
        if (most > 0.5 && std::ranges::all_of(values, [&](double value) { return isClassNumber(value, most); })) {
            listedClasses = listedClasses.empty() || most < std::ranges::max(listedClasses) ? values : listedClasses;
        } else if (listedScores.empty() || std::ranges::max(listedScores) == 0) {
            listedScores = asProbabilities(values);
        }
    }
    for (std::int64_t i = 0; i < count; ++i) {
        boxes[i].score = listedScores.empty() ? -1 : listedScores[i];
        boxes[i].classIndex = listedClasses.empty() ? -1 : std::llround(listedClasses[i]);
    }
    const auto table = std::ranges::find_if(companions, [&](const Data& data) { return data.size() > count; });
    if (!listedScores.empty() || table == companions.end())
        return;
    const auto scores = asProbabilities(table->toDoubles());
    const auto classes = table->size() / count;
    for (std::int64_t i = 0; i < count; ++i) {
        const auto row = std::span(scores).subspan(i * classes, classes);
        boxes[i].classIndex = std::ranges::max_element(row) - row.begin();
        boxes[i].score = row[boxes[i].classIndex];
    }
}

/// Whether so many boxes are those of grids with successive strides, with so many in each cell.
bool fillsGrids(std::int64_t boxes, std::int64_t perCell, QSize picture)
{
    for (const auto [finest, coarsest] : {std::array{8, 32}, {8, 64}, {4, 32}, {16, 32}}) {
        std::int64_t cells = 0;
        for (auto stride = finest; stride <= coarsest; stride *= 2)
            cells += std::int64_t{(picture.height() + stride - 1) / stride} * ((picture.width() + stride - 1) / stride);
        if (cells * perCell == boxes)
            return true;
    }
    return false;
}

} // namespace

bool areGridBoxes(const Shape& shape, QSize picture)
{
    return (shape[0] > 4 && fillsGrids(shape[1], 1, picture)) || (shape[1] > 5 && fillsGrids(shape[0], 3, picture));
}

Detections gridBoxes(
    const Data& output, std::int64_t classes, std::int64_t pointNumbers, QSize picture, double threshold)
{
    const auto columns = output.shape().back();
    const bool hasColumns = fillsGrids(columns, 1, picture);
    const auto count = hasColumns ? columns : output.size() / columns;
    const auto numbers = output.size() / count;
    const auto values = output.toDoubles();
    const auto at = [&](std::int64_t box, std::int64_t number) {
        return values[hasColumns ? number * count + box : box * numbers + number];
    };
    const auto firstClass = hasColumns ? 4 : 5;
    const auto end = classes > 0 ? std::min(firstClass + classes, numbers) : numbers;
    // Exports for TensorFlow Lite give fractions of the picture.
    const bool inPixels =
        std::ranges::any_of(std::views::iota(std::int64_t{0}, count), [&](auto box) { return at(box, 0) > 4; });
    const auto pairAt = [&](std::int64_t box, std::int64_t number) {
        return QPointF(at(box, number) / (inPixels ? picture.width() : 1),
            at(box, number + 1) / (inPixels ? picture.height() : 1));
    };
    std::vector<Detections::Box> boxes;
    for (std::int64_t box = 0; box < count; ++box) {
        const auto best = std::ranges::max(
            std::views::iota(std::int64_t{firstClass}, end), {}, [&](auto number) { return at(box, number); });
        const auto score = at(box, best) * (hasColumns ? 1 : at(box, 4));
        // A head's raw numbers, before they are decoded, are no boxes.
        if (score < -1e-3 || score > 1 + 1e-3)
            return {};
        boxes.push_back(
            {{pairAt(box, 0) - pairAt(box, 2) / 2, pairAt(box, 0) + pairAt(box, 2) / 2}, score, best - firstClass});
    }
    Detections found;
    const auto points = pointNumbers > 1 ? (numbers - end) / pointNumbers : 0;
    for (const std::int64_t box : survivingBoxes(boxes, threshold)) {
        for (std::int64_t point = 0; point < points; ++point) {
            const auto first = end + point * pointNumbers;
            if (pointNumbers < 3 || at(box, first + 2) >= 0.5)
                found.points[static_cast<int>(std::ssize(found.boxes) * points + point)] = pairAt(box, first);
        }
        found.boxes.push_back(boxes[box]);
    }
    // Even with nothing found, this is how to read the model.
    found.credibility = found.boxes.empty() ? 0.5 : 1;
    return found;
}

std::vector<double> asProbabilities(std::vector<double> scores)
{
    if (std::ranges::any_of(scores, [](double score) { return score < -1e-3 || score > 1 + 1e-3; }))
        std::ranges::transform(scores, scores.begin(), [](double score) { return 1 / (1 + std::exp(-score)); });
    return scores;
}

bool areAnchoredRows(std::int64_t rows, std::int64_t columns)
{
    return columns >= 12 && columns <= 19 && !anchorGridsOf(rows).empty();
}

Detections cornerBoxes(
    const Data& rows, const std::vector<Data>& companions, QSize picture, double threshold, bool yFirst)
{
    const auto columns = rows.shape().back();
    const auto numbers = rows.toDoubles();
    std::vector<Detections::Box> boxes;
    for (auto row = numbers.begin(); row != numbers.end(); row += columns) {
        const auto [x, y] = yFirst ? std::pair(1, 0) : std::pair(0, 1);
        auto& box = boxes.emplace_back(QRectF(QPointF(row[x], row[y]), QPointF(row[x + 2], row[y + 2])));
        box.score = columns > 4 ? row[4] : -1;
        box.classIndex = columns > 5 && isClassNumber(row[5], row[5]) ? std::llround(row[5]) : -1;
    }
    if (columns == 4 && !boxes.empty())
        scoreBoxes(boxes, companions);
    // Corners come in order. Rows that are not, such as a detector's offsets before they are decoded, are no boxes.
    const auto ordered =
        std::ranges::count_if(boxes, [](auto& box) { return box.place.width() >= 0 && box.place.height() >= 0; });
    const auto inPixels = std::ranges::count_if(boxes, [](auto& box) { return box.place.right() > 2; });
    const auto inFractions = std::ranges::count_if(boxes, [](auto& box) { return box.place.right() > 0; }) - inPixels;
    for (auto& [place, score, classIndex] : boxes) {
        if (inPixels > inFractions)
            place = QTransform::fromScale(1.0 / picture.width(), 1.0 / picture.height()).mapRect(place);
    }
    Detections found;
    if (2 * ordered <= std::ssize(boxes))
        return found;
    for (const auto index : survivingBoxes(boxes, threshold))
        found.boxes.push_back(boxes[index]);
    found.credibility = found.boxes.empty() ? 0 : found.boxes[0].score < 0 ? 0.5 : 1;
    return found;
}

Detections anchoredBoxes(const Data& rows, const std::vector<Data>& companions, QSize picture, double threshold)
{
    const auto columns = rows.shape().back();
    const auto numbers = rows.toDoubles();
    // An odd row begins with its score's logit. Else those are an output of their own.
    const auto first = columns % 2;
    const auto logits = std::ranges::find(companions, rows.size() / columns, &Data::size);
    std::vector<QPointF> anchors;
    for (const auto [side, perCell] : anchorGridsOf(rows.size() / columns)) {
        for (std::int64_t cell = 0; cell < side * side; ++cell) {
            const auto [row, column] = std::div(cell, side);
            anchors.insert(anchors.end(), perCell,
                QPointF(static_cast<double>(column) + 0.5, static_cast<double>(row) + 0.5) / static_cast<double>(side));
        }
    }
    const auto pairAt = [&](std::size_t row, std::int64_t column) {
        const auto* pair = &numbers[row * columns + first + column];
        return QPointF(pair[0] / picture.width(), pair[1] / picture.height());
    };
    std::vector<Detections::Box> boxes;
    for (std::size_t row = 0; row < anchors.size() && (first == 1 || logits != companions.end()); ++row) {
        const auto centre = anchors[row] + pairAt(row, 0);
        const auto logit = first == 1 ? numbers[row * columns] : logits->at(static_cast<std::int64_t>(row));
        boxes.push_back({{centre - pairAt(row, 2) / 2, centre + pairAt(row, 2) / 2}, 1 / (1 + std::exp(-logit))});
    }
    Detections found;
    for (const auto row : survivingBoxes(boxes, threshold)) {
        found.boxes.push_back(boxes[row]);
        for (std::int64_t column = 4; first + column < columns; column += 2)
            found.points.emplace(found.points.size(), anchors[row] + pairAt(row, column));
    }
    found.credibility = found.boxes.empty() ? 0 : found.boxes[0].score;
    return found;
}

} // namespace tensorscope
