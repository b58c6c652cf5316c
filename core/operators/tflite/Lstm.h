#pragma once

#include "core/operators/Call.h"

namespace tensorscope::tflite {

enum LstmGate : std::uint8_t { InputGate, ForgetGate, CellGate, OutputGate };

/// Where one direction of an LSTM has its inputs. Without an input gate, it admits what it forgets.
struct LstmSlots {
    int first = 1;
    int outputState = 18; ///< the cell's follows it
    bool hasNorms = true;

    int weights(LstmGate gate) const { return first + gate; }
    int recurrentWeights(LstmGate gate) const { return first + 4 + gate; }
    int peephole(LstmGate gate) const { return first + 8 + (gate == OutputGate ? 2 : gate); }
    int bias(LstmGate gate) const { return first + 11 + gate; }
    /// Its bias follows it.
    int projection() const { return first + 15; }
    static int norm(LstmGate gate) { return 20 + gate; }
};

/// The state that an input gives, or else one that is all `usual`.
Tensor firstState(const Call& call, int input, const TensorType& type, double usual = 0);
/// A sequence as [steps, batch, features], and back.
Tensor timeFirst(const Call& call, const Tensor& x);

} // namespace tensorscope::tflite
