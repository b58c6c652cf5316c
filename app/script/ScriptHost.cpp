#include "app/script/ScriptHost.h"

#include "app/desktop/Desktop.h"
#include "app/desktop/Strings.h"
#include "app/python/Interpreter.h"
#include "app/script/Watchdog.h"
#include "core/formats/Opening.h"
#include "core/trace/TraceOperators.h"

#include <QFileInfo>

#include <algorithm>

namespace tensorscope {

ScriptHost::ScriptHost(int threads)
    : m_registry(operatorsForTraces()), m_devices(threads), m_python(std::make_unique<PythonInterpreter>()),
      m_limit(scriptMemoryLimit())
{
    backend("cpu");
}

ScriptHost::~ScriptHost() = default;

void ScriptHost::warmUpPython(const std::function<bool()>& isCancelled)
{
    m_python->warmUp({.isCancelled = isCancelled});
}

Backend& ScriptHost::backend(const std::string& id)
{
    if (const auto known = m_named.find(id); known != m_named.end() && !known->second->isLost())
        return *known->second;
    const auto opened = m_devices.open(id);
    std::erase_if(m_opened, [](const auto& each) { return each->isLost(); });
    opened->limitMemory(m_limit);
    opened->setPrecision(m_cpu->precision());
    if (std::ranges::count(m_opened, opened) == 0)
        m_opened.push_back(opened);
    return *(m_named[id] = opened);
}

std::shared_ptr<Program> ScriptHost::program(const QString& file, Backend& backend)
{
    constexpr std::size_t mostKept = 4;
    const auto isUnchanged = [](const auto& part) { return QFileInfo(part.first).lastModified() == part.second; };
    for (const auto& loaded : m_loaded) {
        if (loaded.file == file && std::ranges::all_of(loaded.modified, isUnchanged)
            && &loaded.program->backend() == &backend)
            return loaded.program;
    }
    std::vector<std::pair<QString, QDateTime>> modified;
    for (const auto& part : filesOfModel(toPath(file)))
        modified.emplace_back(fromPath(part), QFileInfo(fromPath(part)).lastModified());
    auto program =
        std::make_shared<Program>(openModelFile(toPath(file), {.platform = &desktop(), .refusesWeights = ""}).model,
            m_registry, backend.shared_from_this());
    std::erase_if(m_loaded, [&](const Loaded& loaded) { return loaded.file == file; });
    if (m_loaded.size() == mostKept)
        m_loaded.erase(m_loaded.begin());
    m_loaded.push_back({file, modified, program});
    return program;
}

void ScriptHost::limitMemory(std::size_t bytes)
{
    m_limit = bytes;
    for (const auto& opened : m_opened)
        opened->limitMemory(bytes);
}

void ScriptHost::setPrecision(Precision precision)
{
    for (const auto& opened : m_opened)
        opened->setPrecision(precision);
}

std::size_t ScriptHost::liveBytes() const
{
    std::size_t bytes = 0;
    for (const auto& opened : m_opened)
        bytes += opened->liveBytes();
    return bytes;
}

} // namespace tensorscope
