#pragma once

#include <cstdint>
#include <string_view>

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

} // namespace tensorscope
