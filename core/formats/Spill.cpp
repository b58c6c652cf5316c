#include "core/formats/Spill.h"

#include "core/tensor/Error.h"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>
#include <vector>

namespace tensorscope {

Data Spill::keep(const Data& data)
{
    // A multiple of every system's page.
    constexpr std::size_t alignment = 1 << 16;
    const auto size = data.byteCount();
    if (size < alignment)
        return data;
    const auto check = [](bool succeeded) {
        if (!succeeded)
            fail("the tensors past the memory budget cannot go to a temporary file: {}",
                std::generic_category().message(errno));
    };
    if (!m_file) {
        auto* file = std::tmpfile();
        check(file != nullptr);
        m_file = {file, [](std::FILE* opened) { static_cast<void>(std::fclose(opened)); }};
    }
    const auto start = static_cast<off_t>(m_size);
    check(fseeko(m_file.get(), start, SEEK_SET) == 0 && std::fwrite(data.bytes().data(), 1, size, m_file.get()) == size
        && std::fflush(m_file.get()) == 0);
    m_size += (size + alignment - 1) / alignment * alignment;
    void* pages = mmap(nullptr, size, PROT_READ, MAP_SHARED, fileno(m_file.get()), start);
    check(pages != MAP_FAILED);
    return {data.dtype(), data.shape(),
        {static_cast<std::byte*>(pages), [size](std::byte* bytes) { munmap(bytes, size); }}};
}

} // namespace tensorscope
