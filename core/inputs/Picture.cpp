#include "core/inputs/Picture.h"

#include "core/formats/Files.h"
#include "core/operators/Traits.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::int64_t longestSide = 16384;

/// value = (pixel - mean) / deviation, for pixels from 0 to 1. The lists repeat over the channels.
struct Normalisation {
    std::vector<double> mean;
    std::vector<double> deviation;
};

struct Geometry {
    std::int64_t channels = 1;
    std::int64_t height = 0;
    std::int64_t width = 0;

    bool isPossible() const
    {
        return (channels == 1 || channels == 3 || channels == 4) && std::min(height, width) > 1
            && std::max(height, width) <= longestSide;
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

std::optional<Normalisation> statedBy(const Model& model)
{
    const auto numbers = [&](const char* key) {
        std::vector<double> values;
        if (const auto found = model.metadata.find(key); found != model.metadata.end()) {
            for (const auto list = nlohmann::json::parse(found->second, nullptr, false); const auto& value : list) {
                if (list.is_array())
                    values.push_back(value.is_number() ? value.get<double>() : 0);
            }
        }
        return values;
    };
    Normalisation stated{numbers("mean"), numbers("std")};
    if (stated.mean.empty() || stated.deviation.empty() || std::ranges::min(stated.deviation) <= 0)
        return std::nullopt;
    // A mean above 1 can only be meant for pixels from 0 to 255.
    if (std::ranges::max(stated.mean) > 1) {
        for (auto* list : {&stated.mean, &stated.deviation})
            std::ranges::transform(*list, list->begin(), [](double value) { return value / 255; });
    }
    return stated;
}

Normalisation normalisationFor(std::string_view id, const Model& model)
{
    if (id == "model") {
        if (auto stated = statedBy(model))
            return *stated;
        fail("{} states no mean and std in its metadata; choose another normalisation", model.name);
    }
    if (id == "imagenet")
        return {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
    if (id == "caffe")
        return {{123.68 / 255, 116.779 / 255, 103.939 / 255}, {1.0 / 255}};
    if (id == "symmetric")
        return {{0.5}, {0.5}};
    return {{0}, {id == "bytes" ? 1.0 / 255 : 1}};
}

/// Whether the input goes straight to a layer that scales pixels down.
bool rescalesItself(const Graph& graph, const Value& input)
{
    return std::ranges::any_of(
        input.consumers, [&](LayerId id) { return traitsOf(graph.layer(id)).factor.value_or(1) < 0.02; });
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
            {{"crop", "Centre crop"}, {"stretch", "Stretch"}, {"pad", "Pad to fit"}}},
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

PictureSettings completeSettings(PictureSettings settings, const Model& model, const Value& input, const Shape& shape)
{
    if (settings.layout.empty()) {
        const auto first = geometryOf(shape, false);
        const auto last = geometryOf(shape, true);
        settings.layout = last.isPossible() && shape.size() > 2 && (!first.isPossible() || first.width < first.height)
            ? "nhwc"
            : "nchw";
    }
    const auto geometry = geometryOf(shape, settings.layout == "nhwc");
    // Classifiers take small squares; anything else most likely needs the whole picture.
    const bool classifies = geometry.height == geometry.width && geometry.width <= 384;
    if (settings.resize.empty())
        settings.resize = classifies ? "crop" : "stretch";
    if (settings.normalise.empty()) {
        if ((input.dtype && !isFloating(*input.dtype)) || rescalesItself(model.graph, input))
            settings.normalise = "bytes";
        else if (statedBy(model))
            settings.normalise = "model";
        else if (geometry.channels != 3 || !classifies)
            settings.normalise = "unit";
        else
            settings.normalise = settings.layout == "nhwc" ? "symmetric" : "imagenet";
        // A preset's name says more than "as the model says".
        for (const auto* preset : {"imagenet", "unit", "symmetric"}) {
            if (settings.normalise != "model")
                break;
            const auto stated = *statedBy(model);
            if (const auto known = normalisationFor(preset, model);
                known.mean == stated.mean && known.deviation == stated.deviation)
                settings.normalise = preset;
        }
    }
    if (settings.channels.empty())
        settings.channels = settings.normalise == "caffe" ? "bgr" : "rgb";
    for (const auto& step : pictureSteps())
        step.option(settings.*step.member);
    return settings;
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

Data asInputType(const Data& pictures, const Value& input)
{
    const auto dtype = input.dtype.value_or(DType::Float32);
    if (isFloating(dtype))
        return pictures.converted(dtype);
    // A quantised input spreads a picture's levels over its whole range.
    const auto middle = dtype == DType::Int8 ? 128.0F : 0.0F;
    Data rounded(DType::Float32, pictures.shape());
    std::ranges::transform(pictures.values<float>(), rounded.writableValues<float>().begin(),
        [middle](float value) { return std::round(value) - middle; });
    return rounded.converted(dtype);
}

} // namespace tensorscope
