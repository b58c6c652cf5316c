#include "core/operators/onnx/Boxes.h"
#include "core/operators/tflite/Families.h"

#include <algorithm>
#include <cmath>
#include <numeric>

// Which boxes are kept depends on the values, so these work on the host.
namespace tensorscope::tflite {
namespace {

using Corners = std::array<float, 4>;

struct Detection {
    std::int64_t box;
    std::int64_t label;
    float score;
};

void sortByScore(std::vector<Detection>& detections)
{
    std::ranges::stable_sort(detections, std::greater(), &Detection::score);
}

/// From offsets to the anchors' centres and sizes, as top, left, bottom and right.
std::vector<Corners> decodedBoxes(const Call& call)
{
    const auto offsets = realInput(call, 0).toData();
    const auto anchors = realInput(call, 2).toData();
    const auto width = offsets.shape()[2];
    const std::array centreScales{call.required<double>("y_scale"), call.required<double>("x_scale")};
    const std::array sizeScales{call.required<double>("h_scale"), call.required<double>("w_scale")};
    std::vector<Corners> boxes(static_cast<std::size_t>(offsets.shape()[1]));
    for (std::int64_t box = 0; box < std::ssize(boxes); ++box) {
        for (const auto axis : {0, 1}) {
            const auto size = anchors.at(4 * box + 2 + axis);
            const auto centre = static_cast<float>(
                offsets.at(width * box + axis) / centreScales[axis] * size + anchors.at(4 * box + axis));
            const auto half =
                static_cast<float>(0.5 * std::exp(offsets.at(width * box + 2 + axis) / sizeScales[axis]) * size);
            boxes[box][axis] = centre - half;
            boxes[box][axis + 2] = centre + half;
        }
    }
    return boxes;
}

/// The best that no better one overlaps too much.
std::vector<Detection> unsuppressed(
    const Call& call, std::vector<Detection> candidates, const std::vector<Corners>& boxes, std::int64_t most)
{
    const auto least = static_cast<float>(call.required<double>("nms_score_threshold"));
    const auto allowed = static_cast<float>(call.required<double>("nms_iou_threshold"));
    std::erase_if(candidates, [&](const Detection& each) { return !(each.score >= least); });
    sortByScore(candidates);
    std::vector<Detection> kept;
    for (const auto& next : candidates) {
        const auto overlaps = [&](const Detection& other) {
            return onnx::intersectionOverUnion(
                       onnx::detectionBox(boxes[next.box], false), onnx::detectionBox(boxes[other.box], false))
                > allowed;
        };
        if (std::ssize(kept) < most && std::ranges::none_of(kept, overlaps))
            kept.push_back(next);
    }
    return kept;
}

/// `scores` is [boxes, classes]. Each detection takes `perBox` places, of which those without a class have the box -1.
std::vector<Detection> detectionsIn(
    const Call& call, const Data& scores, const std::vector<Corners>& boxes, std::int64_t perBox)
{
    const auto most = call.required<std::int64_t>("max_detections");
    const auto classes = scores.shape()[1];
    const auto scoreOf = [&](std::int64_t box, std::int64_t label) {
        return Detection{box, label, scores.values<float>()[box * classes + label]};
    };
    const auto bestClassesOf = [&](std::int64_t box, std::int64_t count) {
        std::vector<Detection> all;
        for (std::int64_t label = 0; label < classes; ++label)
            all.push_back(scoreOf(box, label));
        if (count == 1)
            return std::vector{*std::ranges::max_element(all, {}, &Detection::score)};
        std::erase_if(all, [](const Detection& each) { return std::isnan(each.score); });
        sortByScore(all);
        all.resize(static_cast<std::size_t>(count), {-1, 0, 0});
        return all;
    };
    std::vector<Detection> found;
    std::vector<Detection> candidates(boxes.size());
    if (!call.attribute("use_regular_nms", false)) {
        for (std::int64_t box = 0; box < std::ssize(boxes); ++box)
            candidates[box] = bestClassesOf(box, 1).front();
        for (const auto& each : unsuppressed(call, candidates, boxes, most))
            std::ranges::copy(bestClassesOf(each.box, perBox), std::back_inserter(found));
        return found;
    }
    for (std::int64_t label = 0; label < classes; ++label) {
        for (std::int64_t box = 0; box < std::ssize(boxes); ++box)
            candidates[box] = scoreOf(box, label);
        std::ranges::copy(unsuppressed(call, candidates, boxes, call.attribute("detections_per_class", 100)),
            std::back_inserter(found));
    }
    sortByScore(found);
    found.resize(std::min(found.size(), static_cast<std::size_t>(most)));
    return found;
}

/// Gives boxes, classes, scores and their count. The places that are left over hold zeros.
Results postProcess(const Call& call)
{
    expectRank(call, 0, 3);
    expectRank(call, 1, 3);
    const auto count = call.input(0).size(1);
    const auto classes = call.required<std::int64_t>("num_classes");
    const auto given = call.input(1).size(2);
    expectShape(call, 0, {1, count, std::max<std::int64_t>(call.input(0).size(2), 4)});
    expectShape(call, 1, {1, count, given});
    expectShape(call, 2, {count, 4});
    const auto perBox = call.required<std::int64_t>("max_classes_per_detection");
    const auto places = elementCount(Shape{call.required<std::int64_t>("max_detections"), perBox});
    if (classes < 1 || classes > given || given > classes + 1 || places < 1)
        fail("it cannot find {} of {} classes in scores of {}", places, classes, shapeText(call.input(1).shape()));
    onnx::expectRoomForTable(call.backend(), {places, 4});

    const auto boxes = decodedBoxes(call);
    // The first score may be the background's.
    const auto scores = narrow(squeeze(realInput(call, 1), {0}), 1, given - classes, classes);
    auto found = detectionsIn(call, scores.toData().converted(DType::Float32), boxes, perBox);
    const auto kept = std::ssize(found) / (call.attribute("use_regular_nms", false) ? 1 : perBox);
    found.resize(static_cast<std::size_t>(places), {-1, 0, 0});
    std::array<std::vector<float>, 3> columns;
    for (const auto& [box, label, score] : found) {
        std::ranges::copy(box < 0 ? Corners() : boxes[box], std::back_inserter(columns[0]));
        columns[1].push_back(static_cast<float>(label));
        columns[2].push_back(score);
    }
    const auto resultOf = [&](const std::vector<float>& values, const Shape& shape) {
        return Tensor::from(Data::of(values, shape), call.backend().host());
    };
    return {resultOf(columns[0], {1, places, 4}), resultOf(columns[1], {1, places}), resultOf(columns[2], {1, places}),
        resultOf({static_cast<float>(kept)}, {1})};
}

} // namespace

void addDetection(Table& table)
{
    table.add("TFLite_Detection_PostProcess", postProcess,
        {.hostInputs = {0, 1, 2}, .mapsFloats = false, .onHost = true}, postProcess);
    for (const auto version : {4, 5}) {
        const auto& entry = table.inTensorFlow(fmt::format("NonMaxSuppressionV{}", version));
        table.add(
            fmt::format("NON_MAX_SUPPRESSION_V{}", version),
            [compute = entry.compute](const Call& call) {
                return computedWith(compute, call, call.inputs(), {{"pad_to_max_output_size", std::int64_t{1}}});
            },
            entry);
    }
}

} // namespace tensorscope::tflite
