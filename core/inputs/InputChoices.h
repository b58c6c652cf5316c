#pragma once

#include "core/debug/Inputs.h"
#include "core/debug/Run.h"
#include "core/formats/Format.h"
#include "core/inputs/Picture.h"
#include "core/inputs/SoundInput.h"
#include "core/text/Tokenizer.h"

namespace tensorscope {

/// Values that come from a run, such as those of a loop's iteration.
struct GivenInput {
    Data data;
    std::shared_ptr<const Container> container;
};

struct Text {
    std::string words;
    bool isChat = false; ///< whether they are a user's turn
    TokenIds continuation; ///< the tokens that were generated after them

    bool operator==(const Text&) const = default;
};

/// Where an item of a sequence comes from.
struct ItemFile {
    std::filesystem::path file;
    std::string member; ///< the array, if the file is an .npz with several
};

/// What a person asked for as one input.
struct InputChoice {
    std::filesystem::path file; ///< empty for random values
    std::string member; ///< the array, if the file is an .npz
    std::optional<Shape> shape;
    std::uint64_t seed = 0;
    PictureSettings picture;
    std::optional<GivenInput> given; ///< in place of random values
    bool mayMoveChannels = false; ///< between first and last, if the array fits only so
    std::optional<Text> text; ///< for the input that takes token ids
    SoundSettings sound;
    std::optional<std::map<std::size_t, ItemFile>> items; ///< a sequence's, by position, in place of `file`

    bool isRandom() const { return file.empty() && !given && !text && !items; }
};

/// An input that has no entry gets random values, or none if it is optional.
using InputChoices = std::map<ValueId, InputChoice>;

struct PreparedInput {
    Data data;
    Image picture; ///< as the model sees it; null unless the file is a picture
    PictureSettings settings;
    std::shared_ptr<const Container> container;
    InputChoice choice; ///< that it was made of
    std::int64_t padding = 0; ///< the tokens after a text's own
    bool isImplied = false; ///< whether it follows from the tokens, as their mask does
    std::shared_ptr<const SoundSpan> sound; ///< null unless the file is a sound
    std::vector<PreprocessingStep> steps; ///< that made it of a picture or a sound
};
using PreparedInputs = std::map<ValueId, PreparedInput>;

/// Splits "NAME=REST" at the first "=" that ends a tensor's name; either side may hold others. Without a name it gives
/// noValue, and for an unknown one it fails with the advice.
std::pair<ValueId, std::string> splitName(const Graph& graph, const std::string& argument, std::string_view advice);

/// Understands `--input [NAME=]FILE`, `--input NAME[0]=FILE` and `--shape [NAME=]1x3x224x224`.
InputChoices parseInputArguments(
    const Graph& graph, const std::vector<std::string>& inputs, const std::vector<std::string>& shapes);

/// Chooses a file for a value or, with noValue, for the inputs that it suits. Fails for an archive that leaves an
/// input without a file while it has an array that is named after no tensor.
void chooseFile(InputChoices& choices, const Graph& graph, ValueId value, const std::filesystem::path& file);
/// Drops the tokens that were generated, as they were for another sound.
void forgetTranscript(InputChoices& choices);

/// The shapes that prepareInputs() would give, without making any random values.
InputShapes chosenShapes(const Model& model, const InputChoices& choices);

/// Reads, converts and checks the files, and makes random values for the other inputs, wherever their shapes are
/// known. Errors name the file.
PreparedInputs prepareInputs(const Model& model, const InputChoices& choices, const Platform& platform);
InputChoices choicesOf(const PreparedInputs& inputs);

/// The hints in `--shape [NAME=]SHAPE`, and in the arrays of `--input [NAME=]FILE`.
std::vector<InputHint> hintsIn(const std::vector<std::string>& shapes, const std::vector<std::string>& inputs);

/// The first input that is a picture, as the model sees it; may be null.
Image pictureOf(const PreparedInputs& inputs);
/// The first input that is a sound; may be null.
std::shared_ptr<const SoundSpan> soundOf(const PreparedInputs& inputs);
/// The rate at which a model's results play: its input's, or else the one that its files state; 0 if it has neither.
int playbackRate(const Model& model, const PreparedInputs& inputs);
/// As classifierOutput(), unless that is sound: without names, and half as long as what is heard or as a second.
ValueId classifierOutputFor(
    const Model& model, const PreparedInputs& inputs, const RunRecord& record, std::size_t namedClasses);
/// Reads a .npy or an ONNX .pb.
Data readArray(const std::filesystem::path& file);
bool haveSameValues(const PreparedInputs& a, const PreparedInputs& b);
/// Sequences, and optionals without a value, have none.
InputShapes shapesOf(const PreparedInputs& inputs);
/// Puts the inputs on a backend.
Feeds upload(const PreparedInputs& inputs, Backend& backend);

} // namespace tensorscope
