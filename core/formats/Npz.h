#pragma once

#include "core/formats/Destination.h"
#include "core/tensor/Data.h"

#include <filesystem>
#include <functional>

namespace tensorscope {

struct NamedArray {
    std::string name;
    Data data;
};

/// The arrays of a NumPy archive, compressed or not, in its order.
std::vector<NamedArray> readNpz(const std::filesystem::path& path);

/// An archive whose arrays are read one at a time, by one thread at a time.
class NpzReader {
public:
    explicit NpzReader(const std::filesystem::path& path);
    ~NpzReader();
    NpzReader(const NpzReader&) = delete;
    NpzReader& operator=(const NpzReader&) = delete;

    /// In the archive's order; never empty.
    const std::vector<std::string>& names() const { return m_names; }
    Data read(std::size_t position) const;

private:
    struct Members;

    std::filesystem::path m_path;
    std::unique_ptr<Members> m_members;
    std::vector<std::string> m_names;
};

/// An array that is made only when its turn has come.
struct PendingArray {
    std::string name;
    std::function<Data()> make;
};

/// As writeNpz(), with one array in memory at a time.
void streamNpz(const Destination& destination, std::span<const PendingArray> arrays);

/// Replaces the file in one step. Of arrays with one name, the last is kept.
void writeNpz(const Destination& destination, std::span<const NamedArray> arrays);

} // namespace tensorscope
