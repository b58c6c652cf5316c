#include "app/media/Detections.h"

#include "app/media/DetectedBoxes.h"
#include "core/formats/Format.h"
#include "core/formats/Labels.h"
#include "core/inspect/Figures.h"
#include "core/inspect/Prediction.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

using Kind = OutputDecoding::Kind;

constexpr std::int64_t shortestMapSide = 8;
constexpr std::int64_t mostMaskClasses = 256;
constexpr std::int64_t bodyPoints = 17;
constexpr std::int64_t handPoints = 21;
/// BlazePose has 33 on the body, and 6 more that frame it.
constexpr std::int64_t fullBodyPoints = 33;
constexpr std::int64_t framedBodyPoints = 39;

/// The numbers for each point of the models that give all their points in one row; 0 for a row of another length.
std::int64_t numbersPerPoint(std::int64_t length)
{
    if (length == 5 * framedBodyPoints || length == 5 * fullBodyPoints)
        return 5;
    // A hand, a face, a face with its irises, and an eye.
    return std::ranges::count(std::array<std::int64_t, 4>{handPoints, 468, 478, 71}, length / 3) > 0 && length % 3 == 0
        ? 3
        : 0;
}

std::vector<std::pair<int, int>> bonesAmong(std::int64_t points)
{
    using Chains = std::vector<std::vector<int>>;
    Chains chains;
    if (points == bodyPoints)
        chains = {{3, 1, 0, 2, 4}, {9, 7, 5, 6, 8, 10}, {15, 13, 11, 12, 14, 16}, {5, 11}, {6, 12}};
    else if (points == handPoints)
        chains = {
            {0, 1, 2, 3, 4}, {0, 5, 6, 7, 8}, {9, 10, 11, 12}, {13, 14, 15, 16}, {0, 17, 18, 19, 20}, {5, 9, 13, 17}};
    else if (points == fullBodyPoints || points == framedBodyPoints)
        chains = {{7, 2, 0, 5, 8}, {9, 10}, {19, 15, 13, 11, 12, 14, 16, 20}, {31, 27, 25, 23, 24, 26, 28, 32},
            {11, 23}, {12, 24}};
    std::vector<std::pair<int, int>> bones;
    for (const auto& chain : chains) {
        for (std::size_t link = 1; link < chain.size(); ++link)
            bones.emplace_back(chain[link - 1], chain[link]);
    }
    return bones;
}

/// Without the axes of size 1 that hold a single picture or a single class. It keeps at least two.
Shape essentialShape(Shape shape)
{
    while (shape.size() > 2 && shape.front() == 1)
        shape.erase(shape.begin());
    if (shape.size() == 3 && shape[1] == 1)
        shape.erase(shape.begin() + 1);
    return shape;
}

/// The axes of an output that is a map of the picture: its classes are the series.
std::optional<PlaneAxes> mapAxesOf(const AxisList& known, const Shape& shape, QSize picture)
{
    if ((shape.size() != 3 && shape.size() != 4) || shape[0] != 1)
        return std::nullopt;
    const auto axes = guessAxes(shape, known);
    if (axes.rows == PlaneAxes::none || (axes.series != PlaneAxes::none && shape[axes.series] > mostMaskClasses))
        return std::nullopt;
    const auto [rows, columns] = std::pair(shape[axes.rows], shape[axes.columns]);
    const auto distortion =
        static_cast<double>(columns * picture.height()) / static_cast<double>(rows * picture.width());
    const bool fits = std::min(rows, columns) >= shortestMapSide && std::abs(std::log(distortion)) < 0.15;
    return fits ? std::optional(axes) : std::nullopt;
}

std::optional<Kind> kindOfOutput(const AxisList& known, const Shape& whole, QSize picture)
{
    if (whole.size() == 3 && whole[0] == 1 && areGridBoxes({whole[1], whole[2]}, picture))
        return Kind::GridBoxes;
    if (const auto axes = mapAxesOf(known, whole, picture)) {
        const auto channels = axes->series == PlaneAxes::none ? 1 : whole[axes->series];
        // Beside PoseNet's heat maps lie its offsets and its displacements along 16 bones.
        if (channels == 2 * bodyPoints || channels == 2 * (bodyPoints - 1))
            return std::nullopt;
        return channels == bodyPoints || channels == framedBodyPoints ? Kind::HeatMaps : Kind::Mask;
    }
    const auto shape = essentialShape(whole);
    if (shape.size() != 2 || elementCount(shape) == 0)
        return std::nullopt;
    if (areAnchoredRows(shape[0], shape[1]))
        return Kind::AnchoredBoxes;
    if (shape[1] >= 4 && shape[1] <= 6)
        return Kind::Boxes;
    const bool isTable = shape[0] > 4 && shape[0] <= 1000 && (shape[1] == 2 || shape[1] == 3);
    return isTable || (shape[0] == 1 && numbersPerPoint(shape[1]) > 0) ? std::optional(Kind::KeyPoints) : std::nullopt;
}

/// Keeps the points that are sure enough, of those that are shown at all.
Detections pointsAt(const std::vector<QPointF>& places, const std::vector<double>& scores, double threshold)
{
    Detections found{.bones = bonesAmong(std::ssize(places))};
    const auto shown = std::ssize(places) == framedBodyPoints ? fullBodyPoints : std::ssize(places);
    for (int index = 0; index < shown; ++index) {
        if ((scores.empty() || scores[index] >= threshold) && std::isfinite(places[index].manhattanLength())) {
            found.points[index] = places[index];
            found.credibility += QRectF(0, 0, 1, 1).contains(places[index]) ? 1.0 / static_cast<double>(shown) : 0;
        }
    }
    return found;
}

/// A table has a place and perhaps a score for each point, as MoveNet's. One row has x, y, depth and perhaps the logit
/// of being visible, as MediaPipe's.
Detections keyPointsIn(const Data& data, QSize picture, double threshold, bool tablesAreYFirst, bool swaps)
{
    const auto shape = essentialShape(data.shape());
    const bool isTable = shape[0] > 1;
    const auto stride = isTable ? shape[1] : numbersPerPoint(shape[1]);
    const auto x = (isTable && tablesAreYFirst) != swaps ? 1 : 0;
    std::vector<QPointF> places;
    std::vector<double> scores;
    for (std::int64_t start = 0; start < data.size(); start += stride) {
        places.emplace_back(data.at(start + x), data.at(start + 1 - x));
        if (stride == (isTable ? 3 : 5))
            scores.push_back(data.at(start + (isTable ? 2 : 3)));
    }
    if (std::ranges::any_of(places, [](QPointF place) { return std::max(place.x(), place.y()) > 2; })) {
        for (auto& place : places)
            place = {place.x() / picture.width(), place.y() / picture.height()};
    }
    return pointsAt(places, asProbabilities(scores), threshold);
}

/// PoseNet's offsets, in pixels, are all the ys and then all the xs, from a grid whose corners are the picture's.
Detections peaksOf(const Planes& maps, const std::optional<Planes>& offsets, QSize picture, double threshold)
{
    const auto values = asProbabilities(maps.data().toDoubles());
    const auto cells = maps.rows() * maps.columns();
    std::vector<QPointF> places;
    std::vector<double> scores;
    for (std::int64_t plane = 0; plane < maps.count(); ++plane) {
        const auto valueAt = [&](std::int64_t cell) {
            return values[maps.position(plane, cell / maps.columns(), cell % maps.columns())];
        };
        std::int64_t peak = 0;
        for (std::int64_t cell = 1; cell < cells; ++cell)
            peak = valueAt(cell) > valueAt(peak) ? cell : peak;
        const auto [row, column] = std::div(peak, maps.columns());
        const auto along = [&](std::int64_t index, std::int64_t count, std::int64_t offsetPlane, int pixels) {
            const auto [at, all] = std::pair(static_cast<double>(index), static_cast<double>(count));
            if (!offsets)
                return (at + 0.5) / all;
            const auto offset =
                offsets->data().at(offsets->position(offsetPlane, peak / maps.columns(), peak % maps.columns()));
            return (at * (pixels - 1) / (all - 1) + offset) / pixels;
        };
        places.emplace_back(along(column, maps.columns(), maps.count() + plane, picture.width()),
            along(row, maps.rows(), plane, picture.height()));
        scores.push_back(valueAt(peak));
    }
    return pointsAt(places, scores, threshold);
}

/// One map holds classes, or the chance of being the thing. Of several, the best counts, and the first is the ground.
Detections maskOf(const Planes& maps, double threshold)
{
    const bool isChance = maps.count() == 1 && isFloating(maps.data().dtype());
    const auto values = isChance ? asProbabilities(maps.data().toDoubles()) : maps.data().toDoubles();
    Detections found{.mask = Data(DType::Int32, {maps.rows(), maps.columns()})};
    const auto cells = found.mask.writableValues<std::int32_t>();
    for (std::int64_t cell = 0; cell < std::ssize(cells); ++cell) {
        const auto valueAt = [&](std::int64_t plane) {
            return values[maps.position(plane, cell / maps.columns(), cell % maps.columns())];
        };
        std::int32_t best = 0;
        for (std::int32_t plane = 1; plane < maps.count(); ++plane)
            best = valueAt(plane) > valueAt(best) ? plane : best;
        if (maps.count() == 1)
            best = isChance ? (valueAt(0) >= threshold ? 1 : 0)
                            : static_cast<std::int32_t>(std::clamp(valueAt(0), 0.0, 1e9));
        cells[cell] = best;
    }
    // Any map makes a mask, so boxes and key points that make sense come first.
    found.credibility = std::ranges::any_of(cells, std::identity()) ? 0.3 : 0;
    return found;
}

/// Ultralytics' metadata says what follows the classes' scores.
Detections yoloBoxesIn(const Model& model, const Data& data, QSize picture, double threshold)
{
    const auto entry = [&](const char* key) { return model.metadata.contains(key) ? model.metadata.at(key) : ""; };
    // Boxes that are turned would be drawn in the wrong place.
    if (entry("task") == "obb")
        return {};
    const auto pointNumbers = entry("task") != "pose" ? 0 : entry("kpt_shape").ends_with("2]") ? 2 : 3;
    const auto classes = std::ssize(labelsOf(model));
    auto found = gridBoxes(data, classes, pointNumbers, picture, threshold);
    const bool areBodies = pointNumbers > 0 && data.shape()[1] == 4 + classes + pointNumbers * bodyPoints;
    for (int first = 0; areBodies && first < std::ssize(found.boxes) * bodyPoints; first += bodyPoints) {
        for (const auto& [from, to] : bonesAmong(bodyPoints))
            found.bones.emplace_back(first + from, first + to);
    }
    return found;
}

} // namespace

std::string Detections::summary() const
{
    if (!boxes.empty())
        return fmt::format("{} {}", boxes.size(), boxes.size() == 1 ? "box" : "boxes");
    if (!points.empty())
        return plural(std::ssize(points), "key point");
    const auto cells = mask.size() > 0 ? mask.values<std::int32_t>() : std::span<const std::int32_t>();
    const auto covered = static_cast<double>(std::ranges::count_if(cells, std::identity()));
    if (covered == 0)
        return "Nothing is sure enough";
    return fmt::format("{:.0f}% of the picture", std::max(100 * covered / static_cast<double>(cells.size()), 1.0));
}

std::vector<OutputDecoding> decodingsOf(
    const Graph& graph, const GraphAxes& axes, const RunRecord& record, QSize picture)
{
    std::vector<OutputDecoding> decodings;
    const auto classifier = classifierOutput(graph, record, 0);
    for (const auto id : graph.outputs) {
        const auto& type = record.values[id].type;
        const auto kind = type && id != classifier ? kindOfOutput(axes.of(id), type->shape, picture) : std::nullopt;
        if (!kind)
            continue;
        auto& decoding = decodings.emplace_back(OutputDecoding{*kind, id, {}, axes.of(id)});
        for (const auto other : graph.outputs) {
            const auto& shape = record.values[other].type ? record.values[other].type->shape : Shape{0};
            const auto rows = essentialShape(type->shape)[0];
            const auto own = essentialShape(shape);
            const bool scores = (*kind == Kind::Boxes || *kind == Kind::AnchoredBoxes)
                && (elementCount(shape) == rows || (own.size() == 2 && own[0] == rows && own[1] != 4 && own[1] > 0));
            const bool offsets = *kind == Kind::HeatMaps && elementCount(shape) == 2 * elementCount(type->shape)
                && shape.size() == type->shape.size() && graph.value(other).name.find("long") == std::string::npos;
            if (other != id && (scores || offsets))
                decoding.companions.push_back(other);
        }
    }
    return decodings;
}

Detections detectionsOf(const Model& model, const OutputDecoding& decoding, const std::map<ValueId, Data>& arrays,
    QSize picture, const DetectionOptions& options)
{
    const auto& data = arrays.at(decoding.value);
    std::vector<Data> companions;
    for (const auto id : decoding.companions)
        companions.push_back(arrays.at(id));
    const bool isYFirst = model.format != nullptr && model.format->givesRowsFirst;
    if (decoding.kind == Kind::Boxes)
        return cornerBoxes(data, companions, picture, options.threshold, isYFirst != options.swapsAxes);
    if (decoding.kind == Kind::GridBoxes)
        return yoloBoxesIn(model, data, picture, options.threshold);
    if (decoding.kind == Kind::AnchoredBoxes)
        return anchoredBoxes(data, companions, picture, options.threshold);
    if (decoding.kind == Kind::KeyPoints)
        return keyPointsIn(data, picture, options.threshold, isYFirst, options.swapsAxes);
    const auto axes = *mapAxesOf(decoding.axes, data.shape(), picture);
    if (decoding.kind == Kind::Mask)
        return maskOf({data, axes}, options.threshold);
    const auto offsets = std::ranges::find_if(companions, [&](const Data& each) {
        return each.shape()[axes.rows] == data.shape()[axes.rows]
            && each.shape()[axes.series] == 2 * data.shape()[axes.series];
    });
    return peaksOf({data, axes}, offsets == companions.end() ? std::nullopt : std::optional<Planes>({*offsets, axes}),
        picture, options.threshold);
}

} // namespace tensorscope
