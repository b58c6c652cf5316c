#pragma once

#include "core/formats/Files.h"
#include "core/formats/Npz.h"
#include "core/session/Packing.h"

namespace tensorscope {

class JsonFields;

/// By its extension, .tsrun.
bool isRecordingFile(const std::filesystem::path& file);

/// Saves a run with its model and inputs, every layer's time and statistics, and the tensors that it keeps. Replaces
/// the file in one step, and not at all if something cannot go into it.
void writeRecording(const Destination& destination, const RunOrigin& origin, Run& run, const RunRecord& record);

/// A run that was made elsewhere. Its model and inputs are unpacked for as long as this lives.
class Recording : public std::enable_shared_from_this<Recording> {
public:
    /// Since version 2, the model may be a .pt2.
    static constexpr int version = 2;

    /// Errors name the file.
    explicit Recording(const std::filesystem::path& file);

    const Workspace& workspace() const { return m_workspace; }
    /// One that Python made has none but PyTorch's, which are part of its model.
    bool hasResults() const { return !m_backend.empty(); }
    const std::string& device() const { return m_device; }
    /// "cpu" or "vulkan".
    const std::string& backend() const { return m_backend; }

    /// Makes a fresh run of the model stand for the recorded one. It reads tensors as they are asked for, and computes
    /// those that the file lacks.
    void replayIn(Run& run) const;

private:
    void unpack(const std::filesystem::path& file);
    void readLayers(const JsonFields& json);

    NpzReader m_archive;
    WorkFolder m_folder;
    Workspace m_workspace;
    std::string m_device;
    std::string m_backend;
    std::map<std::string, std::size_t> m_positions; ///< in the archive
    std::map<std::string, LayerRecord> m_layers;
    std::map<std::string, ValueRecord> m_values;
    std::vector<std::pair<std::string, std::string>> m_failures; ///< a layer and a message
};

} // namespace tensorscope
