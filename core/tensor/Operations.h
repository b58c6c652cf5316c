#pragma once

/// Every function over tensors. They validate, broadcast and promote, and fail with the shapes named.
/// Operands may mix a backend with its host; the result is then on the backend.

#include "core/tensor/Backend.h" // IWYU pragma: export
#include "core/tensor/Elementwise.h" // IWYU pragma: export
#include "core/tensor/Moves.h" // IWYU pragma: export
#include "core/tensor/Products.h" // IWYU pragma: export
#include "core/tensor/Reductions.h" // IWYU pragma: export
#include "core/tensor/Views.h" // IWYU pragma: export
