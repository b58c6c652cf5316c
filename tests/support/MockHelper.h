#pragma once

#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

namespace tensorscope::test {

/// A zip file with empty members of these names, by the format's specification.
inline std::string zipOf(const std::vector<std::string>& names)
{
    const auto little = [](std::size_t number, int bytes) {
        std::string text;
        for (; bytes > 0; --bytes, number /= 256)
            text += static_cast<char>(number % 256);
        return text;
    };
    std::string members;
    std::string directory;
    for (const auto& name : names) {
        const auto shared = little(10, 2) + little(0, 20) + little(name.size(), 2) + little(0, 2);
        directory += "PK\1\2" + little(10, 2) + shared + little(0, 10) + little(members.size(), 4) + name;
        members += "PK\3\4" + shared + name;
    }
    return members + directory + "PK\5\6" + little(0, 4) + little(names.size(), 2) + little(names.size(), 2)
        + little(directory.size(), 4) + little(members.size(), 4) + little(0, 2);
}

/// A file that is taken for TorchScript. Files with different tags differ for the cache.
inline std::filesystem::path mockTorchScript(const Scratch& folder, const std::string& tag)
{
    return folder.write(tag + ".pt", zipOf({tag + "/data.pkl", tag + "/constants.pkl"}));
}

/// A shell script that stands in for Python with the helper. In its body, $out is the file to write, $cnn a model that
/// it could be, and `say JSON` reports. Each start adds its arguments to the file "calls".
inline QString mockPython(const Scratch& folder, const std::string& body)
{
    const auto path = folder.write("python",
        fmt::format("#!/bin/sh\nfor out; do :; done\ncnn='{}'\necho \"$*\" >>'{}'\n"
                    "say() {{ printf '@tensorscope %s\\n' \"$1\"; }}\n{}\n",
            sourceFile("tests/data/pytorch/exported.pt2").string(), (folder / "calls").string(), body));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return QString::fromStdString(path);
}

/// The body of a helper that captures only once it has been given a shape.
constexpr auto helperThatNeedsAShape = "case \"$*\" in *'\"origin\":\"shape\"'*) cp \"$cnn\" \"$out\" ;; *) say "
                                       "'{\"error\": \"it does not hold the shape of its input\", \"inputs\": "
                                       "[{\"name\": \"x\", \"shape\": \"1x2x6x6\"}]}'; exit 2 ;; esac";

} // namespace tensorscope::test
