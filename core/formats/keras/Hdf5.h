#pragma once

#include "core/formats/Patches.h"

#include <optional>

namespace tensorscope::keras {

constexpr std::string_view hdf5Signature = "\x89HDF\r\n\x1A\n";

/// An array of numbers in an HDF5 file.
struct Dataset {
    Shape shape;
    StoredPlace place;
    /// In place of that for one that is compressed, or else not stored in one piece.
    std::optional<Data> values;
};

struct Hdf5Contents {
    std::map<std::string, Dataset> datasets; ///< by path, without the first slash
    std::map<std::string, std::string> texts; ///< those attributes of the root that were asked for
};

/// Follows no link out of the file, and loads no plugin. The library runs in a process of its own.
Hdf5Contents readHdf5(std::string_view bytes, std::initializer_list<const char*> attributes = {});

} // namespace tensorscope::keras
