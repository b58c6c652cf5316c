#include "core/formats/descriptions/PictureDescription.h"

#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/text/Json.h"

#include <cmath>

namespace tensorscope {
namespace {

using Sides = std::array<std::int64_t, 2>;
using ResizeMode = Resizing::Mode;

/// What a class of transformers does where its file is silent.
struct ProcessorDefaults {
    std::string_view names; ///< of classes, without "ImageProcessor", and of model types, each between spaces
    Filter filter;
    bool sizeIsSquare; ///< whether a bare number is both sides, or else the shorter one
    bool crops;
    double cropShare = 1; ///< `crop_pct`, in the classes that have it
};

constexpr ProcessorDefaults processorDefaults[]{
    {" vit vitmae vitmsn swin swinv2 segformer rtdetr dinov3vit ", Filter::Bilinear, true, false},
    {" beit blip efficientnet dpt ", Filter::Bicubic, true, false}, {" deit ", Filter::Bicubic, true, true},
    {" clip bit dinov2 mobilevit ", Filter::Bicubic, false, true}, {" siglip ", Filter::Bicubic, false, false},
    {" mobilenetv1 mobilenetv2 ", Filter::Bilinear, false, true},
    {" detr yolos conditionaldetr deformabledetr ", Filter::Bilinear, false, false},
    {" convnext convnextv2 resnet regnet ", Filter::Bicubic, false, false, 0.875},
    {" levit ", Filter::Bicubic, false, true, 0.875}, {" poolformer ", Filter::Bicubic, false, true, 0.9}};

std::int64_t sideIn(const nlohmann::json& number, std::string_view key)
{
    if (!number.is_number() || !(number >= 1 && number <= PictureDescription::longestSide))
        fail("its {} must be a number of pixels from 1 to {}", key, PictureDescription::longestSide);
    return number.get<std::int64_t>();
}

/// From a number, a list that ends with the two, or an object that has them.
Sides sidesIn(const nlohmann::json& size, std::string_view key)
{
    if (size.is_array() && size.size() >= 2)
        return {sideIn(size[size.size() - 2], key), sideIn(size.back(), key)};
    if (size.is_object())
        return {sideIn(memberOf(size, "height"), key), sideIn(memberOf(size, "width"), key)};
    return {sideIn(size, key), sideIn(size, key)};
}

std::vector<double> levelsIn(const nlohmann::json& settings, std::string_view key)
{
    auto levels = memberOf(settings, key).is_number() ? std::vector{memberOr(settings, key, 0.0)}
                                                      : memberOr(settings, key, std::vector<double>());
    if (levels.size() > 4 || !std::ranges::all_of(levels, [](double level) { return std::isfinite(level); }))
        fail("its {} must have a number for each channel", key);
    return levels;
}

std::optional<Normalisation> normalisationIn(
    const nlohmann::json& settings, std::string_view meanKey, std::string_view deviationKey)
{
    Normalisation stated{levelsIn(settings, meanKey), levelsIn(settings, deviationKey)};
    if (stated.mean.empty() || stated.deviation.empty())
        return std::nullopt;
    if (std::ranges::min(stated.deviation) <= 0)
        fail("its {} must be above 0", deviationKey);
    return stated;
}

double cropShareIn(const nlohmann::json& settings, double usual)
{
    const auto share = memberOr(settings, "crop_pct", usual);
    if (!(share >= 0.05 && share <= 20))
        fail("its crop_pct cannot be {}", share);
    return share;
}

/// "convnext" for a ConvNextImageProcessor, or for a model of that type whose file names no class.
std::string processorOf(const nlohmann::json& settings)
{
    auto name = memberOr(settings, "image_processor_type",
        memberOr(settings, "feature_extractor_type", memberOr(settings, "model_type", "")));
    for (const auto* part : {"ImageProcessor", "FeatureExtractor", "Fast", "Pil", "_", "-"})
        name = replaced(name, part, "");
    return lowerCased(name);
}

std::optional<Normalisation> processorNormalisation(const nlohmann::json& settings, const std::string& processor)
{
    const bool normalises = memberOr(settings, "do_normalize", processor != "mobilevit" && processor != "rtdetr");
    auto stated = normalises ? normalisationIn(settings, "image_mean", "image_std") : Normalisation{{0}, {1}};
    const auto factor = memberOr(settings, "do_rescale", true) ? memberOr(settings, "rescale_factor", 1.0 / 255) : 1;
    if (!(factor > 1e-12 && factor < 1e12))
        fail("its rescale_factor cannot be {}", factor);
    if (!stated)
        return stated;
    const auto range = std::abs(255 * factor - 1) < 1e-6 ? 1 : 255 * factor;
    const bool isEfficientNet = processor == "efficientnet";
    for (auto& mean : stated->mean)
        mean = (mean + (isEfficientNet && memberOr(settings, "rescale_offset", false) ? 1 : 0)) / range;
    // EfficientNet's divides by the deviation a second time.
    for (auto& deviation : stated->deviation)
        deviation *= (isEfficientNet && memberOr(settings, "include_top", true) ? deviation : 1) / range;
    return stated;
}

void addProcessorGeometry(PictureDescription& description, const nlohmann::json& settings, const std::string& processor)
{
    const auto* known = std::ranges::find_if(processorDefaults,
        [&](const auto& each) { return each.names.find(' ' + processor + ' ') != std::string_view::npos; });
    const bool isKnown = known != std::end(processorDefaults);
    const auto usual = isKnown ? *known : ProcessorDefaults{"", Filter::Bicubic, true, false};
    const auto& size = memberOf(settings, "size");
    const bool hasShorterSide = size.contains("shortest_edge") || (size.is_number() && !usual.sizeIsSquare);
    const bool crops = memberOr(settings, "do_center_crop", usual.crops) && settings.contains("crop_size");
    // These do more to a picture than to scale it and to crop it.
    const auto isSet = [&](const char* key) { return memberOf(settings, key) == true; };
    if (!memberOr(settings, "do_resize", true) || !(hasShorterSide || size.is_number() || size.contains("height"))
        || std::ranges::any_of(
            std::array{"do_thumbnail", "do_align_long_axis", "keep_aspect_ratio", "do_image_splitting"}, isSet)
        || (!isKnown && (isSet("do_pad") || !settings.contains("resample") || (size.is_number() && !crops))))
        return;

    const auto filter = memberOr(settings, "resample", static_cast<int>(usual.filter));
    if (filter < 0 || filter >= static_cast<int>(Filter::PlainBilinear))
        fail("its resample cannot be {}", filter);
    const auto target = sidesIn(size.contains("shortest_edge") ? size["shortest_edge"] : size, "size");
    auto& resizing = description.resizing.emplace(
        Resizing{hasShorterSide ? ResizeMode::Cover : ResizeMode::Stretch, static_cast<Filter>(filter)});
    description.size = crops ? sidesIn(settings["crop_size"], "crop_size") : target;
    const auto share = usual.cropShare < 1 ? cropShareIn(settings, usual.cropShare) : 1;
    constexpr std::int64_t leastUncropped = 384;
    if (usual.cropShare < 1 && !usual.crops && target[0] >= leastUncropped) {
        resizing.mode = ResizeMode::Stretch;
    } else if (hasShorterSide && !crops && usual.cropShare == 1) {
        const auto& longest = size.is_object() ? memberOf(size, "longest_edge") : memberOf(settings, "max_size");
        description.shortestEdge = std::exchange(description.size, {})[0];
        description.longestEdge = longest.is_null() ? PictureDescription::longestSide : sideIn(longest, "longest_edge");
        resizing.mode = ResizeMode::Stretch;
    } else {
        for (const std::size_t axis : {0, 1})
            resizing.share[axis] =
                static_cast<double>(description.size[axis]) / static_cast<double>(target[axis]) * share;
    }
}

PictureDescription ofProcessor(const nlohmann::json& settings)
{
    const auto processor = processorOf(settings);
    PictureDescription description{.source = preprocessorConfig.name};
    if (!settings.contains("size") && !settings.contains("image_mean"))
        return {};
    addProcessorGeometry(description, settings, processor);
    description.normalisation = processorNormalisation(settings, processor);
    description.isBgr = memberOr(settings, "do_flip_channel_order", processor == "mobilevit");
    return description;
}

PictureDescription ofTimm(const nlohmann::json& settings)
{
    constexpr std::string_view filters[]{"nearest", "lanczos", "bilinear", "bicubic", "box", "hamming"};
    constexpr std::string_view modes[]{"squash", "center", "border"};
    const auto positionIn = [&](const auto& names, std::string_view key, const char* usual) {
        const auto name = memberOr(settings, key, usual);
        const auto* found = std::ranges::find(names, name);
        if (found == std::end(names))
            fail("its {} cannot be {:.40}", key, name);
        return found - std::begin(names);
    };
    const auto share = cropShareIn(settings, 0.875);
    Resizing resizing{static_cast<ResizeMode>(positionIn(modes, "crop_mode", "center")),
        static_cast<Filter>(positionIn(filters, "interpolation", "bicubic")), {share, share}, true};
    const auto normalisation = normalisationIn(settings, "mean", "std");
    for (std::size_t channel = 0; normalisation && channel < resizing.fill.size(); ++channel)
        resizing.fill[channel] = normalisation->mean[channel % normalisation->mean.size()];
    return {.source = timmConfig.name,
        .size = settings.contains("input_size") ? sidesIn(settings["input_size"], "input_size") : Sides(),
        .resizing = resizing,
        .normalisation = normalisation,
        .isBgr = false};
}

PictureDescription ofUltralytics(const Metadata& metadata)
{
    const auto entry = [&](const char* key) { return metadata.contains(key) ? metadata.at(key) : ""; };
    const auto stated = nlohmann::json::parse(entry("imgsz"), nullptr, false);
    const auto size = stated.is_discarded() ? Sides() : sidesIn(stated, "imgsz");
    constexpr double grey = 114.0 / 255;
    Resizing resizing{.mode = ResizeMode::Fit, .filter = Filter::PlainBilinear, .fill = {grey, grey, grey}};
    if (entry("task") == "classify")
        resizing = {.mode = size[0] == size[1] ? ResizeMode::Cover : ResizeMode::Stretch, .roundsMargin = true};
    else if (mentions(entry("head") + entry("description"), {"rtdetr", "rt-detr"}))
        resizing.mode = ResizeMode::Stretch;
    return {.source = "Ultralytics' metadata",
        .size = size,
        .resizing = resizing,
        .normalisation = Normalisation{{0}, {1}},
        .isBgr = false};
}

} // namespace

PictureDescription meanAndDeviationIn(const Metadata& metadata)
{
    const auto numbers = [&](const char* key) {
        std::vector<double> values;
        if (const auto found = metadata.find(key); found != metadata.end()) {
            for (const auto list = nlohmann::json::parse(found->second, nullptr, false); const auto& value : list) {
                if (list.is_array())
                    values.push_back(value.is_number() ? value.get<double>() : 0);
            }
        }
        return values;
    };
    Normalisation stated{numbers("mean"), numbers("std")};
    if (stated.mean.empty() || stated.deviation.empty() || std::ranges::min(stated.deviation) <= 0)
        return {};
    // A mean above 1 can only be meant for pixels from 0 to 255.
    if (std::ranges::max(stated.mean) > 1) {
        for (auto* list : {&stated.mean, &stated.deviation})
            std::ranges::transform(*list, list->begin(), [](double value) { return value / 255; });
    }
    return {.source = "the model's metadata", .normalisation = stated};
}

PictureDescription pictureDescriptionIn(const Metadata& metadata)
{
    if (const auto author = metadata.find("author"); author != metadata.end() && author->second == "Ultralytics")
        return naming("the model's metadata", [&] { return ofUltralytics(metadata); });
    if (const auto settings = descriptionIn(metadata, timmConfig); settings.is_object())
        return naming(timmConfig.name, [&] { return ofTimm(settings); });
    const auto settings = descriptionIn(metadata, preprocessorConfig);
    auto description = naming(preprocessorConfig.name, [&] { return ofProcessor(settings); });
    return description.source.empty() ? meanAndDeviationIn(metadata) : description;
}

} // namespace tensorscope
