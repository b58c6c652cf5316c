#pragma once

#include "core/debug/Program.h"
#include "gpu/Devices.h"

#include <QDateTime>

namespace tensorscope {

class PythonInterpreter;

/// What lasts from one run of a script to the next: its devices, the models that it has loaded, and Python.
/// Its backends are its own, so that a script disturbs neither the window's timings nor its memory.
class ScriptHost {
public:
    explicit ScriptHost(int threads = 0);
    ~ScriptHost();
    ScriptHost(const ScriptHost&) = delete;
    ScriptHost& operator=(const ScriptHost&) = delete;

    const std::shared_ptr<const Registry>& registry() const { return m_registry; }
    /// As Devices::open(), with its memory limited.
    Backend& backend(const std::string& id);
    const std::string& whyNoGpu() const { return m_devices.whyNoGpu(); }
    /// Reads the file unless it is among the last few, and it and its weights are unchanged.
    std::shared_ptr<Program> program(const QString& file, Backend& backend);

    PythonInterpreter& python() { return *m_python; }
    /// Starts Python and imports PyTorch ahead of the first run. Fails with what to install.
    void warmUpPython(const std::function<bool()>& isCancelled);

    std::size_t memoryLimit() const { return m_limit; }
    void limitMemory(std::size_t bytes);
    /// For all its backends, between two runs of a script.
    void setPrecision(Precision precision);
    /// What the tensors on the CPU hold, which any thread may ask; and those on all devices.
    std::size_t hostBytes() const { return m_cpu->liveBytes(); }
    std::size_t liveBytes() const;

private:
    struct Loaded {
        QString file;
        std::vector<std::pair<QString, QDateTime>> modified; ///< of each of its files
        std::shared_ptr<Program> program;
    };

    std::shared_ptr<const Registry> m_registry;
    Devices m_devices;
    std::shared_ptr<Backend> m_cpu = m_devices.cpu();
    std::map<std::string, std::shared_ptr<Backend>> m_named;
    std::vector<std::shared_ptr<Backend>> m_opened;
    std::vector<Loaded> m_loaded;
    std::unique_ptr<PythonInterpreter> m_python;
    std::size_t m_limit;
};

} // namespace tensorscope
