#pragma once

#include "core/debug/Run.h"
#include "core/train/Dataset.h"

namespace tensorscope {

/// Makes a model that was exported for one size of batch take any, by loosening the Reshapes that spell that size out.
/// It is run on some examples, together and apart, to see that no example reaches another's result.
///
/// Gives nothing if that works. Else the model stays as it was, and this gives the size that it takes.
std::optional<std::int64_t> loosenBatch(Model& model, ValueId output, const Dataset& examples,
    const std::shared_ptr<const Registry>& registry, const std::shared_ptr<Backend>& backend);

} // namespace tensorscope
