#pragma once

#include "core/diagnose/Reference.h"

namespace tensorscope {

/// One tensor of a model, and the one of a reference that should be the same.
struct Match {
    enum class Basis : std::uint8_t { Name, Structure, Values };

    ValueId value = noValue;
    /// The layer that answers for it: its producer or, past a quantising and dequantising pair, the layer before those.
    LayerId layer = noLayer;
    ValueId reference = noValue;
    Basis basis = Basis::Name;
    bool isRearranged = false; ///< whether one has its channels first and the other last
    Tensor expected; ///< the reference's, in the value's shape and type
    /// The scale and the zero point of the value's integers, if the reference has real numbers in their place.
    std::optional<std::pair<double, double>> encoding;

    /// The value's or the expected tensor as the numbers that it stands for.
    Data real(const Tensor& tensor) const;
};

/// "name", "structure" or "values".
std::string_view nameOf(Match::Basis basis);

/// Pairs the tensors of two runs. First by name: a tensor's, a layer's, or a module's as PyTorch has it. Then by
/// structure: outputs in order, and the same operator on matched inputs. What is left is paired where its values agree.
std::map<ValueId, Match> matchTensors(const Reference& subject, const Reference& reference);

} // namespace tensorscope
