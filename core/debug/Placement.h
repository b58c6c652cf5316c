#pragma once

#include "core/debug/Program.h"
#include "core/debug/RunRecord.h"

/// Where one layer is computed: on the device, on its host, or for its shapes alone.
namespace tensorscope {

struct LayerContext {
    /// Whether its kernels get an interval of their own, and whether that is timed.
    bool opensInterval = true;
    bool isTimed = false;
    std::uint64_t stream = 0;
    const std::function<bool()>& isCancelled;
    /// Runs one of its subgraphs on some inputs, with the tensors that it captures.
    std::function<std::vector<Tensor>(std::string_view, std::span<const Tensor>, std::span<const Tensor>)> runBody;
};

struct ComputedLayer {
    Results results; ///< by output
    LayerRecord record; ///< with a time only if the host did the work
};

/// The layer must have an operator. The inputs are in the order of Layer::operands().
ComputedLayer computeLayer(const Program& program, LayerId id, std::vector<Tensor> inputs, const LayerContext& context);

/// On the meta backend, a tensor of the type that a value declares, which carries shapes past a layer that fails. Else
/// empty.
Tensor standInFor(const Value& value, Backend& backend);

} // namespace tensorscope
