#include "core/inputs/Spectrograms.h"

#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace tensorscope {
namespace {

/// Gives the power in each bin of a windowed frame.
class PowerSpectrum {
public:
    /// The window is periodic, and a sum of cosines with these weights and alternating signs.
    PowerSpectrum(std::int64_t length, std::array<double, 3> cosines) : m_frame(length), m_power(length / 2 + 1)
    {
        for (std::int64_t i = 0; i < length; ++i) {
            const auto angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(length);
            m_window.push_back(cosines[0] - cosines[1] * std::cos(angle) + cosines[2] * std::cos(2 * angle));
        }
        m_fourier.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    }

    /// Beyond the samples' ends there is their mirror image, or else silence.
    const std::vector<double>& from(std::span<const float> samples, std::int64_t first, bool mirrors)
    {
        const auto last = std::ssize(samples) - 1;
        for (std::int64_t i = 0; i < std::ssize(m_frame); ++i) {
            const auto at = mirrors ? last - std::abs(last - std::abs(first + i)) : first + i;
            m_frame[i] = at >= 0 && at <= last ? m_window[i] * samples[at] : 0;
        }
        m_fourier.fwd(m_bins, m_frame);
        std::ranges::transform(m_bins, m_power.begin(), [](std::complex<double> bin) { return std::norm(bin); });
        return m_power;
    }

private:
    Eigen::FFT<double> m_fourier;
    std::vector<double> m_window;
    std::vector<double> m_frame;
    std::vector<std::complex<double>> m_bins;
    std::vector<double> m_power;
};

// Slaney's scale is linear up to 1 kHz, which is 15 mels, and from there takes 27 to go up by a factor of 6.4.
double melsOf(double hertz)
{
    return hertz < 1000 ? hertz * 0.015 : 15 + 27 * std::log(hertz / 1000) / std::log(6.4);
}

double hertzOf(double mels)
{
    return mels < 15 ? mels / 0.015 : 1000 * std::pow(6.4, (mels - 15) / 27);
}

struct MelBand {
    std::int64_t firstBin = 0;
    std::vector<double> weights;
};

/// Triangles of equal area.
std::vector<MelBand> melBands(std::int64_t count, std::int64_t window, int rate, double highest)
{
    const auto corner = [&](std::int64_t i) {
        return hertzOf(melsOf(highest) * static_cast<double>(i) / static_cast<double>(count + 1));
    };
    const auto binWidth = rate / static_cast<double>(window);
    std::vector<MelBand> bands(count);
    for (std::int64_t i = 0; i < count; ++i) {
        const auto [low, peak, high] = std::array{corner(i), corner(i + 1), corner(i + 2)};
        bands[i].firstBin =
            static_cast<std::int64_t>(std::min(std::ceil(low / binWidth), static_cast<double>(window) / 2));
        for (auto bin = bands[i].firstBin; bin <= window / 2 && static_cast<double>(bin) * binWidth < high; ++bin) {
            const auto hertz = static_cast<double>(bin) * binWidth;
            const auto height = std::min((hertz - low) / (peak - low), (high - hertz) / (high - peak));
            bands[i].weights.push_back(std::max(height, 0.0) * 2 / (high - low));
        }
    }
    return bands;
}

constexpr float keptDecades = 8;

/// The power's logarithm in each band, down to so many decades below the greatest. Frames are centred on their hops.
Data melDecades(const Sound& sound, const std::vector<MelBand>& bands, std::int64_t window, std::int64_t hop)
{
    const auto frames = std::max<std::int64_t>(std::ssize(sound.samples) / hop, 1);
    Data result(DType::Float32, {std::ssize(bands), frames});
    const auto values = result.writableValues<float>();
    PowerSpectrum spectrum(window, {0.5, 0.5, 0});
    for (std::int64_t frame = 0; frame < frames; ++frame) {
        const auto& power = spectrum.from(sound.samples, frame * hop - window / 2, true);
        for (auto at = frame; const auto& [firstBin, weights] : bands) {
            const auto sum = std::inner_product(weights.begin(), weights.end(), power.begin() + firstBin, 0.0);
            values[std::exchange(at, at + frames)] = static_cast<float>(std::log10(std::max(sum, 1e-10)));
        }
    }
    for (const auto floor = std::ranges::max(values) - keptDecades; auto& value : values)
        value = std::max(value, floor);
    return result;
}

} // namespace

Data logMelSpectrogram(const Sound& sound, std::int64_t bands, std::int64_t window, std::int64_t hop)
{
    auto result = melDecades(sound, melBands(bands, window, sound.rate, 8000), window, hop);
    for (auto& value : result.writableValues<float>())
        value = (value + 4) / 4;
    return result;
}

Data analyserSpectrogram(const Sound& sound, std::int64_t frames, std::int64_t bins)
{
    // A microphone is never silent, but a file can be. This is the level of 16-bit sound's rounding.
    constexpr double silence = -140;
    constexpr auto window = 2 * analyserHop;
    Data result(DType::Float32, {frames, bins});
    const auto values = result.writableValues<float>();
    PowerSpectrum spectrum(window, {0.42, 0.5, 0.08});
    for (std::int64_t frame = 0; frame < frames; ++frame) {
        const auto& power = spectrum.from(sound.samples, (frame + 1) * analyserHop - window, false);
        std::transform(power.begin(), power.begin() + bins, &values[frame * bins], [](double bin) {
            return static_cast<float>(bin > 0 ? 10 * std::log10(bin / (window * window)) : silence);
        });
    }
    standardise(values, 0, 1e-7);
    return result;
}

Data shownSpectrogram(const Sound& sound)
{
    constexpr std::int64_t bands = 80;
    constexpr std::int64_t mostFrames = 1500;
    const auto window = std::max<std::int64_t>(sound.rate / 160 * 4, 16);
    const auto hop = std::max(window / 4, std::ssize(sound.samples) / mostFrames + 1);
    auto filters = melBands(bands, window, sound.rate, std::min(sound.rate / 2.0, 8000.0));
    std::ranges::reverse(filters);
    auto result = melDecades(sound, filters, window, hop);
    const auto values = result.writableValues<float>();
    for (const auto least = std::ranges::min(values); auto& value : values)
        value = (value - least) / keptDecades;
    return result;
}

void standardise(std::span<float> values, double inside, double outside)
{
    const auto count = static_cast<double>(values.size());
    const auto mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    for (const auto value : values)
        squares += (value - mean) * (value - mean);
    const auto deviation = std::sqrt(squares / count + inside) + outside;
    for (auto& value : values)
        value = static_cast<float>((value - mean) / deviation);
}

} // namespace tensorscope
