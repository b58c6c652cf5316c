#pragma once

#include "core/backward/Objective.h"

namespace tensorscope {

enum class AttributionMethod : std::uint8_t { Saliency, SmoothGrad, Integrated, GradCam };

struct AttributionRequest {
    AttributionMethod method = AttributionMethod::Saliency;
    Objective objective;
    /// The tensor to attribute to. By default the largest floating input, or the embeddings of a token input, or for
    /// Grad-CAM the last feature map or the tokens that a vision transformer's last attention reads.
    ValueId value = noValue;
    /// SmoothGrad's noisy inputs, 32 by default; or the points on the path of integrated gradients, by default 50 and
    /// doubled up to 800 until they account for the change in L within 1%.
    int samples = 0;
    /// SmoothGrad's standard deviation, as a share of the tensor's range.
    double noise = 0.15;
    std::uint64_t seed = 0;
    /// Is told the share that is done; returning false cancels, with an Error.
    std::function<bool(double)> proceeds;
    /// Whether an input of three axes is a picture, and not a batch of sequences.
    bool hasPicture = false;
};

struct Attribution {
    ValueId value = noValue;
    /// In the tensor's shape: |gradient| for saliency, its mean for SmoothGrad, and signed shares of L for integrated
    /// gradients. Grad-CAM's has one channel, and zeros for tokens that are no patches. For a text's tokens, there is
    /// one number a token.
    Data values;
    /// Of the batch's first item, with the channels taken together: a matrix for a picture, else a vector.
    Data map;
    /// Whether the map's rows and columns are those of the input picture.
    bool liesOverPicture = false;
    /// The integer input whose tokens the map is for, or noValue.
    ValueId tokens = noValue;
    int samples = 1;
    /// For integrated gradients: L less its value for a tensor of zeros, and the sum of `values`.
    double change = 0;
    double total = 0;
};

/// Says which parts of an input the objective rests on.
Attribution attribute(const std::shared_ptr<Program>& program, const Feeds& feeds, const AttributionRequest& request);

} // namespace tensorscope
