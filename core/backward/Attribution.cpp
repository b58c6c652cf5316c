#include "core/backward/Attribution.h"

#include "core/backward/BackwardRun.h"
#include "core/backward/GradientPass.h"
#include "core/inspect/AttentionMaps.h"
#include "core/inspect/Patches.h"
#include "core/operators/Meanings.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Random.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tensorscope {
namespace {

struct PathPoint {
    double position;
    double weight;
};

/// The Gauss-Legendre rule on 0…1: Newton's method finds the roots of the Legendre polynomial.
std::vector<PathPoint> gaussLegendre(int count)
{
    std::vector<PathPoint> points;
    for (int i = 0; i < count; ++i) {
        auto x = std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5));
        double slope = 1;
        for (int round = 0; round < 8; ++round) {
            double value = x;
            double lower = 1;
            for (int degree = 2; degree <= count; ++degree)
                lower = std::exchange(value, ((2 * degree - 1) * x * value - (degree - 1) * lower) / degree);
            slope = count * (x * value - lower) / (x * x - 1);
            x -= value / slope;
        }
        points.push_back({(1 - x) / 2, 1 / ((1 - x * x) * slope * slope)});
    }
    return points;
}

/// The integer input that a tensor of embeddings was looked up by, or noValue.
ValueId tokensBehind(const Run& run, ValueId value)
{
    const auto& graph = run.program().graph();
    const auto producer = graph.value(value).producer;
    const auto lookup = producer == noLayer ? std::nullopt : lookupOf(graph.layer(producer));
    if (!lookup || !graph.value(lookup->table).constant)
        return noValue;
    auto indices = lookup->indices;
    while (!run.isFed(indices)) {
        const auto maker = graph.value(indices).producer;
        if (maker == noLayer || !traitsOf(graph.layer(maker)).passesValues()
            || graph.layer(maker).outputs[0] != indices)
            return noValue;
        indices = graph.layer(maker).inputs[0];
    }
    return indices;
}

/// The embeddings from the largest table that an input is looked up in, or else the largest floating input.
ValueId usualSubject(Run& run, const BackwardPlan& plan)
{
    const auto& graph = run.program().graph();
    std::pair<std::int64_t, ValueId> embeddings{0, noValue};
    std::pair<std::int64_t, ValueId> input{0, noValue};
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        if (plan.uses[id] > 0 && run.isFed(id))
            input = std::max(input, {run.tensor(id).size(), id});
        else if (plan.uses[id] > 0 && tokensBehind(run, id) != noValue)
            embeddings =
                std::max(embeddings, {run.tensor(lookupOf(graph.layer(graph.value(id).producer))->table).size(), id});
    }
    const bool isPicture = input.second != noValue && run.tensor(input.second).rank() > 2;
    const auto subject = isPicture || embeddings.second == noValue ? input.second : embeddings.second;
    if (subject == noValue)
        fail("the objective depends on no floating input and no embedding; choose a layer to attribute it to");
    return subject;
}

/// The output of the last convolution that has an extent, or of the activation or the sum that follows it; or noValue.
ValueId lastFeatureMap(Run& run, const BackwardPlan& plan, const GraphAxes& axes)
{
    const auto& graph = run.program().graph();
    auto found = noValue;
    for (auto id = plan.layers.rbegin(); id != plan.layers.rend(); ++id) {
        const auto& layer = graph.layer(*id);
        const auto output = layer.outputs.front() == noValue ? Tensor() : run.tensor(layer.outputs.front());
        const bool convolves = traitsOf(layer).kind == OpKind::Convolution && output.rank() > 2
            && output.size() > output.size(0) * output.size(channelAxisOf(axes.of(layer.outputs.front())));
        if (convolves
            || (found != noValue && std::ranges::count(layer.inputs, found) > 0
                && output.shape() == run.tensor(found).shape()))
            found = layer.outputs.front();
    }
    return found;
}

/// The last tensor with places in the picture that still all reach the objective. After a vision transformer's last
/// attention, only its class token may do so.
ValueId usualGradCamSubject(Run& run, const BackwardPlan& plan, const GraphAxes& axes)
{
    const auto& graph = run.program().graph();
    const auto features = lastFeatureMap(run, plan, axes);
    const auto rankOf = [&](ValueId id) { return axes.of(id).size(); };
    auto later = plan.layers;
    std::erase_if(later, [&](LayerId id) { return features != noValue && id <= graph.value(features).producer; });
    const auto attention = std::ranges::find_if(later, [&](LayerId id) { return attends(graph, id); });
    if (attention != later.end()) {
        if (const auto tokens = tokensAttendedBy(graph, axes, *attention); tokens != noValue)
            return tokens;
    }
    // Without attention over all patches, their last features are pooled, as in a Swin transformer or an MLP-Mixer.
    const auto mixes = [&](LayerId id) {
        return traitsOf(graph.layer(id)).kind == OpKind::MatrixProduct && rankOf(graph.layer(id).outputs.front()) > 2;
    };
    const auto lastProduct = std::ranges::find_if(later, mixes);
    for (const auto id :
        lastProduct == later.end() ? std::span<LayerId>() : std::span(later.begin(), lastProduct + 1)) {
        const auto output = graph.layer(id).outputs.front();
        const auto grid = patchGridOf(axes.of(output));
        if (grid ? grid->tokens == grid->rows * grid->columns
                 : rankOf(output) == 4 && pictureRowsOf(axes.of(output)) >= 0)
            return output;
    }
    // A transformer's only convolution embeds its patches, and has seen nothing of the picture as a whole.
    const auto convolves = [&](LayerId id) { return traitsOf(graph.layer(id)).kind == OpKind::Convolution; };
    if (attention != later.end() && rankOf(features) == 4 && std::ranges::count_if(plan.layers, convolves) == 1) {
        fail("Grad-CAM cannot tell which tokens of {} are the picture's patches; choose a layer",
            graph.layer(*attention).name);
    }
    if (features == noValue)
        fail("Grad-CAM needs a feature map, and the objective depends on no convolution; choose a layer");
    return features;
}

/// The gradient and the value of the objective when one tensor is replaced.
class Probe {
public:
    Probe(std::shared_ptr<Program> program, Feeds feeds, const AttributionRequest& request, ValueId subject)
        : m_program(std::move(program)), m_feeds(std::move(feeds)), m_request(request), m_subject(subject),
          m_pass(m_program, request.objective, {subject})
    {
    }

    Tensor gradientAt(const Tensor& x, double shareDone) const
    {
        if (m_request.proceeds && !m_request.proceeds(shareDone))
            fail("the attribution was cancelled");
        return cast(m_pass.run(feedsWith(x)).gradients.front(), promote(x.dtype(), DType::Float32));
    }
    double valueAt(const Tensor& x) const
    {
        Run run(m_program, feedsWith(x), {.keepAll = true});
        run.advance();
        return m_request.objective.valueIn(run);
    }

private:
    Feeds feedsWith(const Tensor& x) const
    {
        auto feeds = m_feeds;
        feeds[m_subject] = x;
        return feeds;
    }

    std::shared_ptr<Program> m_program;
    Feeds m_feeds;
    const AttributionRequest& m_request;
    ValueId m_subject;
    mutable GradientPass m_pass;
};

Tensor smoothGrad(const Probe& probe, const Tensor& x, const AttributionRequest& request, Attribution& result)
{
    result.samples = request.samples > 0 ? request.samples : 32;
    const auto range = x.backend().statistics({&x, 1}).front();
    Random random(request.seed);
    auto total = full({}, 0, DType::Float32, x.backend());
    for (int sample = 0; sample < result.samples; ++sample) {
        const auto noise = Tensor::from(random.normals(x.shape(), x.dtype()), x.backend());
        const auto noisy = multiplyAdd(noise, request.noise * (range.maximum - range.minimum), x);
        total = total + abs(probe.gradientAt(noisy, static_cast<double>(sample) / result.samples));
    }
    return total / result.samples;
}

Tensor integratedGradients(const Probe& probe, const Tensor& x, const AttributionRequest& request, Attribution& result)
{
    constexpr int mostPoints = 800;
    result.change = probe.valueAt(x) - probe.valueAt(contiguous(fullLike(x, 0)));
    for (result.samples = request.samples > 0 ? request.samples : 50;; result.samples *= 2) {
        auto average = full({}, 0, DType::Float32, x.backend());
        double done = 0;
        for (const auto& [position, weight] : gaussLegendre(result.samples))
            average = multiplyAdd(probe.gradientAt(x * position, done++ / result.samples), weight, average);
        auto shares = average * x;
        result.total = sum(shares, allAxes(shares)).toData().at(0);
        if (request.samples > 0 || result.samples >= mostPoints
            || !(std::abs(result.total - result.change) > 0.01 * std::abs(result.change)))
            return shares;
    }
}

Tensor gradCam(const Probe& probe, const Tensor& x, const Axes& channels, const std::optional<PatchGrid>& grid)
{
    if (x.rank() < 3 || channels.size() != 1)
        fail("Grad-CAM needs a batch, channels and positions, but the tensor is {}", shapeText(x.shape()));
    const auto gradient = probe.gradientAt(x, 0);
    if (!grid) {
        auto positions = allAxes(x);
        std::erase_if(positions, [&](auto axis) { return axis == 0 || axis == channels[0]; });
        return relu(sum(mean(gradient, positions, true) * x, channels, true));
    }
    const auto count = grid->rows * grid->columns;
    const auto patchesOf = [&](const Tensor& all) { return narrow(all, grid->tokenAxis, grid->first, count); };
    Shape before(x.rank());
    Shape after(x.rank());
    before[grid->tokenAxis] = grid->first;
    after[grid->tokenAxis] = grid->tokens - grid->first - count;
    return pad(
        relu(sum(mean(patchesOf(gradient), {grid->tokenAxis}, true) * patchesOf(x), channels, true)), before, after);
}

} // namespace

Attribution attribute(const std::shared_ptr<Program>& program, const Feeds& feeds, const AttributionRequest& request)
{
    using enum AttributionMethod;
    Run run(program, feeds, {.keepAll = true});
    run.advance();
    const auto plan = BackwardRun(run, request.objective).plan();
    const GraphAxes known(program->graph(), run.recordSoFar());
    Attribution result{request.value};
    if (result.value == noValue)
        result.value = request.method == GradCam ? usualGradCamSubject(run, plan, known) : usualSubject(run, plan);
    const auto x = run.tensor(result.value);
    const auto& name = program->graph().value(result.value).name;
    if (x && !isFloating(x.dtype()))
        fail("{} has no gradient, as it is {}; choose the layer that embeds it", name, nameOf(x.dtype()));
    if (!x || x.size() == 0 || plan.uses[result.value] == 0)
        fail("{} does not depend on {}", request.objective.text, name);
    result.tokens = tokensBehind(run, result.value);

    const auto axes = fitted(known.of(result.value), x.shape());
    const auto grid = patchGridOf(axes);
    const auto rows = x.rank() == 4 || request.hasPicture ? pictureRowsOf(axes) : -1;
    result.liesOverPicture = grid || rows >= 0;
    auto channels = x.rank() < 3 ? Axes() : Axes{grid ? grid->channelAxis : channelAxisOf(axes)};
    if (rows >= 0) {
        channels = allAxes(x);
        std::erase_if(
            channels, [&](auto axis) { return axis == rows || axis == rows + 1 || (axis == 0 && x.rank() > 3); });
    }
    const Probe probe(program, feeds, request, result.value);
    const auto values = request.method == Saliency ? abs(probe.gradientAt(x, 0))
        : request.method == SmoothGrad             ? smoothGrad(probe, x, request, result)
        : request.method == Integrated             ? integratedGradients(probe, x, request, result)
                                                   : gradCam(probe, x, channels, grid);

    // Shares add up. Magnitudes are taken together by their greatest in a pixel, and by their length in a token.
    const bool ofTokens = result.tokens != noValue;
    const auto merged = request.method == Integrated ? sum(values, channels)
        : ofTokens                                   ? sqrt(sum(values * values, channels))
                                                     : reduce(ReduceOp::Maximum, values, channels);
    result.values = (ofTokens ? merged : values).toData();
    const auto batchAxis = grid && grid->tokenAxis == 0 ? 1 : 0;
    const auto first = rows >= 0 && merged.rank() == 2 ? merged
        : merged.rank() > 1                            ? squeeze(narrow(merged, batchAxis, 0, 1), {batchAxis})
                                                       : reshape(merged, {-1});
    result.map = cast(first, DType::Float32).toData();
    if (grid)
        result.map = grid->laidOut(result.map);
    return result;
}

} // namespace tensorscope
