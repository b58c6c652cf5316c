#pragma once

#include "core/formats/Npz.h"
#include "core/inputs/InputChoices.h"

namespace tensorscope {

/// By its extension: a .npy, a .npz or an ONNX .pb.
bool isArrayFile(const std::filesystem::path& file);

/// The sequence and the position that "NAME[2]" stands for; nothing for any other name.
std::optional<std::pair<ValueId, std::size_t>> itemNamed(const Graph& graph, std::string_view name);

/// Makes inputs of the arrays in files. It reads an archive once, however many inputs that gives.
class ArrayReader {
public:
    /// For a choice of an array file, or of a sequence's items. Errors name the file.
    PreparedInput read(const Value& input, const InputChoice& choice);

private:
    Data arrayIn(const std::filesystem::path& file, const std::string& member);
    PreparedInput readItems(const Value& input, const InputChoice& choice);

    std::map<std::filesystem::path, std::vector<NamedArray>> m_archives;
};

/// An optional without a value.
PreparedInput absentInput();
/// The items of one that is a sequence.
std::vector<Data> itemsOf(const PreparedInput& sequence);

} // namespace tensorscope
