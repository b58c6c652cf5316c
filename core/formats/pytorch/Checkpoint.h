#pragma once

#include "core/formats/pytorch/StoredTensor.h"

namespace tensorscope::pytorch {

struct Checkpoint {
    /// The model's own, as its state_dict names them: those under a key such as "state_dict", or else all.
    std::vector<StoredTensor> state;
    std::vector<StoredTensor> others; ///< such as an optimiser's
    std::shared_ptr<const Archive> archive; ///< null for the format from before PyTorch 1.6
};

/// The tensors of what torch.save or torch.jit.save wrote. None of its code runs. Errors do not name the file.
Checkpoint readCheckpoint(const std::shared_ptr<const Source>& source);

} // namespace tensorscope::pytorch
