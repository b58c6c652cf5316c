#include "gpu/device/Pipelines.h"

#include "gpu/device/CacheFile.h"

#include <algorithm>
#include <thread>

namespace tensorscope::gpu {

Pipelines::Pipelines(const Device& device, const std::filesystem::path& cacheFolder) : m_device(device)
{
    const auto& api = device.api();
    const VkDescriptorSetLayoutBinding binding{
        0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    m_setLayout = device.create(api.vkCreateDescriptorSetLayout, api.vkDestroyDescriptorSetLayout,
        VkDescriptorSetLayoutCreateInfo{
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding});
    const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, pushConstantBytes};
    m_layout = device.create(api.vkCreatePipelineLayout, api.vkDestroyPipelineLayout,
        VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
            .setLayoutCount = 1,
            .pSetLayouts = m_setLayout.address(),
            .pushConstantRangeCount = 1,
            .pPushConstantRanges = &constants});

    std::string saved;
    if (!cacheFolder.empty()) {
        // A driver ignores the cache of another version of itself, so one file to a device is enough.
        const auto& properties = device.adapter().properties;
        m_cacheFile =
            cacheFolder / fmt::format("pipelines-{:04x}-{:04x}.bin", properties.vendorID, properties.deviceID);
        saved = readCacheFile(m_cacheFile);
        m_savedHash = std::hash<std::string>()(saved);
    }
    m_cache = device.create(api.vkCreatePipelineCache, api.vkDestroyPipelineCache,
        VkPipelineCacheCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
            .initialDataSize = saved.size(),
            .pInitialData = saved.data()});
}

Pipelines::~Pipelines()
{
    if (m_cacheFile.empty() || m_pipelines.empty())
        return;
    // That waits for those being compiled ahead.
    m_pipelines.clear();
    const auto getData = m_device.api().vkGetPipelineCacheData;
    std::size_t size = 0;
    if (getData(m_device.handle(), m_cache, &size, nullptr) != VK_SUCCESS)
        return;
    std::string data(size, '\0');
    if (getData(m_device.handle(), m_cache, &size, data.data()) != VK_SUCCESS)
        return;
    data.resize(size);
    if (std::hash<std::string>()(data) != m_savedHash)
        writeCacheFile(m_cacheFile, data);
}

std::size_t Pipelines::Hash::operator()(const Program& program) const
{
    auto hash = std::hash<std::string_view>()(program.name);
    for (const auto constant : program.constants)
        hash = hash * 31 + constant;
    return hash;
}

VkPipeline Pipelines::get(const Program& program)
{
    auto& [ahead, pipeline] = m_pipelines[program];
    if (pipeline == VK_NULL_HANDLE)
        pipeline = ahead.valid() ? ahead.get() : compile(program);
    return pipeline;
}

void Pipelines::compileAhead(const Program& program)
{
    constexpr unsigned fewestCores = 4;
    if (knows(program) || m_device.adapter().info.kind == DeviceKind::Software
        || std::thread::hardware_concurrency() < fewestCores)
        return;
    m_pipelines[program].ahead = std::async([this, program] { return compile(program); });
}

Owned<VkPipeline> Pipelines::compile(const Program& program) const
{
    const auto shaders = embeddedShaders();
    const auto shader = std::ranges::find_if(shaders, [&](const Shader& candidate) {
        return candidate.name == program.name && candidate.variant == program.variant;
    });
    if (shader == shaders.end())
        throw std::logic_error(fmt::format("the shader {} was not built for {}", program.name, program.variant));

    const auto& api = m_device.api();
    const auto shaderModule = m_device.create(api.vkCreateShaderModule, api.vkDestroyShaderModule,
        VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
            .codeSize = shader->code.size_bytes(),
            .pCode = shader->code.data()});
    std::vector<VkSpecializationMapEntry> entries;
    for (std::uint32_t id = 0; id < program.constants.size(); ++id)
        entries.push_back({id, id * 4, 4});
    const VkSpecializationInfo specialisation{
        static_cast<std::uint32_t>(entries.size()), entries.data(), sizeof program.constants, program.constants.data()};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT subgroups{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT, nullptr,
        program.subgroupSize()};
    const bool hasSubgroups = program.subgroupSize() > 0;
    const VkPipelineShaderStageCreateFlags full = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .pNext = hasSubgroups && m_device.adapter().variesSubgroups ? &subgroups : nullptr,
            .flags = hasSubgroups ? full : 0,
            .stage = VK_SHADER_STAGE_COMPUTE_BIT,
            .module = shaderModule,
            .pName = "main",
            .pSpecializationInfo = &specialisation},
        .layout = m_layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(api.vkCreateComputePipelines(m_device.handle(), m_cache, 1, &info, nullptr, &pipeline),
        fmt::format("compile the shader {}", program.name));
    return m_device.own(pipeline, api.vkDestroyPipeline);
}

} // namespace tensorscope::gpu
