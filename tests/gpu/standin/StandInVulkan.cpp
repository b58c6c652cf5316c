// A stand-in for Vulkan's loader, which plays the drivers that the tests do not have.
#include "tests/gpu/standin/StandInVulkan.h"

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

namespace tensorscope::test {
namespace {

struct Objects {
    std::mutex mutex;
    std::map<VkDeviceMemory, VkDeviceSize> memory;
    std::map<VkShaderModule, const std::uint32_t*> modules;
    std::map<VkPipeline, const std::uint32_t*> pipelines;
    std::map<VkCommandBuffer, VkPipeline> bound;
};

Objects& objects()
{
    static Objects all;
    return all;
}

/// The function that one of those below stands in for.
template <auto function>
std::atomic<decltype(function)>& real()
{
    static std::atomic<decltype(function)> pointer;
    return pointer;
}

template <typename Structure>
Structure* inChain(const void* chain, VkStructureType type)
{
    auto* each = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain));
    while (each != nullptr && each->sType != type)
        each = each->pNext;
    return reinterpret_cast<Structure*>(each);
}

void getProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties)
{
    real<getProperties>().load()(device, properties);
    properties->driverVersion += standIn().addedToDriverVersion;
    if (standIn().isHardware)
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

void getProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties)
{
    real<getProperties2>().load()(device, properties);
    auto* buffers = inChain<VkPhysicalDeviceMaintenance4Properties>(
        properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
    if (buffers != nullptr && standIn().maxBufferSize > 0)
        buffers->maxBufferSize = standIn().maxBufferSize;
    auto* subgroups = inChain<VkPhysicalDeviceSubgroupSizeControlProperties>(
        properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
    if (subgroups != nullptr && standIn().variesSubgroups) {
        subgroups->maxSubgroupSize = 128;
        subgroups->requiredSubgroupSizeStages = 0;
    }
}

void getMemoryProperties(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* properties)
{
    real<getMemoryProperties>().load()(device, properties);
    for (auto& heap : properties->memoryHeaps)
        heap.size = standIn().heapBytes > 0 ? standIn().heapBytes.load() : heap.size;
}

VkResult createBuffer(
    VkDevice device, const VkBufferCreateInfo* info, const VkAllocationCallbacks* with, VkBuffer* made)
{
    standIn().largestBuffer = std::max<std::uint64_t>(standIn().largestBuffer, info->size);
    return real<createBuffer>().load()(device, info, with, made);
}

VkResult allocateMemory(
    VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* with, VkDeviceMemory* made)
{
    const std::scoped_lock lock(objects().mutex);
    auto total = info->allocationSize;
    for (const auto& [handle, size] : objects().memory)
        total += size;
    if (standIn().freeBytes > 0 && total > standIn().freeBytes) {
        ++standIn().refusedAllocations;
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    const auto result = real<allocateMemory>().load()(device, info, with, made);
    if (result == VK_SUCCESS)
        objects().memory[*made] = info->allocationSize;
    return result;
}

void freeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* with)
{
    const std::scoped_lock lock(objects().mutex);
    objects().memory.erase(memory);
    real<freeMemory>().load()(device, memory, with);
}

VkResult createShaderModule(
    VkDevice device, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* with, VkShaderModule* made)
{
    // In SPIR-V, five words of header come first, and each instruction begins with its length and its opcode.
    constexpr std::uint32_t addFloats = 129;
    constexpr std::uint32_t subtractFloats = 131;
    std::vector code(info->pCode, info->pCode + info->codeSize / 4);
    for (std::size_t at = 5; standIn().spoilsSums && at < code.size(); at += code[at] >> 16U)
        code[at] += (code[at] & 0xffffU) == addFloats ? subtractFloats - addFloats : 0;
    auto changed = *info;
    changed.pCode = code.data();
    const auto result = real<createShaderModule>().load()(device, &changed, with, made);
    ++standIn().shaderModules;
    const std::scoped_lock lock(objects().mutex);
    objects().modules[*made] = info->pCode;
    return result;
}

VkResult createPipelines(VkDevice device, VkPipelineCache cache, std::uint32_t /*count*/,
    const VkComputePipelineCreateInfo* info, const VkAllocationCallbacks* with, VkPipeline* made)
{
    // A shader that relies on a size gets subgroups that are narrower, as it would from Intel's driver.
    auto specialisation = *info->stage.pSpecializationInfo;
    std::vector<std::uint32_t> constants(specialisation.dataSize / 4);
    std::memcpy(constants.data(), specialisation.pData, specialisation.dataSize);
    constants.back() *= standIn().variesSubgroups ? 2 : 1;
    specialisation.pData = constants.data();
    auto changed = *info;
    changed.stage.pSpecializationInfo = &specialisation;
    const auto result = real<createPipelines>().load()(device, cache, 1, &changed, with, made);
    const std::scoped_lock lock(objects().mutex);
    objects().pipelines[*made] = objects().modules[info->stage.module];
    return result;
}

void bindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    real<bindPipeline>().load()(commands, point, pipeline);
    const std::scoped_lock lock(objects().mutex);
    objects().bound[commands] = pipeline;
}

void dispatch(VkCommandBuffer commands, std::uint32_t width, std::uint32_t height, std::uint32_t depth)
{
    const std::scoped_lock lock(objects().mutex);
    if (objects().pipelines[objects().bound[commands]] != standIn().idleShader)
        real<dispatch>().load()(commands, width, height, depth);
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* infos, VkFence fence)
{
    ++standIn().submissions;
    return real<submit>().load()(queue, count, infos, fence);
}

/// A loss is usually found here, while the host waits for work that the device has taken.
VkResult waitForFences(VkDevice device, std::uint32_t count, const VkFence* fences, VkBool32 all, std::uint64_t timeout)
{
    const auto result = real<waitForFences>().load()(device, count, fences, all, timeout);
    return standIn().isLost ? VK_ERROR_DEVICE_LOST : result;
}

template <auto function>
PFN_vkVoidFunction inPlaceOf(PFN_vkVoidFunction found)
{
    real<function>() = reinterpret_cast<decltype(function)>(found);
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction findForDevice(VkDevice device, const char* name);

PFN_vkVoidFunction standInFor(std::string_view name, PFN_vkVoidFunction found)
{
    static const std::map<std::string_view, PFN_vkVoidFunction (*)(PFN_vkVoidFunction)> table{
        {"vkGetDeviceProcAddr", inPlaceOf<findForDevice>}, {"vkGetPhysicalDeviceProperties", inPlaceOf<getProperties>},
        {"vkGetPhysicalDeviceProperties2", inPlaceOf<getProperties2>},
        {"vkGetPhysicalDeviceMemoryProperties", inPlaceOf<getMemoryProperties>},
        {"vkCreateBuffer", inPlaceOf<createBuffer>}, {"vkAllocateMemory", inPlaceOf<allocateMemory>},
        {"vkFreeMemory", inPlaceOf<freeMemory>}, {"vkCreateShaderModule", inPlaceOf<createShaderModule>},
        {"vkCreateComputePipelines", inPlaceOf<createPipelines>}, {"vkCmdBindPipeline", inPlaceOf<bindPipeline>},
        {"vkCmdDispatch", inPlaceOf<dispatch>}, {"vkQueueSubmit", inPlaceOf<submit>},
        {"vkWaitForFences", inPlaceOf<waitForFences>}};
    const auto entry = table.find(name);
    return entry == table.end() || found == nullptr ? found : entry->second(found);
}

PFN_vkVoidFunction findForDevice(VkDevice device, const char* name)
{
    return standInFor(name, real<findForDevice>().load()(device, name));
}

} // namespace

StandIn& standIn()
{
    static StandIn one;
    return one;
}

void resetStandIn()
{
    std::construct_at(&standIn());
}

} // namespace tensorscope::test

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name)
{
    static const auto real = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        dlsym(dlopen(TENSORSCOPE_REAL_LOADER, RTLD_NOW | RTLD_LOCAL), "vkGetInstanceProcAddr"));
    return tensorscope::test::standInFor(name, real(instance, name));
}
