#include "core/cpu/MemoryPool.h"

#include "core/system/System.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace tensorscope::cpu {
namespace {

constexpr std::size_t cacheLine = 64;
constexpr std::size_t smallPage = 4096;
/// The C library recycles smaller blocks well enough.
constexpr std::size_t smallestPooled = std::size_t{32} << 10;
constexpr std::size_t mostBytesPastPeak = std::size_t{64} << 20;
constexpr std::size_t mostIdleBytes = std::size_t{1} << 30;

std::size_t roundUp(std::size_t size, std::size_t step)
{
    return (size + step - 1) / step * step;
}

/// Eight sizes to an octave, so that similar tensors share blocks.
std::size_t sizeClass(std::size_t size)
{
    return roundUp(std::max(size, cacheLine), std::max(std::bit_floor(size) / 8, cacheLine));
}

} // namespace

void MemoryPool::Free::operator()(std::byte* bytes) const
{
    std::free(bytes);
}

MemoryPool::Block MemoryPool::freshBlock(std::size_t size)
{
    auto* bytes = host_system::allocate(size);
    if (!bytes)
        throw OutOfMemory(fmt::format(
            "there is not enough memory for a tensor of {:.1f} GiB", static_cast<double>(size) / (1 << 30)));
    return {std::unique_ptr<std::byte, Free>(bytes), size, true};
}

std::shared_ptr<std::byte> MemoryPool::allocate(std::size_t byteCount, std::chrono::steady_clock::duration* spent)
{
    const auto size = sizeClass(byteCount);
    if (size < smallestPooled)
        return std::move(freshBlock(size).bytes);
    const auto start = std::chrono::steady_clock::now();
    auto block = take(size);
    if (block.isFresh && spent != nullptr) {
        for (std::size_t place = 0; place < byteCount; place += smallPage)
            block.bytes.get()[place] = {};
        *spent += std::chrono::steady_clock::now() - start;
    }
    return {block.bytes.release(), [pool = shared_from_this(), size](std::byte* bytes) {
                pool->keep({std::unique_ptr<std::byte, Free>(bytes), size});
            }};
}

MemoryPool::Block MemoryPool::take(std::size_t size)
{
    const std::scoped_lock lock(m_mutex);
    Block block;
    // The newest block is the likeliest to be in the cache.
    const auto found = std::ranges::find(m_idle.rbegin(), m_idle.rend(), size, &Block::size);
    if (found != m_idle.rend()) {
        block = std::move(*found);
        m_idle.erase(std::next(found).base());
        m_idleBytes -= size;
    } else {
        // A network's stages use different sizes, so a repeated run needs a few times its peak to find them all.
        // A large run gets little more than its peak, or it would break its memory budget.
        const auto needed = m_usedBytes + size;
        shrinkTo(std::min(4 * m_mostUsedBytes, std::max(m_mostUsedBytes, needed) - needed + mostBytesPastPeak));
        block = freshBlock(size);
    }
    m_usedBytes += size;
    m_mostUsedBytes = std::max(m_mostUsedBytes, m_usedBytes);
    return block;
}

void MemoryPool::keep(Block block)
{
    const std::scoped_lock lock(m_mutex);
    m_usedBytes -= block.size;
    m_idleBytes += block.size;
    m_idle.push_back(std::move(block));
    shrinkTo(mostIdleBytes);
}

void MemoryPool::shrinkTo(std::size_t idleBytes)
{
    auto end = m_idle.begin();
    for (; m_idleBytes > idleBytes; ++end)
        m_idleBytes -= end->size;
    m_idle.erase(m_idle.begin(), end);
}

} // namespace tensorscope::cpu
