#pragma once

#include "gpu/device/Device.h"
#include "gpu/device/Shaders.h"

#include <filesystem>
#include <future>
#include <unordered_map>

namespace tensorscope::gpu {

/// Compiles programs when they are first asked for. All share one layout: push constants and one uniform buffer.
class Pipelines {
public:
    /// The least that Vulkan promises.
    static constexpr std::uint32_t pushConstantBytes = 128;

    /// Starts from the cache in a folder, unless that is empty.
    Pipelines(const Device& device, const std::filesystem::path& cacheFolder);
    /// Saves the cache.
    ~Pipelines();

    VkPipeline get(const Program& program);
    /// Whether a program has been asked for, or is being compiled ahead.
    bool knows(const Program& program) const { return m_pipelines.contains(program); }
    /// Starts compiling a program on another thread, if there are cores to spare.
    void compileAhead(const Program& program);
    VkDescriptorSetLayout setLayout() const { return m_setLayout; }
    VkPipelineLayout layout() const { return m_layout; }

private:
    struct Hash {
        std::size_t operator()(const Program& program) const;
    };

    struct Entry {
        std::future<Owned<VkPipeline>> ahead;
        Owned<VkPipeline> pipeline;
    };

    Owned<VkPipeline> compile(const Program& program) const;

    const Device& m_device;
    std::filesystem::path m_cacheFile;
    std::size_t m_savedHash = 0;
    Owned<VkDescriptorSetLayout> m_setLayout;
    Owned<VkPipelineLayout> m_layout;
    Owned<VkPipelineCache> m_cache;
    std::unordered_map<Program, Entry, Hash> m_pipelines;
};

} // namespace tensorscope::gpu
