#include "app/media/Heatmap.h"
#include "core/debug/Inputs.h"
#include "core/debug/Stopwatch.h"
#include "core/tensor/Operations.h"
#include "gpu/Devices.h"
#include "gpu/VulkanBackend.h"

using namespace tensorscope;

/// Looks at a weight as the inspector does, and prints the bytes that come to the host for each part of that.
int main(int argc, char** argv)
try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.size() < 2)
        fail("usage: bench_look 128000x4096 vulkan|cpu [float32|float16|…]");
    Devices devices;
    const auto backend = devices.open(arguments[1]);
    Data values(DType::Float32, parseShape(arguments[0]));
    for (std::uint32_t state = 1; auto& value : values.writableValues<float>())
        value = static_cast<float>(state = state * 1664525 + 1013904223) / 0x1p25F - 64;
    const auto dtype = arguments.size() > 2 ? dtypeNamed(arguments[2]).value() : DType::Float32;
    const auto weight = Tensor::constant(values.converted(dtype), *backend);
    backend->synchronize();
    fmt::print("{} {} on {}\n", nameOf(dtype), shapeText(weight.shape()), backend->info().name);

    const auto moved = [&] { return backend == devices.cpu() ? 0 : bytesDownloadedFrom(*backend); };
    const auto measure = [&](std::string_view what, const auto& look) {
        const auto before = moved();
        const Stopwatch stopwatch;
        look();
        fmt::print("{:<32}{:>12} bytes {:>9.1f} ms\n", what, moved() - before, stopwatch.milliseconds());
    };
    constexpr QSize pixels(1000, 1000);
    std::optional<TensorView> view;
    const auto draw = [&](const QRect& cells) {
        if (const auto range = rangeOf(0, cells, pixels); !view->overview().range.serves(range))
            view->tile(range);
    };
    for (const auto* what : {"the first look", "the same, with shaders compiled"}) {
        measure(what, [&] {
            view.emplace(movedIfCheap(weight, *devices.cpu()), guessAxes(weight.shape()));
            draw(cellsOf(view->planes()));
        });
    }
    measure("zoomed in to exact cells", [&] { draw(cellsOf(view->planes()) & QRect({}, pixels)); });
    measure("one cell", [&] { view->cellText(weight.size() / 2); });
    fmt::print("{:<32}{:>12} bytes\n", "peak beside the weight", backend->peakBytes() - weight.byteCount());
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
