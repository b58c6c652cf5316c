#pragma once

#include "core/tensor/KernelCall.h"
#include "gpu/kernels/Launcher.h"

namespace tensorscope::gpu {

/// Where a kernel's last dispatch puts its results: into a row-major tensor, or through an epilogue. The other side is
/// shaders/include/epilogue.glsl.
class Destination {
public:
    /// The epilogue may be null, and must outlive this.
    Destination(Launcher& gpu, const TensorType& type, const Epilogue* epilogue);

    /// Fills in the dispatch's result, and the epilogue.
    Tensor launch(Dispatch dispatch) const;

private:
    Launcher& m_gpu;
    const Epilogue* m_epilogue;
    Tensor m_result;
};

} // namespace tensorscope::gpu
