#include "core/inputs/SoundInput.h"

#include "core/debug/Inputs.h"
#include "core/formats/Files.h"
#include "core/formats/descriptions/Descriptions.h"
#include "core/graph/Spelling.h"
#include "core/inputs/Spectrograms.h"
#include "core/text/Json.h"

#include <cmath>

namespace tensorscope {
namespace {

constexpr int speechRate = 16000;

/// What a model wants made of a sound.
struct SoundRecipe {
    enum class Kind : std::uint8_t { Waveform, LogMel, Analyser };

    Kind kind = Kind::Waveform;
    std::string source; ///< where that is stated; empty for a guess
    int timeAxis = 0;
    int frequencyAxis = -1;
    int usualRate = speechRate;
    std::int64_t hop = 1; ///< samples for each position in time
    std::int64_t window = 0;
    bool standardises = false;
};

std::int64_t countIn(
    const nlohmann::json& settings, const char* key, std::int64_t usual, std::int64_t least, std::int64_t most)
{
    const auto count = memberOr(settings, key, usual);
    if (count < least || count > most)
        fail("its {} cannot be {}", key, count);
    return count;
}

/// Dynamic sizes are -1.
Shape declaredSizes(const Value& input)
{
    Shape shape;
    for (const auto& axis : input.shape.value_or(std::vector<Dimension>(2)))
        shape.push_back(axis.size);
    return shape;
}

/// The one long axis, or else the last dynamic one.
std::optional<int> waveformAxisOf(const Shape& shape)
{
    if (shape.empty() || shape.size() > 3)
        return std::nullopt;
    auto found = std::ranges::max_element(shape);
    if (!canBeSound({*found < 0 ? 0 : *found})) {
        const auto dynamic = std::ranges::find(shape.rbegin(), shape.rend(), -1);
        if (dynamic == shape.rend() || (shape.size() > 1 && dynamic + 1 == shape.rend()))
            return std::nullopt;
        found = shape.begin() + (shape.rend() - dynamic - 1);
    }
    // Any axis but a batch's is for channels, and there is one.
    for (auto axis = shape.begin() + 1; axis != shape.end(); ++axis) {
        if (axis != found && *axis > 1)
            return std::nullopt;
    }
    return static_cast<int>(found - shape.begin());
}

/// Empty if the settings are not for sound. Older files name no class.
std::string extractorOf(const nlohmann::json& settings)
{
    if (!settings.contains("sampling_rate"))
        return "";
    const auto type = memberOr(settings, "model_type", "");
    const auto* usual = type == "whisper"            ? "WhisperFeatureExtractor"
        : memberOr(settings, "feature_size", 1) == 1 ? "Wav2Vec2FeatureExtractor"
                                                     : "feature extractor";
    return memberOr(settings, "feature_extractor_type", usual);
}

std::optional<SoundRecipe> recipeFor(const Model& model, const Shape& shape)
{
    using enum SoundRecipe::Kind;
    const auto settings = descriptionIn(model.metadata, preprocessorConfig);
    return naming(preprocessorConfig.name, [&]() -> std::optional<SoundRecipe> {
        const auto extractor = extractorOf(settings);
        const std::string source = extractor.empty() ? "" : preprocessorConfig.name;
        const bool isWhisper = extractor == "WhisperFeatureExtractor";
        if (!extractor.empty() && !isWhisper && extractor != "Wav2Vec2FeatureExtractor")
            fail("the features of its {:.60} cannot be made; give them as a .npy", extractor);
        if (shape.size() == 3
            && (isWhisper || (source.empty() && (shape[1] == 80 || shape[1] == 128) && shape[2] == 3000))) {
            return SoundRecipe{LogMel, source, 2, 1, speechRate, countIn(settings, "hop_length", 160, 16, 8192),
                countIn(settings, "n_fft", 400, 16, 8192)};
        }
        if (source.empty() && shape.size() == 4 && shape[1] > 1 && shape[2] == 232 && shape[3] == 1)
            return SoundRecipe{Analyser, "", 1, 2, analyserRate, analyserHop};
        const auto axis = isWhisper ? std::nullopt : waveformAxisOf(shape);
        if (!axis)
            return std::nullopt;
        return SoundRecipe{.source = source,
            .timeAxis = *axis,
            .standardises = !source.empty() && memberOr(settings, "do_normalize", true)};
    });
}

/// With where it is stated.
std::pair<int, std::string> statedRateOf(const Model& model)
{
    const auto settings = descriptionIn(model.metadata, preprocessorConfig);
    if (settings.contains("sampling_rate")) {
        const auto rate = naming(preprocessorConfig.name,
            [&] { return countIn(settings, "sampling_rate", 0, Sound::leastRate, Sound::greatestRate); });
        return {static_cast<int>(rate), preprocessorConfig.name};
    }
    for (const auto* key : {"sample_rate", "sampling_rate"}) {
        const auto rate = model.metadata.contains(key) ? spelledNumber<int>(model.metadata.at(key)).value_or(0) : 0;
        if (rate >= Sound::leastRate && rate <= Sound::greatestRate)
            return {rate, "the model's metadata"};
    }
    return {};
}

/// An export of Whisper may leave the sizes open that its settings fix.
void fixLogMelSizes(Shape& shape, const Model& model, const SoundRecipe& recipe, int rate)
{
    const auto settings = descriptionIn(model.metadata, preprocessorConfig);
    naming(preprocessorConfig.name, [&] {
        shape[1] = shape[1] < 0 ? countIn(settings, "feature_size", 80, 1, 1024) : shape[1];
        shape[2] = shape[2] < 0 ? countIn(settings, "chunk_length", 30, 1, 600) * rate / recipe.hop : shape[2];
    });
}

Data featuresOf(Sound sound, const SoundRecipe& recipe, const Shape& shape)
{
    const auto length = shape[recipe.timeAxis];
    if (recipe.standardises)
        standardise(sound.samples, 1e-7, 0);
    sound.samples.resize(length * recipe.hop);
    if (recipe.kind == SoundRecipe::Kind::LogMel)
        return logMelSpectrogram(sound, shape[1], recipe.window, recipe.hop);
    return recipe.kind == SoundRecipe::Kind::Analyser ? analyserSpectrogram(sound, length, shape[2])
                                                      : Data::of(sound.samples);
}

/// The analyser's bins are not those of shownSpectrogram(), and an attribution must lie over its own.
Data shownBins(const Data& features, std::int64_t frames)
{
    const auto bins = features.shape()[1];
    const auto values = features.values<float>().first(frames * bins);
    const auto [least, most] = std::ranges::minmax(values);
    Data shown(DType::Float32, {bins, frames});
    const auto cells = shown.writableValues<float>();
    for (std::int64_t i = 0; i < shown.size(); ++i)
        cells[(bins - 1 - i % bins) * frames + i / bins] = (values[i] - least) / std::max(most - least, 1e-6F);
    return shown;
}

PreprocessingStep featureStep(const SoundRecipe& recipe, const Shape& shape)
{
    using enum PreprocessingStep::Origin;
    const auto words = recipe.kind == SoundRecipe::Kind::LogMel ? fmt::format("Whisper's log-mel, {} bands", shape[1])
        : recipe.kind == SoundRecipe::Kind::Analyser            ? "speech commands' spectrogram"
        : recipe.standardises                                   ? "waveform, standardised"
                                                                : "waveform";
    return {"features", words, recipe.source.empty() ? Guessed : Stated, recipe.source};
}

PreprocessingStep partStep(const SoundSpan& span, bool isChosen)
{
    using enum PreprocessingStep::Origin;
    const auto heard = span.heard.seconds();
    const bool isWhole = span.start == 0 && heard > span.fileSeconds - 0.005;
    auto words = isWhole
        ? fmt::format("all {:.2f} s", span.fileSeconds)
        : fmt::format("{:.2f} to {:.2f} s of {:.2f}", span.start, span.start + heard, span.fileSeconds);
    if (span.seconds > heard + 0.005)
        words += fmt::format(", padded to {:.4g} s", span.seconds);
    return {"part", words, isChosen ? Chosen : Stated, "the input's shape"};
}

} // namespace

AxisList SoundSpan::timed(AxisList axes) const
{
    constexpr std::int64_t mostLabels = 1 << 16;
    for (auto& axis : axes) {
        // A spectrogram that is given as a picture has its time downward.
        const bool isTime = axis.role == AxisRole::Time || (axis.role == AxisRole::Height && timeAxis < frequencyAxis);
        if (!isTime || axis.size < 2 || axis.size > mostLabels)
            continue;
        const auto step = seconds / static_cast<double>(axis.size);
        const auto digits = std::clamp(static_cast<int>(std::ceil(-std::log10(step) - 1e-9)), 2, 6);
        std::vector<std::string> labels(axis.size);
        for (std::int64_t i = 0; i < axis.size; ++i)
            labels[i] = fmt::format("{:.{}f} s", start + step * static_cast<double>(i), digits);
        axis.labels = std::make_shared<const std::vector<std::string>>(std::move(labels));
    }
    return axes;
}

std::int64_t SoundSpan::heardOf(std::int64_t positions) const
{
    return std::clamp<std::int64_t>(
        std::llround(static_cast<double>(positions) * heard.seconds() / seconds), 1, positions);
}

bool takesSound(const Model& model, const Value& input)
{
    return isFloating(input.dtype.value_or(DType::Float32)) && recipeFor(model, declaredSizes(input));
}

int statedSampleRate(const Model& model)
{
    return statedRateOf(model).first;
}

ConvertedSound convertSound(const Sound& sound, const SoundSettings& settings, const Model& model, const Value& input,
    const std::optional<Shape>& chosenShape)
{
    using enum PreprocessingStep::Origin;
    auto shape = chosenShape.value_or(declaredSizes(input));
    const auto recipe = isFloating(input.dtype.value_or(DType::Float32)) ? recipeFor(model, shape) : std::nullopt;
    if (!recipe) {
        fail("a sound cannot be the input {}, which is {} {}: that is no waveform, and no spectrogram of Whisper or of "
             "speech commands; give its features as a .npy",
            input.name, nameOf(input.dtype.value_or(DType::Float32)),
            chosenShape ? shapeText(shape) : declaredShapeText(input));
    }
    if (settings.rate != 0 && (settings.rate < Sound::leastRate || settings.rate > Sound::greatestRate))
        fail("a sample rate must be from {} to {} Hz, not {}", Sound::leastRate, Sound::greatestRate, settings.rate);
    const auto [statedRate, rateSource] = statedRateOf(model);
    const auto rate = settings.rate != 0 ? settings.rate : statedRate != 0 ? statedRate : recipe->usualRate;
    if (recipe->kind == SoundRecipe::Kind::LogMel)
        fixLogMelSizes(shape, model, *recipe, rate);

    auto& length = shape[recipe->timeAxis];
    if (length == 0 || length > Sound::mostSamples / recipe->hop)
        fail("{} cannot be filled with sound, as it has {} positions in time", input.name, length);
    const auto secondsOf = [&](std::int64_t positions) { return static_cast<double>(positions * recipe->hop) / rate; };
    SoundSpan span{.start = settings.start.value_or(0),
        .fileSeconds = sound.seconds(),
        .timeAxis = recipe->timeAxis,
        .frequencyAxis = recipe->frequencyAxis};
    span.heard = stretchOf(sound, span.start, length < 0 ? sound.seconds() + 1 : secondsOf(length), rate);
    if (span.heard.samples.empty())
        fail("it has no samples from {} s on", span.start);
    length = length < 0 ? std::ssize(span.heard.samples) : length;
    span.seconds = secondsOf(length);
    std::ranges::replace(shape, -1, 1);
    checkShape(input, shape);

    Data data(DType::Float32, shape);
    if (data.size() == 0)
        fail("{} cannot be filled with sound, as it is {}", input.name, shapeText(shape));
    const auto one = featuresOf(span.heard, *recipe, shape);
    for (std::int64_t first = 0; first < data.size(); first += one.size())
        std::ranges::copy(one.values<float>(), &data.writableValues<float>()[first]);
    span.spectrogram = recipe->kind == SoundRecipe::Kind::Analyser ? shownBins(one, span.heardOf(length))
                                                                   : shownSpectrogram(span.heard);
    const std::vector steps{
        PreprocessingStep{"sample-rate",
            fmt::format("{} Hz{}", rate, rate == sound.rate ? "" : fmt::format(", resampled from {}", sound.rate)),
            settings.rate != 0    ? Chosen
                : statedRate != 0 ? Stated
                                  : Guessed,
            rateSource},
        partStep(span, settings.start.has_value()), featureStep(*recipe, shape)};
    return {data.converted(input.dtype.value_or(DType::Float32)), std::move(span), steps};
}

} // namespace tensorscope
