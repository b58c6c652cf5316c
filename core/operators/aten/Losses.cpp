#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <numbers>

namespace tensorscope::aten {
namespace {

enum class Reduction : std::uint8_t { None, Mean, Sum };

Reduction reductionOf(const Arguments& a)
{
    const auto number = a.integer("reduction", 1);
    if (number < 0 || number > 2)
        fail("there is no reduction {}", number);
    return static_cast<Reduction>(number);
}

Tensor reducedLoss(const Arguments& a, const Tensor& losses)
{
    const auto how = reductionOf(a);
    return how == Reduction::None
        ? losses
        : reduce(how == Reduction::Mean ? ReduceOp::Mean : ReduceOp::Sum, losses, allAxes(losses));
}

Tensor errorOf(const Arguments& a)
{
    return a.self() - a.tensor("target");
}

Tensor weightedIfAsked(const Arguments& a, const Tensor& losses)
{
    return a.has("weight") ? losses * a.tensor("weight") : losses;
}

/// Half the square up to a limit, and from there on a straight line.
Tensor huber(const Tensor& error, double limit)
{
    const auto size = abs(error);
    const auto isSmall = less(size, limit);
    const auto small = where(isSmall, error, 0);
    return where(isSmall, small * small / 2, (size - limit / 2) * limit);
}

Tensor smoothAbsolute(const Arguments& a)
{
    const auto beta = a.number("beta", 1);
    return beta == 0 ? abs(errorOf(a)) : huber(errorOf(a), beta) / beta;
}

/// The logarithms end at −100, and the slope is bounded too.
Tensor binaryCrossEntropy(const Arguments& a)
{
    const auto [x, t] = std::pair(a.self().detached(), a.tensor("target").detached());
    const auto value = (t - 1) * maximum(logOfOnePlus(-x), -100) - t * maximum(log(x), -100);
    return weightedIfAsked(
        a, withRule(value, {a.self(), a.tensor("target")}, [](auto in, auto slot, const Tensor&, const Tensor& g) {
            const auto& p = in[0];
            return slot == 0 ? g * (p - in[1]) / maximum((1 - p) * p, 1e-12) : g * log((1 - p) / p);
        }));
}

Tensor crossEntropyOfLogit(const Arguments& a)
{
    const auto [x, t] = std::pair(a.self(), a.tensor("target"));
    auto ifTrue = unary(UnaryOp::Softplus, -x);
    if (a.has("pos_weight"))
        ifTrue = ifTrue * multiplyAdd(a.tensor("pos_weight") - 1, t, 1);
    return weightedIfAsked(a, multiplyAdd(1 - t, x, ifTrue));
}

Tensor divergence(const Arguments& a)
{
    const auto t = a.tensor("target");
    return a.flag("log_target") ? exp(t) * (t - a.self()) : timesLog(t, t) - t * a.self();
}

Tensor poisson(const Arguments& a)
{
    const auto [x, t] = std::pair(a.self(), cast(a.tensor("target"), a.self().dtype()));
    auto loss = a.flag("log_input") ? exp(x) - t * x : x - t * log(x + a.number("eps"));
    if (!a.flag("full"))
        return loss;
    return loss + where(lessEqual(t, 1), 0, t * log(t) - t + log(t * (2 * std::numbers::pi)) / 2);
}

Tensor hinge(const Arguments& a)
{
    const auto [x, t] = std::pair(a.self(), a.tensor("target"));
    return where(equal(t, 1), 0, atLeast(a.number("margin", 1) - x, 0)) + where(equal(t, -1), 0, x);
}

Tensor cosineHinge(const Arguments& a)
{
    const auto [x, y, t] = std::array{a.tensor("input1"), a.tensor("input2"), a.tensor("target")};
    const auto cosine = sum(x * y, {-1}) / sqrt((sum(x * x, {-1}) + 1e-12) * (sum(y * y, {-1}) + 1e-12));
    return where(equal(t, 1), 1 - cosine, 0) + where(equal(t, -1), atLeast(cosine - a.number("margin", 0), 0), 0);
}

Tensor ranking(const Arguments& a)
{
    return atLeast(a.tensor("target") * (a.tensor("input2") - a.tensor("input1")) + a.number("margin", 0), 0);
}

Tensor triplet(const Arguments& a)
{
    const auto between = [&](std::string_view first, std::string_view second) {
        return distanceBetween(a.tensor(first), a.tensor(second), a.number("p", 2), a.number("eps", 1e-6));
    };
    auto apart = between("anchor", "negative");
    if (a.flag("swap"))
        apart = minimum(apart, between("positive", "negative"));
    return atLeast(between("anchor", "positive") - apart + a.number("margin", 1), 0);
}

Tensor asRows(const Tensor& x)
{
    return batched(withAnAxis(x), 2);
}

Tensor marginOfClass(const Arguments& a)
{
    const auto x = asRows(a.self());
    const auto t = countedFromStart(reshape(a.tensor("target"), {x.size(0), 1}), x.size(1));
    auto shortfall = relu(x - gather(x, t, 1) + a.number("margin", 1));
    shortfall = a.number("p", 1) == 1 ? shortfall : shortfall * shortfall;
    shortfall = a.has("weight") ? shortfall * take(a.tensor("weight"), t, 0) : shortfall;
    const auto losses = mean(where(equal(positionsAlong(x, 1), t), 0, shortfall), {1});
    return a.tensor("target").rank() == 0 ? reshape(losses, {}) : losses;
}

/// A row's classes are those before its first negative one.
Tensor marginOfClasses(const Arguments& a)
{
    const auto x = asRows(a.self());
    const auto t = asRows(a.tensor("target"));
    const auto counts = equal(scan(ReduceOp::Sum, less(t, 0), 1), 0);
    const auto classes = where(counts, t, 0);
    const auto isOwn = scatter(fullLike(t, 0), classes, cast(counts, t.dtype()), 1, ScatterOp::Add);
    const auto shortfall = relu(unsqueeze(x, {1}) - unsqueeze(gather(x, classes, 1), {2}) + 1);
    const auto losses =
        mean(sum(where(both(unsqueeze(counts, {2}), unsqueeze(negated(isOwn), {1})), shortfall, 0), {1}), {1});
    return a.self().rank() < 2 ? reshape(losses, {}) : losses;
}

std::int64_t classAxisOf(const Tensor& x)
{
    return x.rank() > 1 ? 1 : 0;
}

Tensor byClassWeights(const Arguments& a, const Tensor& x)
{
    return a.has("weight") ? x * alignedAt(a.tensor("weight"), classAxisOf(x), x.rank()) : x;
}

/// The mean is over the weights of the targets that are not ignored.
Tensor negativeLogLikelihood(const Arguments& a, const Tensor& logarithms, double smoothing)
{
    const auto axis = classAxisOf(logarithms);
    const auto classes = logarithms.size(axis);
    const auto given = logarithms.rank() == 1 ? reshape(a.tensor("target"), {}) : a.tensor("target");
    auto expected = logarithms.shape();
    expected.erase(expected.begin() + axis);
    if (given.shape() != expected)
        fail("targets of {} do not fit scores of {}", shapeText(given.shape()), shapeText(logarithms.shape()));
    const auto isIgnored = equal(cast(given, DType::Int64), static_cast<double>(a.integer("ignore_index", -100)));
    const auto targets = countedFromStart(where(isIgnored, 0, given), classes);
    const auto weights =
        a.has("weight") ? take(a.tensor("weight"), targets, 0) : full({}, 1, logarithms.dtype(), a.backend());
    auto scores = squeeze(gather(logarithms, unsqueeze(targets, {axis}), axis), {axis}) * weights;
    if (smoothing != 0)
        scores = scores * (1 - smoothing) + mean(byClassWeights(a, logarithms), {axis}) * smoothing;
    const auto losses = where(isIgnored, 0, -scores);
    if (reductionOf(a) != Reduction::Mean)
        return reducedLoss(a, losses);
    return sum(losses, allAxes(losses)) / sum(where(isIgnored, 0, weights), allAxes(losses));
}

Tensor crossEntropyOfLogits(const Arguments& a)
{
    const auto x = a.self();
    const auto t = a.tensor("target");
    const auto axis = classAxisOf(x);
    const auto logarithms = logSoftmax(x, axis);
    const auto smoothing = a.number("label_smoothing", 0);
    if (!isFloating(t.dtype()))
        return negativeLogLikelihood(a, logarithms, smoothing);
    const auto shares = smoothing == 0 ? t : t * (1 - smoothing) + smoothing / static_cast<double>(x.size(axis));
    return reducedLoss(a, -sum(byClassWeights(a, logarithms * shares), {axis}));
}

} // namespace

void addLosses(Table& table)
{
    using A = const Arguments&;
    const auto add = [&](std::string_view signature, Tensor (*losses)(A), const Traits& traits = {}) {
        table.add(fmt::format("{} reduction)", signature.substr(0, signature.size() - 1)), roundedOnce([losses](A a) {
            expectFloating(a.call().input(0));
            return reducedLoss(a, losses(a));
        }),
            traits);
    };
    add("mse_loss(self target)", [](A a) { return pow(errorOf(a), 2); },
        {.refine = [](const Layer& layer, Traits& traits) {
            traits.formula = numberIn(layer, "reduction", 1) == 1 ? &formulas::meanSquare : &formulas::chainRule;
        }});
    add("l1_loss(self target)", [](A a) { return abs(errorOf(a)); });
    add("smooth_l1_loss(self target beta)", smoothAbsolute);
    add("huber_loss(self target delta)", [](A a) { return huber(errorOf(a), a.number("delta", 1)); });
    add("binary_cross_entropy(self target weight)", binaryCrossEntropy);
    add("binary_cross_entropy_with_logits(self target weight pos_weight)", crossEntropyOfLogit);
    add("kl_div(self target log_target)", divergence);
    add("poisson_nll_loss(self target log_input full eps)", poisson);
    add("soft_margin_loss(self target)", [](A a) { return unary(UnaryOp::Softplus, -a.self() * a.tensor("target")); });
    add("hinge_embedding_loss(self target margin)", hinge);
    add("cosine_embedding_loss(input1 input2 target margin)", cosineHinge);
    add("margin_ranking_loss(input1 input2 target margin)", ranking);
    add("triplet_margin_loss(anchor positive negative margin p eps swap)", triplet);
    add("multi_margin_loss(self target p margin weight)", marginOfClass);
    add("multilabel_margin_loss(self target)", marginOfClasses);
    table.add("nll_loss nll_loss2d nll_loss_nd(self target weight reduction ignore_index)",
        roundedOnce([](A a) { return negativeLogLikelihood(a, a.self(), 0); }), {.absorbsInfinity = true});
    table.add("cross_entropy_loss(self target weight reduction ignore_index label_smoothing)",
        roundedOnce(crossEntropyOfLogits), {.formula = &formulas::softmaxCrossEntropyLoss, .absorbsInfinity = true});
}

} // namespace tensorscope::aten
