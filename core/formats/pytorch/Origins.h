#pragma once

#include "core/formats/pytorch/ProgramFiles.h"

namespace tensorscope::pytorch {

/// Reads from the nodes' metadata where in the program each was made.
class Origins {
public:
    /// `sources` has the lines that a capture kept, by file and number.
    explicit Origins(const Json& sources);

    /// Sets a layer's scope and its source line. Gives whether it ran inside a custom autograd.Function.
    bool describe(Layer& layer, const Json& metadata);

private:
    SourceFile& fileAt(const std::string& path);

    std::map<std::string, std::shared_ptr<SourceFile>> m_files;
};

} // namespace tensorscope::pytorch
