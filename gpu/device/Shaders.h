#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tensorscope::gpu {

/// One build of a file in shaders/.
struct Shader {
    std::string_view name;
    std::string_view variant;
    std::span<const std::uint32_t> code;
};

/// Every build that shaders/CMakeLists.txt lists.
std::span<const Shader> embeddedShaders();

/// What a pipeline is made from. The names must outlive the backend.
struct Program {
    std::string_view name;
    std::string_view variant;
    /// Specialisation constants by id: the group's size, the input's and the result's DType, the shader's own, the size
    /// of the full subgroups that it relies on or 0, a chain's, and the sizes of cooperative matrices.
    std::array<std::uint32_t, 31> constants{};
    static constexpr std::size_t subgroupConstant = 14;

    std::uint32_t subgroupSize() const { return constants[subgroupConstant]; }
    /// Gives it full subgroups of Capabilities::subgroupSize.
    Program withSubgroups(std::uint32_t size) const
    {
        auto program = *this;
        program.constants[subgroupConstant] = size;
        return program;
    }
    bool operator==(const Program&) const = default;
};

} // namespace tensorscope::gpu
