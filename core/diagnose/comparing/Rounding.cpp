#include "core/diagnose/comparing/Rounding.h"

#include "core/debug/Placement.h"
#include "core/inspect/Quantisation.h"
#include "core/operators/Meanings.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Packed.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace tensorscope::comparing {
namespace {

/// A shadow moves by a whole step, and rounding by this share of one, in the root mean square: 1/√12.
constexpr double roundingPerStep = 0.2887;
/// Arithmetic on sizes has at most so many numbers.
constexpr std::int64_t longestSizes = 8;

bool isFloatData(const Tensor& x)
{
    return x && !x.container() && isFloating(x.dtype());
}

bool holdsSteps(const Tensor& x)
{
    return x && isInteger(x.dtype()) && sizeOf(x.dtype()) <= 2 && x.size() > 1;
}

bool roundsToIntegers(const Traits& traits)
{
    return traits.quantises || !traits.quantised.empty();
}

/// Whether its results are smooth in its floating inputs, and not merely those again.
bool doesArithmetic(const Traits& traits, const std::vector<Tensor>& results)
{
    const bool onlyMoves = traits.kind != OpKind::Cast
        && (traits.passesValues() || traits.movesAxes() || traits.placesValues
            || traits.isAnyOf({OpKind::Detach, OpKind::Concatenation, OpKind::Lookup, OpKind::ShapeQuery}));
    return !onlyMoves && (traits.withoutGradient.empty() || traits.detaches)
        && std::ranges::any_of(results, isFloatData);
}

} // namespace

Noise noiseOf(const Rounded& result, const std::optional<Encoding>& encoding, const Data& real, double floor)
{
    Noise noise;
    for (const auto& shadow : result.shadows) {
        const auto gap = shadow ? discrepancyOf(realValuesOf(shadow, encoding).toData(), real, floor) : Discrepancy();
        if (std::isfinite(gap.distance)) {
            noise.length = std::hypot(noise.length, gap.distance * roundingPerStep / std::sqrt(result.shadows.size()));
            noise.largest = std::max(noise.largest, gap.maxAbsolute * roundingPerStep);
        }
    }
    if (encoding)
        noise.length = std::hypot(noise.length, encoding->scale * roundingPerStep * std::sqrt(real.size()));
    return noise;
}

double stepOf(DType dtype)
{
    switch (dtype) {
    case DType::BFloat16:
        return 0x1p-7;
    case DType::Float16:
        return 0x1p-10;
    case DType::Float32:
        return 0x1p-19;
    default:
        return isFloating(dtype) ? 0x1p-44 : 0;
    }
}

bool isQuantised(const Graph& graph)
{
    return anyLayerIn(graph, roundsToIntegers) || std::ranges::any_of(graph.values, [](const Value& value) {
        return value.constant && value.constant->isQuantised();
    });
}

std::optional<Encoding> encodingOf(const Graph& graph, ValueId value, const Tensor& tensor)
{
    const bool mayBe = tensor && !tensor.container() && isInteger(tensor.dtype()) && sizeOf(tensor.dtype()) <= 2;
    const auto found = mayBe ? findQuantisation(graph, value) : std::nullopt;
    const auto numberOf = [&](ValueId id) -> std::optional<double> {
        if (id == noValue)
            return 0;
        const auto& constant = graph.value(id).constant;
        return constant && elementCount(constant->shape) == 1 ? std::optional(constant->load().at(0)) : std::nullopt;
    };
    if (found && !found->statedScales.empty()) {
        const bool isOne = found->statedScales.size() == 1 && std::isnormal(found->statedScales[0]);
        return isOne ? std::optional(Encoding{found->statedScales[0], static_cast<double>(found->statedZeroPoints[0])})
                     : std::nullopt;
    }
    const auto scale = found ? numberOf(found->scale) : std::nullopt;
    const auto zero = found ? numberOf(found->zeroPoint) : std::nullopt;
    return scale && zero && std::isnormal(*scale) ? std::optional(Encoding{*scale, *zero}) : std::nullopt;
}

std::vector<bool> findVarying(const Graph& graph, const Feeds& feeds)
{
    std::vector<bool> varying(graph.values.size());
    for (const auto& entry : feeds)
        varying[entry.first] = true;
    for (const auto& layer : graph.layers) {
        const bool follows = std::ranges::any_of(layer.reads(), [&](ValueId id) { return bool(varying[id]); })
            && traitsOf(layer).kind != OpKind::ShapeQuery;
        for (const auto id : layer.writes())
            varying[id] = varying[id] || follows;
    }
    return varying;
}

RoundingModel::RoundingModel(Program& program, std::vector<bool> varying, Options options)
    : Evaluation(program.backend()), m_program(program), m_varying(std::move(varying)), m_options(std::move(options))
{
}

Tensor RoundingModel::load(const Value& value)
{
    auto& tensor = m_bodyConstants[value.constant->load.identity()];
    tensor = tensor ? tensor : Evaluation::load(value);
    return tensor;
}

std::vector<Tensor> RoundingModel::compute(const Graph& graph, const Layer& layer, std::vector<Tensor> inputs)
{
    // With another model's tensors, a loop may never end.
    if (++m_bodyLayers > 100 * mostBodyRuns || (m_options.isCancelled && m_options.isCancelled()))
        fail("it was stopped");
    // What a subgraph quantises does not show in the types of its layer's inputs.
    if (m_makesShadow && &graph != &m_program.graph()) {
        const auto traits = traitsOf(layer);
        for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
            if (inputs[slot] && std::ranges::count(traits.hostInputs, slot) == 0)
                inputs[slot] = movedByQuantising(layer, traits, slot, inputs[slot]);
        }
    }
    return Evaluation::compute(graph, layer, std::move(inputs));
}

std::pair<std::vector<Tensor>, double> RoundingModel::computed(
    LayerId id, const std::vector<Tensor>& inputs, const Layer* changed)
{
    const auto& layer = changed != nullptr ? *changed : m_program.graph().layer(id);
    if (m_program.operatorOf(id) == nullptr)
        throw Unsupported("the operator is not supported");
    m_bodyLayers = 0;
    if (changed != nullptr || !layer.bodyNames().empty())
        return {compute(m_program.graph(), layer, inputs), 1};
    auto [results, record] =
        computeLayer(m_program, id, inputs, {.opensInterval = false, .isCancelled = m_options.isCancelled});
    const auto cells = results.empty() || !results[0] ? 1 : std::max<std::int64_t>(results[0].size(), 1);
    return {std::move(results), static_cast<double>(record.flops) / static_cast<double>(2 * cells)};
}

Tensor RoundingModel::signsLike(const Tensor& x, double centre, double amount)
{
    Data signs(DType::Int8, x.shape());
    std::mt19937_64 random(++m_draws);
    std::uint64_t bits = 0;
    for (std::size_t cell = 0; auto& sign : signs.writableValues<std::int8_t>()) {
        bits = cell++ % 64 == 0 ? random() : bits >> 1U;
        sign = static_cast<std::int8_t>(static_cast<int>(bits & 1U) * 2 - 1);
    }
    const auto dtype = x.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
    return cast(Tensor::from(signs, x.backend()), dtype) * amount + centre;
}

Tensor RoundingModel::movedByQuantising(const Layer& layer, const Traits& traits, std::size_t slot, const Tensor& x)
{
    if (holdsSteps(x)) {
        if (m_options.isSameModel || !roundsToIntegers(traits) || traits.keepsScale)
            return x;
        // Several weights are packed in each of these bytes.
        if (const auto bits = attributeIn<std::int64_t>(layer.attributes, "bits").value_or(4);
            traits.quantised.empty() && slot == 1)
            return binary(BinaryOp::Xor, x, full({}, bits == 2 ? 0x55 : bits == 4 ? 0x11 : 1, x.dtype(), x.backend()));
        if (slot > 0 && std::ranges::count(traits.quantised, static_cast<int>(slot), &QuantisedSlot::slot) == 0)
            return x;
        // At an end of the range lie a ReLU's zeros, which are exact.
        const auto isAtEnd = binary(BinaryOp::Or, equal(x, -HUGE_VAL), equal(x, HUGE_VAL));
        return where(isAtEnd, x, cast(cast(x, DType::Float32) + signsLike(x, 0, 1), x.dtype()));
    }
    if (isFloatData(x) && slot == 0 && traits.quantises && !traits.quantised.empty() && !m_options.isSameModel) {
        // It rounds its input to 8 bits by itself.
        const auto found = x.backend().statistics({&x, 1}).front();
        return cast(
            x + signsLike(x, 0, (std::max(found.maximum, 0.0) - std::min(found.minimum, 0.0)) / 255), x.dtype());
    }
    return x;
}

Tensor RoundingModel::moved(const Layer& layer, const Traits& traits, std::size_t slot, const Tensor& x, double terms)
{
    const auto id = slot < layer.inputs.size() ? layer.inputs[slot] : layer.captures[slot - layer.inputs.size()];
    const bool isWeight = m_program.graph().value(id).constant.has_value();
    if (holdsSteps(x))
        return movedByQuantising(layer, traits, slot, x);
    if (const auto* packed = x.buffer()->packed(); packed != nullptr && isWeight && !m_options.isSameModel) {
        if (!tensorscope::isQuantised(packed->type))
            return x * signsLike(x, 1, stepOf(packed->type == BlockType::F16 ? DType::Float16 : DType::BFloat16));
        const auto steps = Tensor::from(stepsOfGroups(packed->type, packed->rows.toData()), x.backend());
        const auto groups = reshape(x, {x.size(0), -1, groupValues});
        return reshape(multiplyAdd(signsLike(groups, 0, 1), unsqueeze(steps, {2}), groups), x.shape());
    }
    // A few numbers that no input goes into are taken for sizes, unless they were rounded to be stored.
    const bool isStoredInHalf = isWeight && traits.kind == OpKind::Cast && sizeOf(x.dtype()) == 2;
    if (!isFloatData(x) || (!m_varying[id] && x.size() <= longestSizes && !isStoredInHalf)
        || (slot > 0 && traits.takesSettings))
        return x;
    if (auto rounded = movedByQuantising(layer, traits, slot, x); rounded.buffer() != x.buffer())
        return rounded;
    const auto step = std::max(stepOf(x.dtype()), m_options.leastStep);
    const bool isFine = step <= stepOf(DType::Float32);
    if (isWeight && isFine)
        return x;
    // The coarser types are summed in float32.
    const auto amount = isFine ? step * std::sqrt(std::clamp(terms / 64, 1.0, 256.0)) : step;
    return where(less(x, mildlyMaskedBelow), x, cast(x * signsLike(x, 1, amount), x.dtype()));
}

std::vector<Rounded> RoundingModel::resultsOf(LayerId id, const std::vector<Rounded>& inputs, const Layer* changed)
{
    const auto& layer = changed != nullptr ? *changed : m_program.graph().layer(id);
    const auto traits = traitsOf(layer);
    std::vector<Tensor> given(inputs.size());
    std::ranges::transform(inputs, given.begin(), &Rounded::tensor);
    m_makesShadow = false;
    const auto [plain, terms] = computed(id, given, changed);
    m_makesShadow = true;
    std::vector<Rounded> results(std::max(plain.size(), layer.outputs.size()));
    for (std::size_t i = 0; i < plain.size(); ++i)
        results[i].tensor = plain[i];
    const bool rounds = doesArithmetic(traits, plain);
    for (std::size_t side = 0; side < Rounded().shadows.size() && traits.kind != OpKind::ShapeQuery; ++side) {
        try {
            bool hasMoved = false;
            for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
                const auto& [tensor, shadows] = inputs[slot];
                given[slot] = tensor;
                if (!tensor || std::ranges::count(traits.hostInputs, slot) > 0)
                    continue;
                given[slot] = shadows[side] ? shadows[side] : tensor;
                if (rounds || holdsSteps(tensor) || isPacked(tensor))
                    given[slot] = moved(layer, traits, slot, given[slot], terms);
                hasMoved = hasMoved || given[slot].buffer() != tensor.buffer();
            }
            const auto others = hasMoved ? computed(id, given, changed).first : std::vector<Tensor>();
            for (std::size_t i = 0; i < std::min(others.size(), plain.size()); ++i) {
                if (others[i] && plain[i] && others[i].shape() == plain[i].shape())
                    results[i].shadows[side] = others[i];
            }
        } catch (const OutOfMemory&) {
            throw;
        } catch (const Error&) {
            // A value that has moved may be out of an operator's range, and then explains nothing.
            continue;
        }
    }
    return results;
}

} // namespace tensorscope::comparing
