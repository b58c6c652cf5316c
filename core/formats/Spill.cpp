#include "core/formats/Spill.h"

#include "core/tensor/Error.h"

#include <system_error>
#include <utility>
#include <vector>

namespace tensorscope {

Data Spill::keep(const Data& data)
try {
    // A multiple of every system's page.
    constexpr std::size_t alignment = 1 << 16;
    const auto size = data.byteCount();
    if (size < alignment)
        return data;
    if (!m_file)
        m_file = host_system::File::temporary();
    m_file->writeAt(m_size, data.bytes());
    const auto start = std::exchange(m_size, m_size + (size + alignment - 1) / alignment * alignment);
    return {data.dtype(), data.shape(), m_file->map(start, size)};
} catch (const std::system_error& error) {
    fail("the tensors past the memory budget cannot go to a temporary file: {}", error.code().message());
}

} // namespace tensorscope
