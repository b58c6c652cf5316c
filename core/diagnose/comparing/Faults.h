#pragma once

#include "core/diagnose/comparing/Sweep.h"

namespace tensorscope::comparing {

/// A result that is not the reference's although all that is paired before it is.
struct Fault {
    Pairing pairing;
    std::vector<LayerId> region; ///< the layers since those pairings, in order
    std::vector<LayerId> suspects; ///< those of them in which it can lie
    LayerId layer = noLayer; ///< the likeliest
    std::string cause;
    Fix fix;
};

/// Finds the faults of a sweep, and has it go on from the reference's tensor after each. `outputs` pairs the model's
/// with the reference's.
std::vector<Fault> findFaults(Sweep& sweep, const std::map<ValueId, ValueId>& outputs);

/// The layers that make a value of the last paired tensors, in order.
std::vector<LayerId> regionBefore(const Sweep& sweep, ValueId value);
/// The paired tensors that they read.
std::vector<ValueId> frontierOf(const Sweep& sweep, const std::vector<LayerId>& region);
/// The one of some layers that does their real work: the last with weights, or else the last that changes values.
LayerId principalOf(const Graph& graph, const std::vector<LayerId>& layers);

/// Tries changes to the region that the reference suggests. One that removes the difference is the fault's cause.
void explain(Fault& fault, Sweep& sweep);

/// How a tensor follows from another of its shape, as words after "is the reference's"; empty if in no simple way.
std::string relationBetween(const Tensor& ours, const Tensor& theirs);

} // namespace tensorscope::comparing
