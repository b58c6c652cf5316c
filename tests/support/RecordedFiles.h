#pragma once

#include "core/formats/Npz.h"
#include "tests/support/Checks.h"

#include <algorithm>
#include <set>

namespace tensorscope::test {

/// A model's answers are in an .npz of the same name, as arrays called "KIND/NAME".
inline std::filesystem::path answersBeside(const std::filesystem::path& file)
{
    return std::filesystem::path(file).replace_extension(".npz");
}

inline Data recorded(const std::filesystem::path& file, const std::string& name)
{
    const NpzReader answers(answersBeside(file));
    const auto found = std::ranges::find(answers.names(), name);
    if (found == answers.names().end())
        fail("{} is not recorded", name);
    return answers.read(found - answers.names().begin());
}

/// The TensorFlow Lite and Keras files that have those.
inline std::set<std::filesystem::path> recordedFiles()
{
    std::set<std::filesystem::path> files;
    for (const auto& [folder, extension] :
        {std::pair("tflite", ".tflite"), std::pair("keras", ".keras"), std::pair("keras", ".h5")}) {
        for (const auto& entry : std::filesystem::directory_iterator(sourceFile("tests/data") / folder)) {
            if (entry.path().extension() == extension && exists(answersBeside(entry.path())))
                files.insert(entry.path());
        }
    }
    return files;
}

} // namespace tensorscope::test
