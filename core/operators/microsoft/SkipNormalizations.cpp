#include "core/operators/microsoft/Families.h"
#include "core/operators/onnx/Quantised.h"

namespace tensorscope::microsoft {
namespace {

constexpr double usualEpsilon = 1e-12;

Tensor inverseDeviation(const Tensor& deviations, const Axes& axes, double epsilon)
{
    return reciprocal(sqrt(mean(deviations * deviations, axes, true) + epsilon));
}

/// The simplified form takes no mean off, and has no shift among its inputs.
Results skipNormalization(const Call& call, bool centred)
{
    const auto x = onnx::widened(call.input(0));
    const auto epsilon = call.attribute("epsilon", usualEpsilon);
    const auto total = plusInput(x + broadcastTo(call.input(1), x.shape()), call, centred ? 4 : 3);
    const auto scaled = normalize(total, -1, epsilon, centred) * broadcastTo(call.input(2), x.shape());
    Results results(4);
    results[0] = cast(centred ? plusInput(scaled, call, 3) : scaled, call.input(0).dtype());
    if (call.wantsOutput(1) || call.wantsOutput(2)) {
        const auto centre = mean(total, {-1}, true);
        results[1] = centred ? centre : fullLike(centre, 0);
        results[2] = inverseDeviation(total - results[1], {-1}, epsilon);
    }
    if (call.wantsOutput(3))
        results[3] = cast(total, call.input(0).dtype());
    return results;
}

Results simplifiedLayerNormalization(const Call& call)
{
    const auto& x = call.input(0);
    auto results = standard(call, "RMSNormalization", {x, call.input(1)}, call.layer().attributes, 23);
    if (call.wantsOutput(1)) {
        const auto axes = onnx::sizesBetween(allAxes(x), resolveAxis(call.attribute("axis", -1), x.rank()), x.rank());
        results.push_back(inverseDeviation(onnx::widened(x), axes, call.attribute("epsilon", 1e-5)));
    }
    return results;
}

/// The quantised form has no positions, but a scale and a zero point for each of inputs 2 to 6.
Results embedNormalization(const Call& call, bool isQuantised)
{
    const auto real = [&](std::size_t input, const Tensor& stored) {
        constexpr std::size_t toScale = 6;
        constexpr std::size_t toZeroPoint = 11;
        return isQuantised ? onnx::dequantised(stored, onnx::requiredScalar(call, input + toScale),
                                 onnx::scalarInput(call, input + toZeroPoint))
                           : onnx::widened(stored);
    };
    const auto& ids = call.input(0);
    if (ids.rank() != 2)
        fail("the token numbers must be batch × sequence, but are {}", shapeText(ids.shape()));
    const auto rows = [&](std::size_t table, const Tensor& indices) {
        if (call.input(table).rank() != 2)
            fail("input {} must be a table of embeddings, but is {}", table, shapeText(call.input(table).shape()));
        return real(table, take(call.input(table), broadcastTo(indices, ids.shape()), 0));
    };
    const auto positions =
        !isQuantised && call.hasInput(8) ? call.input(8) : arange(ids.size(1), DType::Int32, call.backend());
    auto total = rows(2, ids) + rows(3, positions);
    if (call.hasInput(1))
        total = total + rows(4, call.input(1));
    const auto normalised = normalize(total, -1, call.attribute("epsilon", usualEpsilon));
    const auto lengths = call.hasInput(7) ? sum(cast(equal(call.input(7), 1), DType::Int32), {1})
                                          : full({ids.size(0)}, 0, DType::Int32, call.backend());
    const auto dtype = isQuantised ? total.dtype() : call.input(2).dtype();
    return {cast(multiplyAdd(normalised, real(5, call.input(5)), real(6, call.input(6))), dtype), lengths,
        cast(total, dtype)};
}

} // namespace

void addSkipNormalizations(Table& table)
{
    table.add("EmbedLayerNormalization", [](const Call& call) { return embedNormalization(call, false); },
        {.kind = OpKind::Normalisation});
    table.add("QEmbedLayerNormalization", [](const Call& call) { return embedNormalization(call, true); },
        {.kind = OpKind::Normalisation, .quantised = {{2, 8, 13}, {3, 9, 14}, {4, 10, 15}, {5, 11, 16}, {6, 12, 17}}});
    table.add("SkipLayerNormalization", [](const Call& call) { return skipNormalization(call, true); },
        {.kind = OpKind::Normalisation});
    table.add("SkipSimplifiedLayerNormalization", [](const Call& call) { return skipNormalization(call, false); },
        {.kind = OpKind::Normalisation});
    // ONNX Runtime puts this one in the standard domain.
    Table(table.registry(), "onnx")
        .add("SimplifiedLayerNormalization", simplifiedLayerNormalization, {.kind = OpKind::Normalisation});
}

} // namespace tensorscope::microsoft
