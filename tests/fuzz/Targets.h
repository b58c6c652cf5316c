#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace tensorscope::fuzz {

/// Gives bytes to a parser, and what that accepts to shape inference and a bounded run. It may throw an Error; anything
/// else that goes wrong is a finding.
using Target = std::function<void(std::string_view)>;

const std::map<std::string, Target>& targets();

/// A folder's files as one input: each begins with this, its name and a line's end.
constexpr std::string_view fileMark = "\n@file ";

/// In tests/data. The target "settings" takes one of them as the file "folder".
constexpr auto foldersWithSettings = std::to_array<std::string_view>({"language/gemma2-caps",
    "language/gemma3_text-ropes", "language/gpt2-plain", "language/llama-llama3", "language/phi3-longrope",
    "language/qwen2-windows", "language/qwen3-yarn", "inputs/whisper", "inputs/wav2vec2", "inputs/described/CLIP",
    "inputs/described/ConvNext", "inputs/described/Detr", "inputs/described/timm-center-12"});

} // namespace tensorscope::fuzz
