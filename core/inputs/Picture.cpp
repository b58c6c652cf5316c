#include "core/inputs/Picture.h"

#include "core/formats/Files.h"
#include "core/inputs/Resampling.h"
#include "core/inspect/Quantisation.h"
#include "core/operators/Traits.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

struct Geometry {
    std::int64_t channels = 1;
    std::int64_t height = 0;
    std::int64_t width = 0;

    bool isPossible() const
    {
        return (channels == 1 || channels == 3 || channels == 4) && std::min(height, width) > 1
            && std::max(height, width) <= PictureDescription::longestSide;
    }
};

Geometry geometryOf(const Shape& shape, bool channelsLast)
{
    if (shape.size() == 2)
        return {1, shape[0], shape[1]};
    if (shape.size() != 3 && shape.size() != 4)
        return {};
    const auto last = std::span(shape).last(3);
    return channelsLast ? Geometry{last[2], last[0], last[1]} : Geometry{last[0], last[1], last[2]};
}

Normalisation normalisationFor(std::string_view id, const Model& model)
{
    if (id == "model") {
        if (auto stated = pictureDescriptionIn(model.metadata).normalisation)
            return *stated;
        fail("{} states no mean and std in its metadata or beside it; choose another normalisation", model.name);
    }
    if (id == "imagenet")
        return {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
    if (id == "caffe")
        return {{123.68 / 255, 116.779 / 255, 103.939 / 255}, {1.0 / 255}};
    if (id == "symmetric")
        return {{0.5}, {0.5}};
    return {{0}, {id == "bytes" ? 1.0 / 255 : 1}};
}

/// A preset's name says more than "as the model says".
std::string presetLike(Normalisation stated, const Model& model)
{
    for (auto* levels : {&stated.mean, &stated.deviation}) {
        if (std::ranges::count(*levels, levels->front()) == std::ssize(*levels))
            levels->resize(1);
    }
    for (const auto* preset : {"imagenet", "unit", "symmetric"}) {
        if (normalisationFor(preset, model) == stated)
            return preset;
    }
    return "model";
}

Resizing statedResizing(const Model& model)
{
    const auto resizing = pictureDescriptionIn(model.metadata).resizing;
    if (!resizing)
        fail("{} does not state how to resize a picture; choose another way", model.name);
    return *resizing;
}

/// The scale and zero point of an input's integers, if the model has them as two numbers.
std::optional<std::pair<double, double>> encodingOf(const Graph& graph, const Value& input)
{
    const auto found = findQuantisation(graph, graph.findValue(input.name));
    if (!found || found->statedScales.size() != 1 || found->statedZeroPoints.size() != 1)
        return {};
    return std::pair(found->statedScales[0], static_cast<double>(found->statedZeroPoints[0]));
}

/// Whether the input holds integers that stand for levels, or goes straight to a layer that scales pixels down.
bool takesBytes(const Graph& graph, const Value& input)
{
    if (const auto encoding = input.dtype == DType::Int16 ? encodingOf(graph, input) : std::nullopt)
        return encoding->first * INT16_MAX > 100;
    return (input.dtype && !isFloating(*input.dtype)) || std::ranges::any_of(input.consumers, [&](LayerId id) {
        return traitsOf(graph.layer(id)).factor.value_or(1) < 0.02;
    });
}

bool hasChannelsLast(const Shape& shape)
{
    const auto first = geometryOf(shape, false);
    return geometryOf(shape, true).isPossible() && shape.size() > 2
        && (!first.isPossible() || first.width < first.height);
}

/// Whether the input takes any height and width, which are this axis and the next.
bool hasOpenSides(const Value& input, std::size_t rows)
{
    return !input.shape
        || (rows + 1 < input.shape->size() && (*input.shape)[rows].size < 0 && (*input.shape)[rows + 1].size < 0);
}

/// As transformers' detectors work it out.
PixelSize withShortestEdge(const PictureDescription& description, const Shape& own)
{
    const auto [shorter, longer] = std::minmax({static_cast<double>(own[0]), static_cast<double>(own[1])});
    const auto edge = std::min(
        static_cast<double>(description.shortestEdge), static_cast<double>(description.longestEdge) * shorter / longer);
    const auto rounded = std::max(std::nearbyint(edge), 2.0);
    const auto other = rounded == shorter ? longer : std::max(edge * longer / shorter, 2.0);
    const PixelSize size{static_cast<std::int64_t>(rounded), static_cast<std::int64_t>(other)};
    return own[0] <= own[1] ? size : PixelSize{size[1], size[0]};
}

/// What of the model's description holds for an input. It is not read if nothing is left to it, so that a person can
/// get round a damaged one.
PictureDescription statedFor(const PictureSettings& asked, const Model& model, const Value& input, const Shape& shape)
{
    if (!asked.resize.empty() && !asked.normalise.empty() && !asked.channels.empty())
        return {};
    auto stated = pictureDescriptionIn(model.metadata);
    if (takesBytes(model.graph, input))
        stated.normalisation.reset();
    if (stated.shortestEdge > 0 && !hasOpenSides(input, shape.size() - (hasChannelsLast(shape) ? 3 : 2)))
        stated.resizing.reset();
    return stated;
}

} // namespace

const PictureOption& PictureStep::option(std::string_view id) const
{
    const auto found = std::ranges::find(options, id, &PictureOption::id);
    if (found == options.end())
        fail("“{}” is no choice for a picture's {}", id, name);
    return *found;
}

const std::vector<PictureStep>& pictureSteps()
{
    static const std::vector<PictureStep> steps{
        {"resize", "Resize", &PictureSettings::resize,
            {{"crop", "Centre crop"}, {"stretch", "Stretch"}, {"pad", "Pad to fit"}, {"model", "As the model says"}}},
        {"layout", "Layout", &PictureSettings::layout, {{"nchw", "NCHW"}, {"nhwc", "NHWC"}}},
        {"channels", "Channels", &PictureSettings::channels, {{"rgb", "RGB"}, {"bgr", "BGR"}}},
        {"normalise", "Values", &PictureSettings::normalise,
            {{"model", "As the model says"}, {"imagenet", "ImageNet"}, {"unit", "0…1"}, {"symmetric", "−1…1"},
                {"bytes", "0…255"}, {"caffe", "Caffe"}}}};
    return steps;
}

std::vector<std::filesystem::path> picturesBelow(
    const std::filesystem::path& folder, const Platform& platform, const Progress& progress)
{
    auto files = filesBelow(folder, progress.isCancelled);
    std::erase_if(files, [&](const auto& file) { return !platform.isPicture(file); });
    return files;
}

bool canBePicture(const Shape& shape)
{
    return geometryOf(shape, false).isPossible() || geometryOf(shape, true).isPossible();
}

Shape statedShape(const Model& model, const Value& input, Shape shape, const std::function<Shape()>& ownShape)
{
    if (shape.size() < 3 || !canBePicture(shape))
        return shape;
    const auto rows = shape.size() - (hasChannelsLast(shape) ? 3 : 2);
    if (!hasOpenSides(input, rows))
        return shape;
    const auto description = pictureDescriptionIn(model.metadata);
    auto size = description.size;
    if (description.shortestEdge > 0 && ownShape)
        size = withShortestEdge(description, ownShape());
    if (size[0] > 0)
        std::ranges::copy(size, &shape[rows]);
    return shape;
}

PictureSettings completeSettings(PictureSettings settings, const Model& model, const Value& input, const Shape& shape)
{
    const auto stated = statedFor(settings, model, input, shape);
    if (settings.layout.empty())
        settings.layout = hasChannelsLast(shape) ? "nhwc" : "nchw";
    const auto geometry = geometryOf(shape, settings.layout == "nhwc");
    // Classifiers take small squares; anything else most likely needs the whole picture.
    const bool classifies = geometry.height == geometry.width && geometry.width <= 384;
    if (settings.resize.empty())
        settings.resize = stated.resizing ? "model" : classifies && stated.shortestEdge == 0 ? "crop" : "stretch";
    if (settings.normalise.empty()) {
        if (takesBytes(model.graph, input))
            settings.normalise = "bytes";
        else if (stated.normalisation)
            settings.normalise = presetLike(*stated.normalisation, model);
        else if (geometry.channels != 3 || !classifies)
            settings.normalise = "unit";
        else
            settings.normalise = settings.layout == "nhwc" ? "symmetric" : "imagenet";
    }
    if (settings.channels.empty())
        settings.channels = stated.isBgr.value_or(false) || settings.normalise == "caffe" ? "bgr" : "rgb";
    for (const auto& step : pictureSteps())
        step.option(settings.*step.member);
    return settings;
}

std::vector<PreprocessingStep> stepsOf(
    const PictureSettings& asked, const Model& model, const Value& input, const Shape& shape)
{
    using enum PreprocessingStep::Origin;
    const auto used = completeSettings(asked, model, input, shape);
    const auto stated = statedFor(asked, model, input, shape);
    const bool hasOneLayout = geometryOf(shape, false).isPossible() != geometryOf(shape, true).isPossible();
    const std::array<std::string, 4> sources{stated.resizing ? stated.source : "",
        hasOneLayout ? "the input's shape" : "", stated.isBgr && used.normalise != "caffe" ? stated.source : "",
        stated.normalisation ? stated.source : ""};
    std::vector<PreprocessingStep> steps;
    for (const auto& step : pictureSteps()) {
        const auto& source = sources[steps.size()];
        const auto origin = !(asked.*step.member).empty() ? Chosen : source.empty() ? Guessed : Stated;
        steps.push_back({step.name, step.option(used.*step.member).title, origin, origin == Stated ? source : ""});
    }
    const auto geometry = geometryOf(shape, used.layout == "nhwc");
    if (used.resize == "model")
        steps.front().words = resizingText(statedResizing(model), {geometry.height, geometry.width});
    if (used.normalise == "model") {
        const auto [mean, deviation] = normalisationFor(used.normalise, model);
        steps.back().words = fmt::format("mean {:.4g}, std {:.4g}", fmt::join(mean, " "), fmt::join(deviation, " "));
    }
    return steps;
}

PictureFit fitOf(const PictureSettings& settings, const Shape& shape)
{
    const bool channelsLast = settings.layout == "nhwc";
    const auto geometry = geometryOf(shape, channelsLast);
    if (!geometry.isPossible() || elementCount(shape) == 0)
        fail("a picture cannot fill a tensor of {} as {}", shapeText(shape), channelsLast ? "NHWC" : "NCHW");
    return {
        static_cast<int>(geometry.width), static_cast<int>(geometry.height), settings.resize, geometry.channels == 4};
}

Data readPixels(const std::filesystem::path& file, const PictureSettings& settings, const Model& model,
    const Shape& shape, const Platform& platform)
{
    const auto fit = naming(file, [&] { return fitOf(settings, shape); });
    if (settings.resize != "model")
        return platform.readPicture(file, fit);
    const auto resizing = statedResizing(model);
    return resized(platform.readPicture(file, {.keepsAlpha = fit.keepsAlpha}), resizing, {fit.height, fit.width});
}

ConvertedPicture convertPicture(
    const Data& pixels, const PictureSettings& settings, const Model& model, const Shape& shape)
{
    const bool channelsLast = settings.layout == "nhwc";
    const auto [channels, height, width] = geometryOf(shape, channelsLast);
    const auto [mean, deviation] = normalisationFor(settings.normalise, model);
    const auto area = height * width;

    Data data(DType::Float32, shape);
    const auto values = data.writableValues<float>();
    const auto seen = std::make_shared<std::vector<std::uint32_t>>(area, 0xFF000000);
    const auto all = pixels.values<std::uint16_t>();
    for (std::int64_t cell = 0; cell < area; ++cell) {
        const auto rgba = all.subspan(4 * cell, 4);
        const auto levelOf = [&, isGrey = channels == 1](std::int64_t source) {
            return isGrey ? (299 * rgba[0] + 587 * rgba[1] + 114 * rgba[2]) / 1000.0 : rgba[source];
        };
        for (std::int64_t channel = 0; channel < channels; ++channel) {
            const auto source = settings.channels == "bgr" && channels > 1 && channel < 3 ? 2 - channel : channel;
            values[channelsLast ? cell * channels + channel : channel * area + cell] = static_cast<float>(
                (levelOf(source) / 65535 - mean[source % mean.size()]) / deviation[source % deviation.size()]);
        }
        for (int source = 0; source < 3; ++source)
            (*seen)[cell] |= static_cast<std::uint32_t>((levelOf(source) + 128) / 257) << (16 - 8 * source);
    }
    for (auto start = channels * area; start < data.size(); start += channels * area)
        std::copy_n(values.begin(), channels * area, values.begin() + start);
    return {data, {static_cast<int>(width), static_cast<int>(height), {seen, seen->data()}}};
}

Data asInputType(const Data& pictures, const PictureSettings& settings, const Graph& graph, const Value& input)
{
    const auto dtype = input.dtype.value_or(DType::Float32);
    if (isFloating(dtype))
        return pictures.converted(dtype);
    // A picture's levels fill the whole range of a byte, whatever they stand for.
    const std::pair levels(1.0, dtype == DType::Int8 ? -128.0 : 0.0);
    const auto encoding =
        sizeOf(dtype) == 1 && settings.normalise == "bytes" ? levels : encodingOf(graph, input).value_or(levels);
    const auto least = Data::scalar(-HUGE_VAL, dtype).at(0);
    const auto most = Data::scalar(HUGE_VAL, dtype).at(0);
    Data rounded(DType::Float64, pictures.shape());
    std::ranges::transform(pictures.values<float>(), rounded.writableValues<double>().begin(),
        [&](float value) { return std::clamp(std::round(value / encoding.first) + encoding.second, least, most); });
    return rounded.converted(dtype);
}

} // namespace tensorscope
