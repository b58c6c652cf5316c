#pragma once

#include "core/system/File.h"
#include "core/tensor/Data.h"
#include <optional>

namespace tensorscope {

/// Moves arrays into a temporary file that has no name. The system brings their pages in as they are read, and takes
/// them away again when memory is short.
class Spill {
public:
    /// The result outlives this. Fails if the disk is full.
    Data keep(const Data& data);

private:
    std::optional<host_system::File> m_file;
    std::size_t m_size = 0;
};

} // namespace tensorscope
