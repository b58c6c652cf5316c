#pragma once

#include "core/formats/Platform.h"
#include "core/graph/Graph.h"
#include "core/inputs/Preprocessing.h"
#include "core/inspect/Image.h"

namespace tensorscope {

/// One way to do one step of turning a picture into a tensor.
struct PictureOption {
    std::string id;
    std::string title;
};

/// How a picture becomes a tensor. Each member is the id of an option; an empty one is left to the model, or else to a
/// guess.
struct PictureSettings {
    std::string resize;
    std::string layout;
    std::string channels;
    std::string normalise;
};

/// A step, with the name of its flag and its member of PictureSettings.
struct PictureStep {
    std::string name;
    std::string title;
    std::string PictureSettings::* member;
    std::vector<PictureOption> options;

    /// Fails for an id that is none of the options.
    const PictureOption& option(std::string_view id) const;
};

const std::vector<PictureStep>& pictureSteps();

/// The pictures in and below a folder, sorted, without hidden files.
std::vector<std::filesystem::path> picturesBelow(
    const std::filesystem::path& folder, const Platform& platform, const Progress& progress = {});

/// Whether a tensor of this shape can be a picture, or a batch of them.
bool canBePicture(const Shape& shape);

/// The shape with the height and the width that the model's files state, where the input leaves those open. Some
/// state a size that goes by the picture, so `ownShape` gives that of its pixels if it is called.
Shape statedShape(const Model& model, const Value& input, Shape shape, const std::function<Shape()>& ownShape = {});

/// Fills in the settings that are empty, by what the model's files state, or else from its input's type and shape.
PictureSettings completeSettings(PictureSettings settings, const Model& model, const Value& input, const Shape& shape);
/// What the settings that were asked for come to, in the order of pictureSteps().
std::vector<PreprocessingStep> stepsOf(
    const PictureSettings& asked, const Model& model, const Value& input, const Shape& shape);

/// How a picture's pixels are brought to a tensor's size, with complete settings.
PictureFit fitOf(const PictureSettings& settings, const Shape& shape);
/// A file's pixels at a tensor's size, with complete settings. Errors name the file.
Data readPixels(const std::filesystem::path& file, const PictureSettings& settings, const Model& model,
    const Shape& shape, const Platform& platform);

struct ConvertedPicture {
    Data data; ///< float32; every item of a batch is the same
    Image seen; ///< the pixels that the model gets
};

/// Orders and normalises pixels that were read with that fit.
ConvertedPicture convertPicture(
    const Data& pixels, const PictureSettings& settings, const Model& model, const Shape& shape);

/// Pictures that were converted with these settings, in the type of an input, and quantised if that is an integer one.
Data asInputType(const Data& pictures, const PictureSettings& settings, const Graph& graph, const Value& input);

} // namespace tensorscope
