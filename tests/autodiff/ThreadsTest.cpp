#include "core/autodiff/Walker.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/Operations.h"

#include <array>
#include <numeric>
#include <thread>

using namespace tensorscope;

/// Differentiates graphs on several threads, which share the backend, a leaf and an inner node. It also runs under
/// ThreadSanitizer, and so does without Qt Test, whose own thread is not instrumented.
int main()
{
    const auto cpu = makeCpuBackend(1);
    const auto valueOf = [](const Tensor& x) { return x.toData().at(0); };
    const auto weight = full({16, 2, 3, 3}, 0.25, DType::Float32, *cpu).requiringGradient();
    const auto shared = 2 * weight;
    std::array<int, 4> wrong{};
    {
        std::vector<std::jthread> threads;
        for (int thread = 0; thread < std::ssize(wrong); ++thread) {
            threads.emplace_back([&, thread] {
                for (int round = 1; round <= 50; ++round) {
                    const auto x = full({1, 2, 3, 3}, thread + round, DType::Float32, *cpu).requiringGradient();
                    const auto features = reshape(relu(conv(x, shared, {})), {4, 4});
                    const auto gradients = backward(matmul(features, fullLike(features, 1)));
                    wrong[thread] +=
                        valueOf(gradients.wrt(x)) != 32 || valueOf(gradients.wrt(weight)) != 8 * (thread + round) ? 1
                                                                                                                  : 0;
                }
            });
        }
    }
    const auto total = std::accumulate(wrong.begin(), wrong.end(), 0);
    fmt::print("{} wrong gradients\n", total);
    return total == 0 ? 0 : 1;
}
