#pragma once

#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Checks.h"

#include <algorithm>

namespace tensorscope::test {

/// The small models for what one layer cannot show. Each has its inputs and outputs in an .npz beside it.
inline std::vector<std::filesystem::path> modelCases()
{
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(sourceFile("tests/data/models"))) {
        if (entry.path().extension() == ".onnx")
            files.push_back(entry.path());
    }
    return files;
}

/// The folders of the small TensorFlow.js models. Each has an answers.npz, with arrays named "KIND/NAME".
inline std::vector<std::filesystem::path> tfjsCases()
{
    std::vector<std::filesystem::path> folders(std::filesystem::directory_iterator(sourceFile("tests/data/tfjs")), {});
    std::ranges::sort(folders);
    return folders;
}

} // namespace tensorscope::test
