#pragma once

#include "core/formats/Archive.h"
#include "core/graph/Graph.h"

namespace tensorscope::pytorch {

/// The bytes that one tensor or several view: a member of an archive, or else a stretch of a plain file.
struct Storage {
    std::shared_ptr<const Archive> archive;
    std::string member;
    std::shared_ptr<const Source> source;
    std::uint64_t start = 0;
    std::uint64_t size = 0;
};

/// A tensor as PyTorch saves it. Strides and offset count elements.
struct StoredTensor {
    std::string name;
    std::shared_ptr<const Storage> storage; ///< null for one that cannot be read, whose type says what it is
    std::string type; ///< by NumPy's name
    Shape shape;
    Strides strides;
    std::int64_t offset = 0;
    /// What turns its stored values into real ones, if it is quantised.
    std::function<Data(const Data&)> dequantise;

    /// Its constant reads the file when it is loaded. Fails if the tensor does not lie within its storage.
    Value asValue() const;
    /// Puts other values of its type and shape into a copy of its storage's bytes.
    void writeInto(std::span<std::byte> bytes, const Data& values) const;
};

/// Fails for an archive that was saved on a big-endian machine.
void expectLittleEndian(const Archive& archive);

} // namespace tensorscope::pytorch
