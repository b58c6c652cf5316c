#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tensorscope {

enum class FileKind : std::uint8_t {
    Other, ///< perhaps ONNX, which has no signature
    TorchScript,
    ExportedProgram, ///< torch.export's .pt2
    Checkpoint, ///< whatever torch.save wrote, such as a state_dict
    Safetensors,
    Npz,
    BrokenArchive ///< a PyTorch zip file that lacks its end
};

/// Tells a whole file by its contents, whatever it is called. Nothing in it is unpickled.
FileKind kindOfFile(std::string_view bytes);

/// The bytes of each tensor in a PyTorch archive, in rising order. They tell two networks apart without Python.
std::vector<std::uint64_t> tensorSizesIn(std::string_view archive);

} // namespace tensorscope
