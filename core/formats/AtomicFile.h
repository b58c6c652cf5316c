#pragma once

#include "core/formats/Destination.h"
#include "core/system/Signals.h"

#include <optional>
#include <string_view>

namespace tensorscope {

/// The one way in which files are written: as a draft beside the destination, which takes its place once it is whole
/// and on the disk. A failure or Ctrl-C removes the draft. A pipe or a device is written to directly.
class AtomicFile {
public:
    /// Fails if the destination may not be written.
    explicit AtomicFile(Destination destination);
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    /// For a library that writes by name.
    const std::filesystem::path& draft() const { return m_draft; }
    void write(std::string_view contents) const;
    /// Fails once Ctrl-C has been pressed. A writer calls it between its parts.
    void expectUninterrupted() const;
    void commit();

private:
    [[noreturn]] void failWith(std::error_code cause) const;

    Destination m_destination;
    std::optional<host_system::DeferredSignals> m_signals;
    std::filesystem::path m_draft;
    std::filesystem::path m_replaced; ///< where links lead; empty unless there is a draft to rename
};

} // namespace tensorscope
