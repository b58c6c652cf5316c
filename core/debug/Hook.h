#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Error.h"
#include "core/tensor/Tensor.h"

namespace tensorscope {

class Run;

/// Sees or replaces what a run makes. Any function may be empty. Only those that are given a run may use one.
struct Hook {
    /// Is given each result as it is first made. Later layers get whatever it puts in its place.
    std::function<void(ValueId, Tensor&)> onResult;
    /// After each step, whether the layer succeeded or not.
    std::function<void(Run&, LayerId)> afterLayer;
    /// After each run of a subgraph, however deep, which then keeps all its tensors.
    std::function<void(Run&)> afterBody;
    /// Before a tensor is dropped for lack of room. It is passed over if it finds no memory to look.
    std::function<void(ValueId, const Tensor&)> beforeDropping;
    /// Is asked for a dropped tensor before that is computed again; an empty one means that it has none.
    std::function<Tensor(ValueId)> lookUp;

    void showDropped(ValueId value, const Tensor& tensor) const
    try {
        if (beforeDropping)
            beforeDropping(value, tensor);
    } catch (const OutOfMemory&) {
        // It can ask for the tensor again, once there is room.
        return;
    }
};

} // namespace tensorscope
