#pragma once

#include "core/formats/onnx/OnnxReader.h"
#include "tests/support/Checks.h"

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

} // namespace tensorscope::test
