#pragma once

#include "core/tensor/Data.h"

#include <cstdio>

namespace tensorscope {

/// Moves arrays into a temporary file that has no name. The system brings their pages in as they are read, and takes
/// them away again when memory is short.
class Spill {
public:
    /// The result outlives this. Fails if the disk is full.
    Data keep(const Data& data);

private:
    std::shared_ptr<std::FILE> m_file;
    std::size_t m_size = 0;
};

} // namespace tensorscope
