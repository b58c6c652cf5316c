#pragma once

#include "core/formats/tfjs/Document.h"
#include "core/graph/Graph.h"

/// A layer's configuration and calls, as Keras 2, Keras 3 and TensorFlow.js each write them.
namespace tensorscope::tfjs {

/// Whose conventions a layers model follows.
struct KerasDialect {
    int version = 2;
    bool isTensorFlowJs = false;
    /// Whether resizing takes pixels to lie at their centres, as it does from TensorFlow 2 on.
    bool centresPixels = true;
    /// Whether MultiHeadAttention takes the masks off its inputs for all later layers, as it does from Keras 3.8 on.
    bool attentionTakesMasks = false;
};

/// One result of one call of a layer.
struct KerasTensor {
    std::string layer;
    std::int64_t call = 0;
    std::int64_t output = 0;
};

struct KerasCall {
    std::vector<KerasTensor> arguments;
    std::map<std::string, std::vector<KerasTensor>> named; ///< empty for one that is given as null
    Attributes options; ///< the named arguments that are no tensors
    const Json* node = nullptr; ///< as it is written
};

/// Without the wrapping of a tuple, an array or a function.
const Json& unwrapped(const Json& json);
const Json& unwrapped(Json&&) = delete;
/// Nothing unless it is a number, a flag, a text or a list of numbers.
std::optional<Attribute> settingOf(const Json& wrapped);
/// Whether it stands for one result of a layer.
bool isTensor(const Json& json);

const Json& configOf(const Json& layer);
std::string classOf(const Json& layer);
std::string layerNameOf(const Json& layer);
bool isModel(const Json& layer);
std::span<const Json> layersOf(const Json& model);
/// The numbers, flags, texts and lists of numbers, but for those that only say how weights were begun and constrained.
Attributes settingsOf(const Json& config);
std::vector<KerasCall> callsOf(const Json& layer);
/// Those in any nesting of lists and dictionaries, such as `input_layers`.
std::vector<KerasTensor> tensorsIn(const Json& structure);
/// By the keras_version that a file states, if any.
KerasDialect dialectOf(std::string_view version, const Json& model);
/// The type and the shape of the input that a layer or a model declares.
Value declaredInputOf(const Json& layer);

} // namespace tensorscope::tfjs
