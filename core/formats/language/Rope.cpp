#include "core/formats/language/Settings.h"

#include <cmath>
#include <numbers>

namespace tensorscope::language {
namespace {

constexpr double wholeTurn = 2 * std::numbers::pi;

double positiveIn(const Json& parameters, const char* key, double usual = 0)
{
    const auto number = memberOr(parameters, key, usual);
    if (!(number > 0) || !std::isfinite(number))
        fail("its rope's {} must be a number above 0", key);
    return number;
}

std::vector<double> dividedBy(std::vector<double> frequencies, const Json& parameters, const char* key)
{
    const auto divisors = memberOr(parameters, key, std::vector<double>());
    if (divisors.size() != frequencies.size())
        fail("its rope's {} has {} numbers, for {} frequencies", key, divisors.size(), frequencies.size());
    std::ranges::transform(frequencies, divisors, frequencies.begin(), std::divides());
    return frequencies;
}

/// A share of 1 slows a frequency by the whole factor, and 0 leaves it.
double slowed(double frequency, double factor, double share)
{
    return std::lerp(frequency, frequency / factor, std::clamp(share, 0.0, 1.0));
}

void scaleAsLlama3(Rope& rope, const Json& parameters, double trained)
{
    const auto [low, high] =
        std::pair(positiveIn(parameters, "low_freq_factor"), positiveIn(parameters, "high_freq_factor"));
    for (auto& frequency : rope.frequencies)
        frequency = slowed(
            frequency, positiveIn(parameters, "factor"), (high - trained * frequency / wholeTurn) / (high - low));
}

void scaleAsYarn(Rope& rope, const Json& parameters, double trained, double factor)
{
    const auto pairs = static_cast<double>(rope.frequencies.size());
    const auto pairTurning = [&](const char* key, double usual) {
        return pairs * std::log(trained / (wholeTurn * positiveIn(parameters, key, usual)))
            / std::log(positiveIn(parameters, "rope_theta"));
    };
    const bool rounds = memberOr(parameters, "truncate", true);
    const auto [fast, slow] = std::pair(pairTurning("beta_fast", 32), pairTurning("beta_slow", 1));
    const auto low = std::max(rounds ? std::floor(fast) : fast, 0.0);
    const auto high = std::min(rounds ? std::ceil(slow) : slow, 2 * pairs - 1);
    for (double pair = 0; auto& frequency : rope.frequencies)
        frequency = slowed(frequency, factor, (pair++ - low) / (high == low ? 0.001 : high - low));

    const auto warmth = [&](double scale) { return factor <= 1 ? 1 : 1 + 0.1 * scale * std::log(factor); };
    const auto [own, ofAll] =
        std::pair(memberOr(parameters, "mscale", 0.0), memberOr(parameters, "mscale_all_dim", 0.0));
    rope.factor = own != 0 && ofAll != 0 ? warmth(own) / warmth(ofAll) : warmth(1);
}

} // namespace

Rope ropeOf(const Json& parameters, std::int64_t headSize, std::int64_t contextLength)
{
    const auto share = positiveIn(parameters, "partial_rotary_factor", 1);
    const auto turned = static_cast<std::int64_t>(static_cast<double>(headSize) * std::min(share, 2.0) + 1e-9);
    if (turned < 2 || turned > headSize || turned % 2 != 0)
        fail("its rope cannot turn {} of a head's {} features", turned, headSize);
    Rope rope;
    for (std::int64_t i = 0; i < turned; i += 2)
        rope.frequencies.push_back(
            std::pow(positiveIn(parameters, "rope_theta"), -static_cast<double>(i) / static_cast<double>(turned)));
    if (parameters.contains("divisors"))
        rope.frequencies = dividedBy(rope.frequencies, parameters, "divisors");

    const auto type = memberOr(parameters, "rope_type", memberOr(parameters, "type", "default"));
    const auto trained = positiveIn(parameters, "original_max_position_embeddings", static_cast<double>(contextLength));
    const auto stretch = [&] { return positiveIn(parameters, "factor", static_cast<double>(contextLength) / trained); };
    // "dynamic" changes nothing within the context.
    if (type == "default" || type == "dynamic")
        return rope;
    if (type == "linear") {
        for (auto& frequency : rope.frequencies)
            frequency /= positiveIn(parameters, "factor");
    } else if (type == "llama3") {
        scaleAsLlama3(rope, parameters, trained);
    } else if (type == "yarn") {
        scaleAsYarn(rope, parameters, trained, stretch());
        rope.factor = memberOr(parameters, "attention_factor", rope.factor);
    } else if (type == "longrope") {
        rope = {dividedBy(rope.frequencies, parameters, "short_factor"),
            dividedBy(rope.frequencies, parameters, "long_factor"),
            static_cast<std::int64_t>(std::min(trained, static_cast<double>(contextLength))),
            memberOr(parameters, "attention_factor",
                stretch() <= 1 ? 1 : std::sqrt(1 + std::log(stretch()) / std::log(trained)))};
    } else {
        throw Unsupported(fmt::format("its rope_type {} is not supported", type));
    }
    return rope;
}

} // namespace tensorscope::language
