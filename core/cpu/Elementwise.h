#pragma once

#include "core/cpu/Arithmetic.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/Vectorised.h"

#include <utility>

namespace tensorscope::cpu {

/// A loop over dense arrays, with the types that it reads and writes.
struct Loop {
    using Sources = std::array<const std::byte*, 3>;
    void (*run)(const Sources& sources, std::byte* target, std::int64_t count) = nullptr;
    std::array<DType, 3> sourceTypes{};
    DType targetType = DType::Float32;
};

/// The loops for inputs of a type. Only an exponent and bounds are looked at, and may make for a quicker one.
Loop loopFor(UnaryOp op, DType dtype);
Loop loopFor(BinaryOp op, DType dtype, const Tensor& second);
Loop loopFor(TernaryOp op, DType dtype, const Tensor& second, const Tensor& third);
/// Those of a chain's links.
std::vector<Loop> loopsOf(const Chain& chain, Inputs inputs);

/// Applies a loop to inputs of the result's shape, whatever their types and strides, and keeps their layout.
/// Fails for a loop that has nothing to run.
Tensor applyLoop(const Loop& loop, Inputs inputs, const TensorType& type, const Workspace& work);

namespace detail {

/// Compilers vectorise bytes more readily than bools.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

template <typename Function, bool Wide, typename... In>
void runLoop(const Loop::Sources& sources, std::byte* target, std::int64_t count)
{
    auto* out = reinterpret_cast<Stored<std::invoke_result_t<Function, In...>>*>(target);
    const auto loop = [=](const Stored<In>*... in) {
        vectorisedFor<std::conditional_t<Wide, float, void>>([=] {
#pragma omp simd
            for (std::int64_t i = 0; i < count; ++i)
                out[i] = Function{}(static_cast<In>(in[i])...);
        });
    };
    [&]<std::size_t... I>(std::index_sequence<I...>) { loop(reinterpret_cast<const Stored<In>*>(sources[I])...); }(
        std::index_sequence_for<In...>{});
}

} // namespace detail

/// The loop that applies a function without state to elements of these types. Vectorised if they are float.
template <typename... In, typename Function>
Loop loopOf(Function /*function*/)
{
    return {&detail::runLoop<Function, (std::is_same_v<In, float> || ...), In...>, {dtypeOf<In>()...},
        dtypeOf<std::invoke_result_t<Function, In...>>()};
}

/// The same for a function that calls the C library, and so gains nothing from wider vectors.
template <typename... In, typename Function>
Loop scalarLoopOf(Function /*function*/)
{
    return {
        &detail::runLoop<Function, false, In...>, {dtypeOf<In>()...}, dtypeOf<std::invoke_result_t<Function, In...>>()};
}

} // namespace tensorscope::cpu
