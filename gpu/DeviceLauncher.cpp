#include "gpu/DeviceLauncher.h"

#include <cstring>

namespace tensorscope::gpu {

namespace {

class DeviceBuffer final : public Buffer {
public:
    DeviceBuffer(std::shared_ptr<Backend> backend, std::size_t byteCount, std::shared_ptr<const Allocation> memory)
        : Buffer(std::move(backend), byteCount), m_memory(std::move(memory))
    {
    }

    const std::shared_ptr<const Allocation>& memory() const { return m_memory; }

private:
    std::shared_ptr<const Allocation> m_memory;
};

/// OPERANDS of shaders/include/launch.glsl, and then a shader's own.
struct PushConstants {
    VkDeviceAddress result = 0;
    std::array<VkDeviceAddress, 3> inputs{};
    VkDeviceAddress fault = 0;
    std::uint32_t firstGroup = 0;
    std::uint32_t groupCount = 0;
    std::array<std::uint32_t, 20> parameters{};
};
static_assert(sizeof(PushConstants) == Pipelines::pushConstantBytes);

const DeviceBuffer& bufferOf(const Tensor& tensor)
{
    return static_cast<const DeviceBuffer&>(*tensor.buffer());
}

const Allocation& memoryOf(const Tensor& tensor)
{
    return *bufferOf(tensor).memory();
}

/// Other memory that a device can write to is very slow to read.
bool hasCachedStaging(const VkPhysicalDeviceMemoryProperties& memory)
{
    constexpr VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    return std::ranges::any_of(std::span(memory.memoryTypes).first(memory.memoryTypeCount),
        [](const VkMemoryType& type) { return (type.propertyFlags & wanted) == wanted; });
}

Range rangeOf(const Tensor& tensor)
{
    const auto begin = memoryOf(tensor).address();
    return {begin, begin + tensor.buffer()->byteCount()};
}

} // namespace

DeviceLauncher::DeviceLauncher(Backend& backend, const Device& device, const std::filesystem::path& pipelineCacheFolder)
    : m_backend(backend), m_device(device), m_pipelines(device, pipelineCacheFolder), m_queue(device),
      m_geometry(device, m_queue, m_pipelines.setLayout()), m_tiler(device.adapter().capabilities)
{
}

DeviceLauncher::~DeviceLauncher()
{
    m_device.api().vkDeviceWaitIdle(m_device.handle());
}

Tensor DeviceLauncher::makeTensor(TensorType type, MemoryPool::Use use)
{
    const auto count = elementCount(type.shape);
    if (count > mostElements) {
        throw Unsupported(fmt::format("a {} tensor has more than the {} elements that Vulkan can index; use the CPU",
            shapeText(type.shape), mostElements));
    }
    const auto size = static_cast<std::size_t>(count) * sizeOf(type.dtype);
    auto memory = size > 0 && use == MemoryPool::Use::Results && kept() != nullptr
        ? m_kept->allocate(size)
        : std::make_shared<const Allocation>(size > 0 ? m_queue.allocate(use, size) : Allocation());
    return {std::make_shared<DeviceBuffer>(m_backend.shared_from_this(), size, std::move(memory)), std::move(type)};
}

Tensor DeviceLauncher::allocate(TensorType type)
{
    return makeTensor(std::move(type), MemoryPool::Use::Results);
}

/// Rules and operators send the same few numbers again and again, and each copy would cost a command.
Tensor DeviceLauncher::sendScalar(const Data& data)
{
    constexpr std::size_t mostScalars = 1024;
    std::uint64_t bits = 0;
    std::memcpy(&bits, data.bytes().data(), data.byteCount());
    if (m_scalars.size() == mostScalars)
        m_scalars.clear();
    auto& memory = m_scalars[bits];
    if (!memory) {
        auto fresh = std::make_shared<Allocation>(m_queue.allocate(MemoryPool::Use::Uploads, sizeof bits));
        m_queue.upload(std::as_bytes(std::span(&bits, 1)), *fresh);
        memory = std::move(fresh);
    }
    return {std::make_shared<DeviceBuffer>(m_backend.shared_from_this(), data.byteCount(), memory),
        {data.dtype(), data.shape()}};
}

Tensor DeviceLauncher::send(const Data& data)
{
    auto tensor = makeTensor({data.dtype(), data.shape()}, MemoryPool::Use::Uploads);
    m_queue.upload(data.bytes(), memoryOf(tensor));
    return tensor;
}

/// Copying a large result on into fresh memory would take several times as long as its way from the device.
std::shared_ptr<Allocation> DeviceLauncher::lend(std::size_t size)
try {
    constexpr std::size_t leastWorthLending = std::size_t{256} << 10U;
    constexpr std::size_t mostLent = std::size_t{128} << 20U;
    if (size < leastWorthLending || m_lentBytes + size > mostLent || !hasCachedStaging(m_device.adapter().memory))
        return nullptr;
    auto memory = std::make_unique<Allocation>(m_queue.allocate(MemoryPool::Use::Staging, size));
    m_lentBytes += size;
    return {memory.release(), [this, size, alive = m_backend.shared_from_this()](Allocation* lent) {
                std::default_delete<Allocation>()(lent);
                m_lentBytes -= size;
            }};
} catch (const OutOfMemory&) {
    return nullptr;
}

std::vector<Data> DeviceLauncher::fetch(std::span<const Tensor> tensors)
{
    if (kept() != nullptr)
        throw NotKeepable();
    std::vector<Data> arrays;
    std::vector<Queue::Download> downloads;
    for (const auto& tensor : tensors) {
        const auto lent = lend(tensor.byteCount());
        arrays.push_back(
            lent ? Data(tensor.dtype(), tensor.shape(), {lent, lent->bytes()}) : Data(tensor.dtype(), tensor.shape()));
        m_fetchedBytes += tensor.byteCount();
        downloads.push_back(
            {&memoryOf(tensor), tensor.offset() * sizeOf(tensor.dtype()), arrays.back().writableBytes(), lent.get()});
    }
    m_queue.download(downloads);
    return arrays;
}

std::uint64_t DeviceLauncher::addressOf(const Tensor& tensor) const
{
    return memoryOf(tensor).address() + tensor.offset() * sizeOf(tensor.dtype());
}

std::shared_ptr<KeptBatches> DeviceLauncher::startKeeping()
{
    if (m_kept)
        return nullptr;
    m_keeper = std::this_thread::get_id();
    return m_kept = std::make_shared<KeptBatches>(m_device, m_queue, m_pipelines.setLayout());
}

void DeviceLauncher::foresee(const Program& program)
{
    if (m_rehearser != std::this_thread::get_id())
        m_pipelines.compileAhead(program);
}

void DeviceLauncher::launch(const Dispatch& dispatch)
{
    if (m_rehearser == std::this_thread::get_id())
        return m_pipelines.compileAhead(dispatch.program);
    PushConstants constants{
        .result = addressOf(*dispatch.result), .groupCount = static_cast<std::uint32_t>(dispatch.groups)};
    for (std::size_t i = 0; i < dispatch.parameters.size(); ++i)
        constants.parameters.at(i) = static_cast<std::uint32_t>(dispatch.parameters[i]);
    auto* const keeper = kept();
    const auto used = [&](const Tensor& tensor) {
        if (keeper != nullptr)
            keeper->hold(bufferOf(tensor).memory());
        return rangeOf(tensor);
    };
    m_reads.clear();
    for (std::size_t i = 0; i < dispatch.inputs.size(); ++i) {
        if (const auto* input = dispatch.inputs[i]) {
            constants.inputs[i] = addressOf(*input);
            m_reads.push_back(used(*input));
        }
    }
    for (const auto& input : dispatch.indirectInputs)
        m_reads.push_back(used(input));

    auto& geometry = keeper != nullptr ? keeper->geometry() : m_geometry;
    const auto gridSize = groupsPerGrid(dispatch.effort, dispatch.groups, capabilities());
    // Beside a kernel that has to be split, recording takes no time.
    if (keeper != nullptr && (geometry.isFull() || gridSize < dispatch.groups))
        throw NotKeepable();
    Command command{.pipeline = m_pipelines.get(dispatch.program),
        .layout = m_pipelines.layout(),
        .geometry = geometry.descriptorSet(),
        .geometryOffset = geometry.offsetOf(std::as_bytes(std::span(dispatch.geometry))),
        .pushConstants = std::as_bytes(std::span(&constants, 1)),
        .reads = m_reads,
        .write = used(*dispatch.result),
        .sharesResult = dispatch.sharesResult};
    for (std::int64_t first = 0; first < dispatch.groups; first += gridSize) {
        if (first > 0) {
            m_queue.catchUp();
            if (m_queue.timeline().isCancelled())
                fail("it was cancelled");
        }
        constants.firstGroup = static_cast<std::uint32_t>(first);
        command.groups = static_cast<std::uint32_t>(std::min(gridSize, dispatch.groups - first));
        command.share = shareOfBatch(dispatch.effort, command.groups, capabilities());
        if (keeper != nullptr) {
            auto& batch = keeper->batchFor(command.share);
            if (!dispatch.checkedOperation.empty())
                constants.fault =
                    batch.watch({dispatch.checkedOperation, dispatch.checkedSize, keeper->timeline().tag()});
            return batch.dispatch(command, keeper->timeline().timedInterval());
        }
        m_queue.makeRoomFor(command.share);
        // Last, because the steps above may submit the open batch, and the fault belongs to the dispatch's batch.
        if (!dispatch.checkedOperation.empty())
            constants.fault = m_queue.watch(dispatch.checkedOperation, dispatch.checkedSize);
        m_queue.dispatch(command);
    }
}

} // namespace tensorscope::gpu
