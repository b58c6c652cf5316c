// Differentiates a function, and runs the ONNX model that the first argument names on random inputs.

#include "core/autodiff/Walker.h"
#include "core/cpu/CpuBackend.h"
#include "core/debug/Inputs.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/tensor/Operations.h"
#include "gpu/VulkanBackend.h"

#include <fmt/core.h>

using namespace tensorscope;

int main(int argc, char** argv)
try {
    const auto cpu = makeCpuBackend();
    const auto backend = vulkanDevices().empty() ? cpu : makeVulkanBackend({}, cpu);

    const auto x = Tensor::from(Data::scalar(0.5, DType::Float32), *backend).requiringGradient();
    fmt::print("d tanh(x²) / dx at 0.5 is {:.5f}\n", backward(tanh(x * x)).wrt(x).toData().at(0));

    const auto model = std::make_shared<const Model>(readOnnx(argc > 1 ? argv[1] : "model.onnx"));
    Feeds feeds;
    for (const auto& [input, shape] : completeShapes(model->graph, {}))
        feeds[input] = Tensor::from(randomInput(model->graph, input, shape, 0), *backend);
    Run run(std::make_shared<Program>(model, standardOperators(), backend), feeds);
    for (const auto& output : run.outputs())
        fmt::print("{} gives {}, beginning with {:.4f}\n", model->name, shapeText(output.shape()), output.at(0));
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
