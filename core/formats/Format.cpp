#include "core/formats/Format.h"

#include <algorithm>

namespace tensorscope {

std::span<const Format* const> formats()
{
    // ONNX has no signature, so it takes whatever is left.
    static const std::array all{&tfliteFormat(), &kerasHdf5Format(), &kerasFormat(), &ggufFormat(),
        &safetensorsFormat(), &exportedProgramFormat(), &torchScriptFormat(), &checkpointFormat(), &npzFormat(),
        &candleFormat(), &huggingFaceFormat(), &tfjsFormat(), &onnxFormat()};
    return all;
}

const Format& formatOf(const Source& source)
{
    return **std::ranges::find_if(formats(), [&](const Format* format) { return format->probe(source); });
}

} // namespace tensorscope
