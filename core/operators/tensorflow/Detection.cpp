#include "core/operators/onnx/Boxes.h"
#include "core/operators/tensorflow/Families.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

// Non-maximum suppression. How many boxes it keeps depends on the values, so it works on the host.
namespace tensorscope::tensorflow {
namespace {

float overlapOf(std::span<const float> a, std::span<const float> b)
{
    return onnx::intersectionOverUnion(onnx::detectionBox(a, false), onnx::detectionBox(b, false));
}

struct Candidate {
    float score;
    std::int64_t box;
    std::size_t compared = 0; ///< with so many of the kept boxes

    bool operator<(const Candidate& other) const { return std::pair(score, -box) < std::pair(other.score, -other.box); }
};

/// With a sigma, an overlap lowers a box's score, and the box waits for its turn again.
std::vector<Candidate> survivors(const Call& call)
{
    expectRank(call, 1, 1);
    expectShape(call, 0, {call.input(1).size(), 4});
    const auto setting = [&](std::size_t input, float usual) {
        return call.hasInput(input) ? static_cast<float>(numberInput(call, input)) : usual;
    };
    const auto most = integerInput(call, 2);
    const auto allowed = setting(3, 0.5F);
    const auto least = setting(4, -std::numeric_limits<float>::infinity());
    const auto sigma = setting(5, 0);
    // TensorFlow Lite applies the threshold with a sigma too, and to an overlap that equals it.
    const bool alwaysCuts = call.layer().vocabulary == "tflite";
    const auto corners = call.input(0).toData().converted(DType::Float32);
    const auto boxAt = [&](std::int64_t box) { return corners.values<float>().subspan(4 * box, 4); };

    std::priority_queue<Candidate> waiting;
    for (std::int64_t box = 0; const auto score : call.numbers(1)) {
        if (score > least)
            waiting.push({static_cast<float>(score), box});
        ++box;
    }
    std::vector<Candidate> kept;
    while (!waiting.empty() && std::ssize(kept) < most) {
        auto next = waiting.top();
        waiting.pop();
        const auto before = next.score;
        bool isSuppressed = false;
        for (auto other = kept.size(); other-- > next.compared && !isSuppressed;) {
            const auto overlap = overlapOf(boxAt(next.box), boxAt(kept[other].box));
            if (sigma > 0)
                next.score *= std::exp(-0.5F / sigma * overlap * overlap);
            isSuppressed =
                (sigma > 0 ? !(next.score > least) : overlap > allowed) || (alwaysCuts && overlap >= allowed);
        }
        next.compared = kept.size();
        if (!isSuppressed && next.score == before)
            kept.push_back(next);
        else if (!isSuppressed)
            waiting.push(next);
    }
    return kept;
}

/// The boxes' positions, for version 5 their scores, and how many they are.
Results suppressed(const Call& call)
{
    Integers boxes;
    std::vector<float> scores;
    for (const auto& each : survivors(call)) {
        boxes.push_back(each.box);
        scores.push_back(each.score);
    }
    const auto count = std::ssize(boxes);
    Results results = onHost(call, boxes, {count});
    if (call.layer().op.ends_with("V5"))
        results.push_back(Tensor::from(Data::of(scores), call.backend().host()));
    for (auto& list : results) {
        if (call.attribute("pad_to_max_output_size", false))
            list = pad(list, {0}, {std::max(integerInput(call, 2), count) - count});
    }
    results.push_back(onHost(call, {count}, {}));
    return results;
}

} // namespace

void addDetection(Table& table)
{
    for (const auto version : {2, 3, 4, 5})
        table.add(fmt::format("NonMaxSuppressionV{}", version), suppressed,
            {.hostInputs = {0, 1, 2, 3, 4, 5}, .mapsFloats = false, .onHost = true});
}

} // namespace tensorscope::tensorflow
